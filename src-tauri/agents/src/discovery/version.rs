//! The oldest version of each CLI that Drover can drive.

use drover_protocol::{BuiltIn, Problem, ProblemCode, RuntimeKind};

/// Each CLI's minimum, and what is wrong with the versions before it.
const MINIMUMS: [(RuntimeKind, &str, &str); 5] = [
    (RuntimeKind::Claude, "2.1.219", "go on with a queued message after Stop"),
    (RuntimeKind::Codex, "0.164.0", "may lack the hook with which Drover keeps them off paid credits"),
    (RuntimeKind::Gemini, "0.64.0", "give Drover no usage, so caps on spend and tokens do not hold"),
    (RuntimeKind::Opencode, "1.14.34", "fail when Drover puts a password on their local server"),
    (RuntimeKind::Copilot, "1.0.88", "ignore an administrator's settings when Drover runs them"),
];

/// The problem with this version, if it is below the minimum. A version that cannot be read has none.
pub fn too_old(cli: &BuiltIn, version: &str) -> Option<Problem> {
    let (_, minimum, fault) = MINIMUMS.iter().find(|(kind, ..)| *kind == cli.kind)?;
    let found = Version::parse(version)?;
    // Builds from source call themselves 0.0.0, however new they are.
    (found.numbers != [0, 0, 0] && found < Version::parse(minimum)?).then(|| {
        Problem::new(
            ProblemCode::RuntimeTooOld,
            format!("{} {version} is too old: versions before {minimum} {fault}.", cli.title),
            format!("Update it with `{}`, or in the way that you installed it.", cli.install_command()),
        )
    })
}

/// Ordered as semantic versions are: a pre-release comes just before its release.
#[derive(PartialEq, PartialOrd)]
struct Version {
    numbers: [u64; 3],
    is_release: bool,
}

impl Version {
    fn parse(text: &str) -> Option<Self> {
        let end = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
        let (digits, suffix) = text.split_at(end);
        let mut numbers = [0; 3];
        for (number, part) in numbers.iter_mut().zip(digits.split('.')) {
            *number = part.parse().ok()?;
        }
        Some(Self { numbers, is_release: !suffix.starts_with('-') })
    }
}

#[cfg(test)]
mod tests {
    use drover_protocol::BUILT_IN;

    use super::*;

    #[test]
    fn versions_are_ordered_by_number_with_a_pre_release_before_its_release() {
        let rising =
            ["0.9.9", "0.39", "0.39.1-preview.3", "0.39.1+build.7", "0.40.0-nightly.1", "0.100.0", "1.0.0"];
        for pair in rising.windows(2) {
            assert!(Version::parse(pair[0]).unwrap() < Version::parse(pair[1]).unwrap(), "{pair:?}");
        }
    }

    #[test]
    fn each_cli_is_too_old_only_below_its_minimum() {
        for cli in &BUILT_IN {
            let (_, minimum, _) = MINIMUMS.iter().find(|(kind, ..)| *kind == cli.kind).unwrap();
            for old in ["0.0.421", &format!("{minimum}-alpha.1")] {
                let words = too_old(cli, old).unwrap().to_string();
                assert!([old, minimum, cli.package].iter().all(|part| words.contains(part)), "{words}");
            }
            for fine in [minimum, "99.0.0-beta", "0.0.0", "0.0.0-dev-202601011200", "1..x"] {
                assert_eq!(too_old(cli, fine), None, "{fine}");
            }
        }
    }
}
