use FailureReason::*;
use RuntimeKind::*;

use super::*;

#[test]
fn what_is_not_understood_is_kept() {
    for &kind in RuntimeKind::ALL {
        let mut talk = Talk::new(&launch(kind));
        ["not JSON", "[1]", r#"{"type":"new","method":"new"}"#].into_iter().for_each(|line| talk.hear(line));
        talk.call(|conversation| conversation.stdout("{}", true));
        assert_eq!(talk.outline(), "raw raw raw raw notice", "{kind}");
    }
}

#[test]
fn after_an_interrupt_nothing_is_allowed_and_nothing_succeeds() {
    for &kind in RuntimeKind::ALL {
        let mut talk = Talk::after(&launch(kind), 3);
        talk.call(Conversation::interrupt);
        fixture(kind).lines().skip(3).for_each(|line| talk.hear(line));
        assert_eq!((talk.outcome(), talk.actions()), (Some(Outcome::Interrupted), vec![]), "{kind}");
        assert!(!talk.usage().models.is_empty(), "{kind}");
    }
}

#[test]
fn a_cli_that_dies_at_once_is_explained() {
    for (stderr, reason) in [
        ("error: unknown option '--include-partial-messages'", UnsupportedVersion),
        (
            "error: option '--permission-mode <mode>' argument 'manual' is invalid. Allowed choices are plan.",
            UnsupportedVersion,
        ),
        ("\x1b[31merror:\x1b[0m unrecognized subcommand 'app-server'", UnsupportedVersion),
        ("error: unknown option '--mine=1'", Config),
        ("Unknown argument: mine", Config),
        ("/usr/bin/env: ‘node’: No such file or directory", MissingExecutable),
        ("Segmentation fault", Process),
    ] {
        let mut talk = Talk::new(&Launch { args: vec!["--mine=1".to_owned()], ..launch(Claude) });
        talk.call(|conversation| conversation.stderr(stderr, false));
        talk.call(|conversation| conversation.exited("exited with code 1"));
        assert_eq!(talk.reason(), reason, "{stderr}");
        assert!(!format!("{:?}", talk.events).contains("[31m"));
    }
}

#[test]
fn neither_brief_nor_prompt_is_on_the_command_line_and_both_are_sent() {
    for &kind in RuntimeKind::ALL {
        let talk = Talk::whole(kind);
        let Invocation { args, env, files, .. } = &talk.invocation;
        let (exposed, sent) = (format!("{args:?} {env:?}"), format!("{files:?} {:?}", talk.sent));
        for text in ["Be brief.", "Go."] {
            assert_eq!((exposed.matches(text).count(), sent.matches(text).count()), (0, 1), "{kind}: {text}");
        }
    }
}
