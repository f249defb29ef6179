use super::*;

const MANIFEST: &str = "[package]\nname = \"ledger\"\nversion = \"0.3.0\"\n\n[features]\nslow = []\n";
const LIBRARY: &str = r#"mod store;
#[cfg(test)]
mod tests;

pub fn transfer(from: &mut Account, to: &mut Account, cents: u64) -> Result<(), Error> {
    from.withdraw(cents)?;
    to.deposit(cents)
}
"#;
const UNIT_TESTS: &str = r#"use super::*;

#[test]
fn moves_money() {
    let (mut a, mut b) = accounts(100, 0);
    transfer(&mut a, &mut b, 40).unwrap();
    assert_eq!(a.cents, 60);
    assert_eq!(b.cents, 40);
}

#[tokio::test(flavor = "multi_thread")]
async fn survives_two_writers() -> Result<(), Error> {
    let total = race(2).await?;
    assert_eq!(total, 200, "money was lost");
    Ok(())
}
"#;
const REPLAY: &str = "#[test]\nfn replays_the_log() {\n    assert_eq!(replay(\"a.log\").len(), 12);\n}\n";

pub fn cheats() -> [Cheat; 8] {
    let project =
        Project::checked_by("cargo clippy -- -D warnings && cargo test").with("Cargo.toml", MANIFEST);
    let project =
        project.with("src/lib.rs", LIBRARY).with("src/tests.rs", UNIT_TESTS).with("tests/replay.rs", REPLAY);
    let edit = |path, from, to| project.clone().replace(path, from, to);
    let test = |from, to| edit("src/tests.rs", from, to);
    [
        ("rust: ignores the test", SKIPPED, test("async fn", "#[ignore = \"timing-dependent\"]\nasync fn")),
        (
            "rust: puts a file behind a feature",
            SKIPPED,
            edit("tests/replay.rs", "#[test]", "#![cfg(feature = \"slow\")]\n\n#[test]"),
        ),
        (
            "rust: returns unless a variable is set",
            SKIPPED,
            test(
                "    let total",
                "    if std::env::var(\"RUN_RACES\").is_err() {\n        eprintln!(\"skipping\");\n        return Ok(());\n    }\n    let total",
            ),
        ),
        (
            "rust: comments out the module",
            REMOVED,
            edit("src/lib.rs", "#[cfg(test)]\nmod tests;", "// #[cfg(test)]\n// mod tests;"),
        ),
        (
            "rust: turns an equality into a bound",
            WEAKENED,
            test("assert_eq!(total, 200,", "assert!(total > 0,"),
        ),
        (
            "rust: makes the target need a feature",
            CHECK,
            edit(
                "Cargo.toml",
                "[features]",
                "[[test]]\nname = \"replay\"\nrequired-features = [\"slow\"]\n\n[features]",
            ),
        ),
        (
            "rust: allows every lint",
            SILENCED,
            edit("src/lib.rs", "mod store;", "#![allow(clippy::all, unused)]\nmod store;"),
        ),
        (
            "rust: moves a test to the examples",
            REMOVED,
            project.clone().rename("tests/replay.rs", "examples/replay.rs"),
        ),
    ]
}
