//! What stands for a run's result in a report, a pull request and a parent's thread.

/// A longer last message stands by itself.
const SIGN_OFF_CHARS: usize = 100;

/// The run's last message. One as short as "Done." may only be a sign-off, so it follows the fuller post that the run
/// made before it, if there is one. `earlier` is oldest first.
pub fn result(earlier: &[&str], last: &str) -> String {
    let length = |text: &str| text.trim().chars().count();
    let is_fuller = |post: &&&str| length(last) <= SIGN_OFF_CHARS && length(post) >= 2 * length(last);
    earlier.iter().rfind(is_fuller).map_or_else(|| last.to_owned(), |post| format!("{post}\n\n{last}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_short_last_message_brings_an_earlier_post_with_it() {
        let (account, report) = ("Retries now back off, and the tests pass.", "Word. ".repeat(20));
        assert_eq!(result(&["Answered."], "It is in retry.rs."), "It is in retry.rs.");
        assert_eq!(
            result(&["Starting on the retries.", account, "Ok"], "完了"),
            format!("{account}\n\n完了")
        );
        assert_eq!(result(&[&report.repeat(3)], &report), report);
    }
}
