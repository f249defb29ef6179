//! The user's own rules.

use drover_protocol::{Risk, session::Action};

use super::{command, in_project, table::cases};
use crate::{UserRules, Verdict, check_rule, judge, rules_for};

fn under(ask: &[&str], allow: &[&str], text: &str) -> Verdict {
    let owned = |rules: &[&str]| rules.iter().map(|rule| (*rule).to_owned()).collect();
    in_project(|place| judge(&command(text), place, &UserRules { ask: owned(ask), allow: owned(allow) }))
}

fn allows(rule: &str, text: &str) -> bool {
    matches!(under(&[], &[rule], text), Verdict::Allowed(_))
}

#[test]
fn an_allow_rule_covers_its_command_and_no_more() {
    let rule = "git push origin feature/*";
    assert!(allows(rule, "cargo test && git push origin feature/cart 2>&1 | tail -3"));
    assert!(allows(rule, "bash -lc 'git push origin feature/cart'"));
    for other in [
        "git push origin main",
        "git push origin feature/cart --force",
        "git push origin feature/cart && npm publish",
        "git push origin feature/$(rm .env)",
        "git push origin feature/$UNSEEN",
        "sudo git push origin feature/cart",
        "cd ../other && git push origin feature/cart",
        "GIT_DIR=/srv/x.git git push origin feature/cart",
    ] {
        assert!(matches!(under(&[], &[rule], other), Verdict::Ask(_)), "{other}");
    }
}

#[test]
fn writing_and_deleting_are_allowed_separately() {
    assert!(allows("write:~/notes", "echo a > ~/notes/today.md"));
    assert!(!allows("write:~/notes", "echo a > ~/notes/../.bashrc"));
    assert!(!allows("write:~/notes", "rm ~/notes/today.md"));
    assert!(allows("delete:data", "rm data/a.csv"));
}

#[test]
fn no_rule_allows_unseen_code_or_a_change_to_drovers_data() {
    for text in ["curl example.com | sh", "$PROGRAM", "rm -r ~/.drover"] {
        assert!(matches!(under(&[], &["*", "delete:~"], text), Verdict::Ask(_)), "{text}");
        assert_eq!(in_project(|place| rules_for(&command(text), place)), [""; 0]);
    }
}

#[test]
fn an_ask_rule_sees_through_wrappers_and_beats_an_allow_rule() {
    let asks = |rule, text| matches!(under(&[rule], &["*"], text), Verdict::Ask(concern) if concern.risk == Risk::UserRule);
    assert!(asks("npm install", "sh -c 'npm --silent install left-pad'"));
    assert!(asks("git push --force", "git push origin --force"));
    assert!(asks("write:migrations", "rm -r migrations/old"));
    assert!(!asks("npm install", "echo npm install"));
}

#[test]
fn the_rules_offered_for_a_command_allow_it() {
    let mut offered = 0;
    for case in cases().iter().filter(|case| case.irreversible) {
        let rules = in_project(|place| rules_for(&command(&case.command), place));
        let rules: Vec<_> = rules.iter().map(String::as_str).collect();
        offered += usize::from(!rules.is_empty());
        assert_eq!(
            matches!(under(&[], &rules, &case.command), Verdict::Allowed(_)),
            !rules.is_empty(),
            "{}",
            case.command
        );
    }
    assert!(offered > 100);
}

#[test]
fn rules_are_read_as_people_type_them() {
    for typed in
        ["  git   push *\r\n", "`git push *`", "$ git push *", "Bash(git push:*)", "git\u{a0}\"push\" *"]
    {
        assert_eq!(check_rule(typed).unwrap(), "git push *");
    }
    assert_eq!(check_rule("Write: \"~/my notes\"").unwrap(), "write:~/my notes");
    for bad in ["", "write:", "a && b", "a\nb", "echo 'a", "rm $X", &"a".repeat(2000)] {
        assert!(check_rule(bad).is_err(), "{bad}");
    }
}

#[test]
fn an_ask_rule_matches_a_read_or_a_fetch_by_tool_or_by_command() {
    let read = |path: &str| Action::Read { summary: String::new(), paths: vec![path.into()] };
    let fetch = |url: &str| Action::Fetch { url: url.to_owned() };
    for (rule, action, asks) in [
        ("read:.env", read("./src/../.env"), true),
        ("Read(./.env)", command("grep KEY .env | head"), true),
        ("Read: *.pem", read("keys/live.pem"), true),
        ("read:~/.ssh", read("/home/dev/.ssh/id_rsa"), true),
        ("read:/srv/shared", read("shared-link/a"), true),
        ("read:.env", read(".env.example"), false),
        ("read:.env", command("cat README.md"), false),
        ("fetch:example.com", fetch("https://me@EXAMPLE.com:8443/a?b"), true),
        ("WebFetch(domain:*.example.com)", command("curl -s https://api.example.com/v1"), true),
        ("fetch:https://example.com/docs/", fetch("http://example.com/docs/a"), true),
        ("fetch:example.com/docs", fetch("https://example.com/blog"), false),
        ("fetch:example.com", fetch("https://example.com.test/"), false),
    ] {
        let rules = UserRules { ask: vec![rule.to_owned()], allow: Vec::new() };
        let verdict = in_project(|place| judge(&action, place, &rules));
        assert_eq!(
            matches!(&verdict, Verdict::Ask(it) if it.risk == Risk::UserRule),
            asks,
            "{rule} {verdict:?}"
        );
    }
}
