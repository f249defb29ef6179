use proptest::prelude::*;

use super::*;

fn commands(script: &str, guesses: bool) -> Vec<String> {
    let found = Script::parse(script).commands.into_iter();
    found.filter(|command| command.is_guess() == guesses).map(|command| command.text).collect()
}

#[test]
fn every_command_of_a_script_is_found_and_no_quoted_text() {
    for (script, expected) in [
        ("a 1 && b || c | d; e\nf &", &["a 1", "b", "c", "d", "e", "f"][..]),
        ("echo 'a; b' \"c && é\" 2>&1 # d; e\nf", &["echo 'a; b' \"c && é\" 2>&1", "f"]),
        ("echo \"$(rm x)\" `id` $((1+2))", &["rm x", "id", "echo \"$(rm x)\" `id` $((1+2))"]),
        ("if [ -e x ]; then (cd a && rm b); fi", &["cd a", "rm b"]),
        ("for f in *; do rm $f; done", &["rm $f"]),
        ("cat > x <<'END'\nrm it's\nEND\nls", &["cat > x <<'END'", "ls"]),
        ("bash -c 'a; b'", &["bash -c 'a; b'", "a", "b"]),
        ("A=1 B=2 rm x", &["rm x"]),
        ("A='a b' sh -ec 'rm x' && (ls) > log; > empty", &["sh -ec 'rm x'", "rm x", "ls", "> empty"]),
        ("echo $((1 + $(id)))", &["id", "echo $((1 + $(id)))"]),
        ("cat <<END\n`id`\nEND", &["cat <<END", "id"]),
    ] {
        assert_eq!(commands(script, false), expected, "{script}");
    }
    assert_eq!(commands("sudo -n rm x", true), ["-n rm x", "rm x", "x"]);
}

#[test]
fn a_command_is_found_in_its_plain_spelling_however_it_is_hidden() {
    let nested = format!("{}rm x{}", "echo \"$(".repeat(1000), ")\"".repeat(1000));
    for script in [
        "/bin/rm  x",
        "\\rm \\\n  x",
        ">log 'rm' x",
        "A+=1 rm x",
        "function f { rm x; }",
        "time ! env a.b=1 rm x",
        "find . -exec rm x",
        &nested,
        &format!("{}rm x", "env ".repeat(10_000)),
        &format!("{}rm x", "eval sudo -u eval -u ".repeat(1000)),
        &format!("{}rm x", "echo $((1 << 2))\n".repeat(10_000)),
    ] {
        assert!(
            Script::parse(script).likely_commands().any(|command| command.text == "rm x"),
            "{script:.60}"
        );
    }
}

#[test]
fn only_a_lone_ampersand_is_a_background_command() {
    assert!(Script::parse("npm run dev > log 2>&1 &").has_background);
    assert!(!Script::parse("a && b 2>&1 |& c &> d; echo '&'").has_background);
}

proptest! {
    #[test]
    fn no_text_makes_it_panic(script in "[a é\n\\\\'\"`$()<&|;#=]{0,40}") {
        let found = Script::parse(&script).commands;
        prop_assert!(found.iter().all(|command| !command.text.is_empty()));
    }
}
