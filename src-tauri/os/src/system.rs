//! Each system's conventions, as pure functions.

use std::{ffi::OsStr, path::Path};

/// `/D` skips the user's start-up commands. With `/S`, `cmd` takes off the outer quotes and leaves the others alone.
pub(crate) const CMD_FLAGS: [&str; 3] = ["/D", "/S", "/C"];
pub(crate) const CMD: &str = "cmd";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum System {
    Linux,
    MacOs,
    Windows,
}

impl System {
    /// The one that this program was built for.
    pub const CURRENT: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::MacOs
    } else {
        Self::Linux
    };

    /// Returns the program and the arguments that run a command of the user's. Start them with `process::command`.
    pub fn shell(self, script: &str) -> (&'static Path, Vec<&str>) {
        match self {
            Self::Linux | Self::MacOs => (Path::new("/bin/sh"), vec!["-c", script]),
            Self::Windows => (Path::new(CMD), [&CMD_FLAGS[..], &[script]].concat()),
        }
    }

    /// Returns a script for that shell whose errors go to its output, where they keep their place among the rest.
    pub fn with_errors_in_output(self, script: &str) -> String {
        match self {
            Self::Linux | Self::MacOs => format!("exec 2>&1; {script}"),
            // It would take parentheses, which one in the script could close.
            Self::Windows => script.to_owned(),
        }
    }

    /// Says whether a process of this name runs `program`.
    pub fn is_program(self, name: &OsStr, program: &str) -> bool {
        match self {
            Self::Linux | Self::MacOs => name == program,
            Self::Windows => name.eq_ignore_ascii_case(format!("{program}.exe")),
        }
    }

    /// Says whether a process can be asked to end, and not only killed.
    pub fn has_signals(self) -> bool {
        self != Self::Windows
    }

    /// Returns what stands between the folders of a list such as `PATH`.
    pub fn path_separator(self) -> &'static str {
        if self == Self::Windows { ";" } else { ":" }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_has_an_ending_only_on_windows() {
        let names = ["git", "git.exe", "Git.EXE", "git-lfs.exe"];
        let is_git = |system: System| names.map(|name| system.is_program(name.as_ref(), "git"));
        assert_eq!(is_git(System::Linux), [true, false, false, false]);
        assert_eq!(is_git(System::Windows), [false, true, true, false]);
    }

    #[test]
    fn this_systems_shell_gets_a_script_with_its_quotes() {
        let (shell, args) = System::CURRENT.shell(r#"echo "a & b"&& exit 3"#);
        let output = crate::process::command(shell.as_os_str(), &args).output().unwrap();
        let expected = if System::CURRENT == System::Windows { r#""a & b""# } else { "a & b" };
        assert_eq!(String::from_utf8(output.stdout).unwrap().trim(), expected);
        assert_eq!(crate::process::shell_code(output.status), 3);
    }
}
