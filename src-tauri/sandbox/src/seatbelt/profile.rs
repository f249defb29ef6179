//! Writes rights as a Seatbelt profile. The last rule that matches decides.
//!
//! No path is part of the text. Each is a parameter, so that no file's name can add a rule.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use super::rights::{Right, Rights};

/// The machine is read-only, and a run cannot reach other processes or have them act for it. Names are looked up through
/// the socket that stays open.
const START: &str = r#"(version 1)
(allow default)
(deny file-write*)
(allow file-write* (literal "/dev/null") (literal "/dev/zero") (literal "/dev/tty") (literal "/dev/ptmx")
  (literal "/dev/dtracehelper") (subpath "/dev/fd") (regex #"^/dev/ttys[0-9]+$"))
(deny network-outbound (remote unix-socket (path-regex #"^/")))
(allow network-outbound (remote unix-socket (path-literal "/private/var/run/mDNSResponder")))
(deny signal)
(allow signal (target same-sandbox))
(deny lsopen appleevent-send job-creation user-preference-write)
"#;

pub struct Profile {
    text: String,
    /// The value of the parameter `P0`, then of `P1`, and so on.
    paths: Vec<PathBuf>,
}

impl Profile {
    pub fn of(rights: &Rights) -> Self {
        let mut profile = Self { text: START.to_owned(), paths: Vec::new() };
        // A folder comes before what is in it, so the innermost rule is the last.
        for (path, right) in &rights.places {
            let path = profile.parameter(path);
            // A hidden folder can still be looked at from outside, which a path through it needs.
            let (read, write, connect) = match right {
                Right::None => ("deny", "deny", "deny"),
                Right::Read => ("allow", "deny", "deny"),
                Right::Write => ("allow", "allow", "deny"),
                Right::WriteAndConnect => ("allow", "allow", "allow"),
            };
            profile.add(format!("({read} file-read-data (subpath {path}))"));
            profile.add(format!("({write} file-write* (subpath {path}))"));
            profile.add(format!("({connect} network-outbound (remote unix-socket (subpath {path})))"));
            if *right == Right::Read {
                // A socket that the plan names itself, as it does Drover's own.
                profile.add(format!("(allow network-outbound (remote unix-socket (path-literal {path})))"));
            }
        }
        for start in &rights.spare_files {
            let start = profile.parameter(start);
            profile.add(format!("(allow file-write* (prefix {start}))"));
        }
        for folder in rights.fixed_folders() {
            let folder = profile.parameter(folder);
            profile.add(format!("(deny file-write-unlink (literal {folder}))"));
        }
        profile
    }

    /// Returns the options of `sandbox-exec`, up to the program.
    pub fn into_options(self) -> Vec<OsString> {
        let mut options = vec!["-p".into(), self.text.into()];
        for (number, path) in self.paths.into_iter().enumerate() {
            let mut definition = OsString::from(format!("-DP{number}="));
            definition.push(path);
            options.push(definition);
        }
        options.push("--".into());
        options
    }

    /// Returns the expression that stands for a path.
    fn parameter(&mut self, path: &Path) -> String {
        self.paths.push(path.into());
        format!("(param \"P{}\")", self.paths.len() - 1)
    }

    fn add(&mut self, rule: String) {
        self.text += &rule;
        self.text.push('\n');
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inner_rules_come_last_and_paths_are_only_parameters() {
        let project = r#"/a "))(allow default)"#;
        let config = format!("{project}/config");
        let rights = Rights {
            places: [(config.as_str().into(), Right::None), (project.into(), Right::WriteAndConnect)].into(),
            spare_files: vec!["/b.lock".into()],
        };
        let rules = r#"(allow file-read-data (subpath (param "P0")))
(allow file-write* (subpath (param "P0")))
(allow network-outbound (remote unix-socket (subpath (param "P0"))))
(deny file-read-data (subpath (param "P1")))
(deny file-write* (subpath (param "P1")))
(deny network-outbound (remote unix-socket (subpath (param "P1"))))
(allow file-write* (prefix (param "P2")))
(deny file-write-unlink (literal (param "P3")))
"#;
        let expected = [
            "-p",
            &format!("{START}{rules}"),
            &format!("-DP0={project}"),
            &format!("-DP1={config}"),
            "-DP2=/b.lock",
            &format!("-DP3={project}"),
            "--",
        ];
        assert_eq!(Profile::of(&rights).into_options(), expected);
    }
}
