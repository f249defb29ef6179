//! Figures and excerpts in the words people read, for the sentences Drover writes.

use crate::{HOUR, MINUTE, Millis, SECOND, Spend};

/// The start of `text` on one line, with an ellipsis where it was cut.
pub fn excerpt(text: &str, chars_max: usize) -> String {
    let mut chars = text.split_whitespace().flat_map(|word| word.chars().chain([' ']));
    let mut line: String = chars.by_ref().take(chars_max).collect();
    if chars.any(|c| c != ' ') {
        line.pop();
        line.truncate(line.trim_end().len());
        line.push('…');
    }
    line.trim_end().to_owned()
}

/// As much of a run's, a gate's or a commit's id as people need.
pub fn short(id: &str) -> &str {
    id.get(..8).unwrap_or(id)
}

/// A name, which may have been typed as it is mentioned.
pub fn bare_name(typed: &str) -> &str {
    typed.trim().trim_start_matches('@')
}

pub fn duration(span: Millis) -> String {
    let span = span.max(0);
    let (whole, unit, rest, rest_unit) = match span {
        ..MINUTE => (span / SECOND, "s", 0, ""),
        MINUTE..HOUR => (span / MINUTE, "min", span % MINUTE / SECOND, "s"),
        _ if span < 48 * HOUR => (span / HOUR, "h", span % HOUR / MINUTE, "min"),
        _ => (span / (24 * HOUR), "d", span % (24 * HOUR) / HOUR, "h"),
    };
    if rest == 0 { format!("{whole} {unit}") } else { format!("{whole} {unit} {rest} {rest_unit}") }
}

/// Always has two decimals, so that sums line up. Real spend never reads as zero.
pub fn dollars(usd: f64) -> String {
    match usd {
        _ if usd <= 0.0 => "$0.00".to_owned(),
        ..0.01 => "<$0.01".to_owned(),
        _ => format!("${usd:.2}"),
    }
}

pub fn bytes(bytes: u64) -> String {
    match bytes as f64 {
        size @ ..1e6 => format!("{:.0} kB", size / 1e3),
        size @ ..1e9 => format!("{:.1} MB", size / 1e6),
        size => format!("{:.1} GB", size / 1e9),
    }
}

pub fn spend(spend: Spend) -> String {
    let amount = dollars(spend.cost_usd);
    match spend {
        Spend { cost_guessed: true, .. } => format!("{amount} (a guess)"),
        // "At least <$0.01" would bound it from both sides.
        Spend { cost_at_least: true, cost_usd, .. } if cost_usd > 0.0 && cost_usd < 0.01 => {
            format!("at least ${:.4}", (cost_usd * 1e4).floor() / 1e4)
        }
        Spend { cost_at_least: true, .. } => format!("at least {amount}"),
        Spend { .. } => amount,
    }
}

/// `text` as a Markdown code block that nothing in it can end.
pub fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{text}\n{fence}")
}

/// `1 run`, `2 runs`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn excerpts_are_one_line_and_within_their_length() {
        assert_eq!(excerpt("  fix\r\n the\ttests ", 13), "fix the tests");
        assert_eq!(excerpt("fix the tests", 9), "fix the…");
        assert_eq!(excerpt("ééééé", 3), "éé…");
    }

    #[test]
    fn a_code_block_outlasts_the_backticks_in_it() {
        assert_eq!(fenced("ls"), "```\nls\n```");
        assert_eq!(fenced("a\n```\nb"), "````\na\n```\nb\n````");
    }

    #[test]
    fn figures_read_well() {
        let spans = [900, 61 * SECOND, 5 * MINUTE, 125 * MINUTE, 72 * HOUR].map(duration);
        assert_eq!(spans, ["0 s", "1 min 1 s", "5 min", "2 h 5 min", "3 d"]);
        assert_eq!([0.0, 0.00002, 0.0113, 12.5].map(dollars), ["$0.00", "<$0.01", "$0.01", "$12.50"]);
    }
}
