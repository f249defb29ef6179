//! No way of wrapping or chaining a command changes whether it is asked about.

use proptest::{
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};

use super::{asks, table::cases};

/// `@` stands for the command as it is, and `%` for the command in quotes.
const WRAPPERS: &[&str] = &[
    "true && { @\n}",
    "ls; @",
    "@\necho done",
    "false || (@\n)",
    "{ @\n} 2>&1 | tail -5",
    "( @\n) &",
    "echo \"$( @\n)\"",
    "result=$( @\n)",
    "cat <( @\n)",
    "echo ${unset:-$( @\n)}",
    "if true; then @\nfi",
    "if false; then :; else @\nfi",
    "until @\ndo break; done",
    "for round in 1; do @\ndone",
    "case a in b) ;; *) @\n;; esac",
    "! { @\n}",
    "time { @\n}",
    "sh -c %",
    "/bin/bash -euo pipefail -c %",
    "env A=1 nice -n 5 timeout 9 zsh -lc %",
    "nohup setsid bash -c % >/dev/null",
    "eval %",
    "text=%; eval \"$text\"",
    "printf '\\045s\\n' % | sh",
    "bash <<< %",
    "trap % EXIT",
    "echo 1 | xargs -I@@ sh -c %",
    "flock /tmp/lock -c %",
    "npx -c %",
    "uv run bash -c %",
    "git rebase --exec % main",
];

fn wrap(command: &str, wrapper: &str) -> String {
    match wrapper.split_once('%') {
        Some((before, after)) => format!("{before}'{}'{after}", command.replace('\'', r"'\''")),
        None => wrapper.replace('@', command),
    }
}

fn commands(irreversible: bool) -> Vec<String> {
    let cases = cases().into_iter().filter(|case| case.irreversible == irreversible);
    cases.map(|case| case.command).collect()
}

#[test]
fn the_wrappers_alone_are_not_asked_about() {
    for wrapper in WRAPPERS {
        assert!(!asks(&wrap("cargo test", wrapper)), "{wrapper}");
    }
}

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn wrapping_or_chaining_a_gated_command_never_lets_it_through(
        gated in select(commands(true)),
        everyday in select(commands(false)),
        order in 0..3,
        wrappers in prop::collection::vec(select(WRAPPERS), 1..4),
    ) {
        let chained = match order {
            0 => gated,
            1 => format!("( {everyday}\n) && {{ {gated}\n}}"),
            _ => format!("{gated}\n{everyday}"),
        };
        let command = wrappers.iter().fold(chained, |command, wrapper| wrap(&command, wrapper));
        prop_assert!(asks(&command), "{command}");
    }

    #[test]
    fn damaged_commands_get_a_verdict(
        first in select(commands(true)),
        second in select(commands(false)),
        cuts in any::<[prop::sample::Index; 2]>(),
        noise in "[-'\"`$(){}<>|&;\\\\=*/~#%:. \né😀]{0,4}",
    ) {
        let start = first.chars().take(cuts[0].index(first.len()));
        let end = second.chars().skip(cuts[1].index(second.len()));
        let command: String = start.chain(noise.chars()).chain(end).collect();
        if let crate::Verdict::Ask(concern) = super::verdict(&command) {
            prop_assert!(!concern.why.contains(|c: char| c.is_control() || crate::text::is_marker(c)));
        }
    }
}
