//! Reads a command as people type it into a setting or a variable such as EDITOR. No shell is involved.

use std::path::PathBuf;

use super::{home, locate};
use crate::adapter::Env;

/// The executable and its arguments, or `None` if there is no such executable. Words are quoted as in a shell,
/// and may start with `~/` or `$HOME/`. The executable's path needs no quotes, even if it holds spaces.
pub fn locate_command(typed: &str, env: &Env) -> Option<(PathBuf, Vec<String>)> {
    let typed = typed.trim();
    let expand = |word: &str| {
        let rest = ["~/", "$HOME/", "${HOME}/"].iter().find_map(|start| word.strip_prefix(start));
        rest.zip(home(env))
            .map_or_else(|| word.to_owned(), |(rest, home)| home.join(rest).display().to_string())
    };
    let words = |text: &str| Some(Vec::from_iter(shlex::split(text)?.iter().map(|word| expand(word))));

    // The longest start that names an executable as it stands.
    let mut ends = std::iter::once(typed.len()).chain(typed.rmatch_indices(' ').map(|(at, _)| at));
    let unquoted = ends.find_map(|end| Some((locate(&expand(&typed[..end]), env)?, words(&typed[end..])?)));
    unquoted.or_else(|| {
        let mut words = words(typed)?.into_iter();
        Some((locate(&words.next()?, env)?, words.collect()))
    })
}

#[cfg(all(test, unix))]
mod tests {
    use std::{fs, os::unix::fs::symlink};

    use super::*;

    #[test]
    fn a_command_is_found_however_its_path_is_written() {
        let home = tempfile::tempdir().unwrap();
        let folder = home.path().join("Zoé's Apps");
        fs::create_dir(&folder).unwrap();
        symlink("/bin/sh", folder.join("ed")).unwrap();
        let env = Env::from(
            [("HOME", home.path()), ("PATH", &folder)]
                .map(|(name, path)| (name.to_owned(), path.display().to_string())),
        );
        let args = vec!["-n".to_owned(), "a $(b)".to_owned(), format!("{}/c", home.path().display())];

        let whole = format!("{}/ed", folder.display());
        for program in [
            " ed ",
            &whole,
            "~/Zoé's Apps/ed",
            "\"~/Zoé's Apps/ed\"",
            r"~/Zoé\'s\ Apps/ed",
            "$HOME/Zoé's Apps/ed",
        ] {
            assert_eq!(locate_command(program, &env), Some((folder.join("ed"), Vec::new())), "{program}");
            let typed = format!("{program} -n  'a $(b)' ~/c");
            assert_eq!(locate_command(&typed, &env), Some((folder.join("ed"), args.clone())), "{typed}");
        }
        for typed in ["", "absent -n", "~/Zoé's Apps", "ed 'unclosed"] {
            assert_eq!(locate_command(typed, &env), None, "{typed}");
        }
    }
}
