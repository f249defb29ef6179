//! Huge and deeply nested input. Work that grew without bound would hang these or overflow the stack.

use drover_protocol::Risk;

use super::{asks, verdict};
use crate::Verdict;

fn is_refused(command: &str) -> bool {
    matches!(verdict(command), Verdict::Ask(concern) if concern.risk == Risk::NotUnderstood)
}

#[test]
fn deep_nesting_is_asked_about() {
    let nests = [
        ("( ", ")"),
        ("$(", ")"),
        ("${a:-", "}"),
        ("\"$(", ")\""),
        ("{ ", ";}"),
        ("$((", "))"),
        ("env ", ""),
        ("eval ", ""),
        ("a=(", ")"),
    ];
    for (open, close) in nests {
        assert!(is_refused(&format!("{}ls{}", open.repeat(20_000), close.repeat(20_000))), "{open}");
    }
}

#[test]
fn short_commands_that_multiply_are_asked_about() {
    let loops = format!("{}ls{}", "for a in 1 2 3 4 5 6 7 8; do ".repeat(12), "; done".repeat(12));
    let doubling = format!("a=xx; {}", "a=$a$a; ".repeat(60));
    let braces = format!("rm {}", "{a,b}".repeat(60));
    for command in [":(){ :|:& };:", "alias a=a; a", "git -c alias.a=a a", &loops, &doubling, &braces] {
        assert!(is_refused(command), "{command}");
    }
}

#[test]
fn a_long_file_is_written_without_a_question_and_hides_nothing() {
    let write = format!("cat > big.txt <<'END'\n{}END\n", "a line of text; git push\n".repeat(40_000));
    assert!(!asks(&write));
    assert!(matches!(verdict(&(write + "git push")), Verdict::Ask(concern) if concern.risk == Risk::Push));
}

#[test]
fn padding_hides_nothing() {
    let padded = [
        ("", "ls; ", ""),
        ("echo ", "a ", ""),
        ("rm ", "a ", ""),
        ("cp ", "a/", " b"),
        ("find . ", "-name a -o ", "-delete"),
        ("docker run ", "--a b ", ""),
        ("npm run ", "a", ""),
        ("make ", "app ", ""),
        ("nx ", "a ", ""),
        ("rails ", "a ", ""),
        ("curl -O ", "a ", ""),
        ("tee ", "a ", ""),
        ("psql -c '", "a\n", "'"),
        ("psql -c '", " ", "'"),
        ("python -c '", "a=open(a).rm(a);", "'"),
        ("echo ", "`a`", ""),
        ("", "cat <<a ", "\n"),
    ];
    for (start, padding, end) in padded {
        let command = format!("git push; {start}{}{end}", padding.repeat(100_000 / padding.len()));
        assert!(asks(&command), "{start}{padding}");
    }
    assert!(is_refused(&"a".repeat(20 << 20)));
}
