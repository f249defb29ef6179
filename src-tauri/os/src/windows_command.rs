//! Keeps `cmd` from changing a program's arguments.
//!
//! A Windows program gets one line of text, and splits it itself. Rust quotes that line as most programs read it, which
//! is not how `cmd` does.

use std::ffi::OsStr;

use crate::system::{CMD, CMD_FLAGS};

/// What one of npm's `.cmd` files starts. The path is from that file's folder.
#[derive(Debug, PartialEq)]
pub enum ShimTarget<'a> {
    NodeScript(&'a str),
    Program(&'a str),
}

/// Returns the exact text to give `cmd`, if this is a command line that `System::shell` has made.
pub fn raw_arguments(program: &OsStr, args: &[impl AsRef<OsStr>]) -> Option<String> {
    let (script, flags) = args.split_last()?;
    let is_shell = program == CMD && flags.iter().map(AsRef::as_ref).eq(CMD_FLAGS.map(OsStr::new));
    is_shell.then(|| format!("{} \"{}\"", CMD_FLAGS.join(" "), script.as_ref().display()))
}

/// Reads the `.cmd` file that npm installs for a package's program. Through `cmd`, arguments could hold no line break and
/// only 8,191 characters. Returns `None` for any other batch file.
pub fn shim_target(text: &str) -> Option<ShimTarget<'_>> {
    let call = text.trim_end().lines().last()?.strip_suffix("%*")?.trim_end();
    let (before, path) = call.strip_suffix('"')?.rsplit_once(r#""%dp0%\"#)?;
    if path.contains(['"', '%']) {
        None
    } else if before.is_empty() {
        Some(ShimTarget::Program(path))
    } else {
        let is_node = before.trim_end().ends_with(r#""%_prog%""#) && text.contains(r#"SET "_prog=node""#);
        is_node.then_some(ShimTarget::NodeScript(path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::System;

    #[test]
    fn only_the_shells_script_goes_unescaped() {
        let (shell, args) = System::Windows.shell(r#""C:\My Tools\t.exe" --name "a b" && echo ok"#);
        assert_eq!(
            raw_arguments(shell.as_os_str(), &args).unwrap(),
            r#"/D /S /C ""C:\My Tools\t.exe" --name "a b" && echo ok""#
        );
        assert_eq!(raw_arguments("git".as_ref(), &args), None);
        assert_eq!(raw_arguments(shell.as_os_str(), &["/K", "dir"]), None);
    }

    #[test]
    fn only_a_plain_shim_of_npms_is_passed_by() {
        let shim = |runner: &str, options: &str| {
            format!(
                "@ECHO off\r\n  SET \"_prog={runner}\"\r\n\r\nendLocal & goto #_undefined_# 2>NUL || title %COMSPEC% & \
                 \"%_prog%\" {options} \"%dp0%\\node_modules\\x\\x.js\" %*\r\n"
            )
        };
        assert_eq!(shim_target(&shim("node", "")), Some(ShimTarget::NodeScript(r"node_modules\x\x.js")));
        assert_eq!(
            shim_target("CALL :find_dp0\r\n\"%dp0%\\node_modules\\x\\x.exe\"   %*\r\n"),
            Some(ShimTarget::Program(r"node_modules\x\x.exe"))
        );
        for other in [&shim("sh", ""), &shim("node", "--no-warnings"), "\"%dp0%\\a\" \"b\" %*", "tool %*", ""]
        {
            assert_eq!(shim_target(other), None, "{other}");
        }
    }
}
