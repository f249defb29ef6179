//! Finds the agents that a post names with `@`.

use crate::text;

/// Indexes into `keys`, in the order of their first mention. Code, addresses, package scopes and quoted
/// lines mention nobody.
pub fn find(post: &str, keys: &[&str]) -> Vec<usize> {
    let mut found = Vec::new();
    for line in prose(post).filter(|line| line.contains('@')) {
        let line = text::key(&line);
        for (at, _) in line.match_indices('@').filter(|(at, _)| !line[..*at].ends_with(continues_word)) {
            let rest = &line[at + 1..];
            let named =
                keys.iter().enumerate().filter(|(_, key)| rest.strip_prefix(**key).is_some_and(ends_name));
            let longest = named.max_by_key(|(_, key)| key.len()).map(|(index, _)| index);
            found.extend(longest.filter(|index| !found.contains(index)));
        }
    }
    found
}

fn prose(post: &str) -> impl Iterator<Item = String> {
    let mut fenced = false;
    post.lines().map(str::trim_start).filter_map(move |line| {
        let fence = line.starts_with("```") || line.starts_with("~~~");
        fenced ^= fence;
        let outside_spans = || line.split('`').step_by(2).collect::<Vec<_>>().join(" ");
        (!fenced && !fence && !line.starts_with('>')).then(outside_spans)
    })
}

fn continues_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '/' | '\\')
}

fn ends_name(rest: &str) -> bool {
    !rest.strip_prefix(['.', '-']).unwrap_or(rest).starts_with(continues_word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_real_mentions_count() {
        let keys = ["ada", "ada lovelace", "zoé"];
        for (post, expected) in [
            ("@ZOE\u{301}, then (@Ada). @zoé again", &[2, 0][..]),
            ("Over to **@ada  lovelace**.", &[1]),
            ("@ada's turn\r\n", &[0]),
            ("me@ada.dev @adams @ada/sdk @ada-two @ada.js host/@ada", &[]),
            ("`@ada`\n```\n@ada\n```\n> @ada said so\n@zoé", &[2]),
        ] {
            assert_eq!(find(post, &keys), expected, "{post}");
        }
    }
}
