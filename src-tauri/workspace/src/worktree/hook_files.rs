//! Finds the user's hooks, and the files of the project that decide what they do.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use super::Worktree;
use crate::{
    Result,
    diff::Difference,
    files::{real_path, relative},
    git::text,
};

/// Files at the top of a project in which hook managers say what to run, by the start of their names.
const MANAGERS_FILES: [&str; 9] = [
    ".husky",
    ".lefthook",
    ".lintstagedrc",
    ".overcommit.yml",
    ".pre-commit-config.y",
    ".simple-git-hooks",
    "lefthook",
    "lint-staged.config.",
    "prek.toml",
];
/// The words after which a shell script names another script to run.
const RUNS_NEXT_WORD: [&str; 15] = [
    "!", ".", "bash", "do", "else", "entry:", "exec", "if", "node", "python", "python3", "run:", "sh",
    "source", "then",
];

pub(super) struct Hooks {
    pub folder: PathBuf,
    /// Those that exist.
    pub names: BTreeSet<String>,
    /// A commit with the user's versions of the hooks' files.
    users_commit: String,
    /// The hooks' folder and the files that its links lead to. These paths are from the top of the checkout.
    own_paths: BTreeSet<String>,
    /// The scripts that the hooks name, and those that the scripts name.
    scripts: BTreeSet<String>,
}

impl Hooks {
    /// Says whether a file of the project decides what the hooks do.
    pub fn is_own(&self, path: &[u8]) -> bool {
        let path = text(path);
        is_managers(&path)
            || self.scripts.contains(&path)
            || self.own_paths.iter().any(|own| Path::new(&path).starts_with(own))
    }

    /// Says whether the hooks would read such a file from the worktree. A hook itself comes from the user's checkout.
    fn is_read_from_worktree(&self, path: &[u8]) -> bool {
        let name = text(path);
        let folder = Path::new(&name).parent().unwrap_or(Path::new("")).to_string_lossy();
        let is_hook = Path::new(&name).extension().is_none()
            && (folder == ".husky" || self.own_paths.contains(folder.as_ref()));
        self.scripts.contains(&name) || self.is_own(path) && !is_hook
    }
}

impl Worktree {
    /// Finds the hooks for work that is to go on top of `users_commit`. With `skips` there are none to run.
    pub(super) fn hooks(&self, users_commit: &str, skips: bool) -> Result<Hooks> {
        let top = &self.project.top;
        let folder =
            PathBuf::from(self.git.call(top, "rev-parse --path-format=absolute --git-path hooks").line()?);
        let mut files = files_in(&folder);
        files.retain(|file| file.extension().is_none());
        let mut names =
            BTreeSet::from_iter(files.iter().filter_map(|file| Some(file.file_name()?.to_str()?.to_owned())));
        // Newer versions of git also take hooks from their settings.
        let settings =
            self.git.call(top, r"config --get-regexp ^hook\..*\.event$").line_if_any()?.unwrap_or_default();
        names.extend(settings.lines().filter_map(|line| Some(line.rsplit_once(' ')?.1.to_owned())));
        if skips {
            names.retain(|name| name == "pre-push");
        }

        let mut own_paths = BTreeSet::new();
        // A hook may be a link to a script in the project.
        for path in files.iter().chain([&folder]) {
            own_paths.extend(
                relative(top, &real_path(path)).filter(|path| !path.is_empty()).map(|path| text(&path)),
            );
        }
        let at_top = files_in(top).into_iter();
        files.extend(
            at_top.filter(|file| is_managers(&file.file_name().unwrap_or_default().to_string_lossy())),
        );
        files.extend(files_in(&top.join(".husky")));
        let mut scripts = BTreeSet::new();
        while let Some(file) = files.pop() {
            for path in scripts_run_by(&fs::read_to_string(file).unwrap_or_default()) {
                if top.join(&path).is_file() && scripts.insert(path.clone()) {
                    files.push(top.join(path));
                }
            }
        }
        Ok(Hooks { folder, names, users_commit: users_commit.to_owned(), own_paths, scripts })
    }

    /// Lists the files that the hooks would read from a worktree, and in which `tree` differs from the user's versions.
    pub(super) fn changed_hook_files(&self, hooks: &Hooks, tree: &str) -> Result<Vec<Difference>> {
        let mut changed = self.differences(&hooks.users_commit, tree)?;
        changed.retain(|file| hooks.is_read_from_worktree(&file.path));
        Ok(changed)
    }
}

fn is_managers(path: &str) -> bool {
    MANAGERS_FILES.iter().any(|start| path.starts_with(start))
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

/// Lists the words of a shell script that stand where a program's name does, as paths from the top of the checkout.
fn scripts_run_by(script: &str) -> Vec<String> {
    let script = script.replace(['"', '\''], "").replace("git rev-parse --show-toplevel", "top");
    let program = |command: &str| {
        let word =
            command.split_whitespace().find(|word| !RUNS_NEXT_WORD.contains(word) && !word.contains('='))?;
        // A path that starts with a variable or a command most often starts at the top.
        let path = if word.starts_with(['$', '`']) { word.split_once('/')?.1 } else { word };
        Path::new(path).is_relative().then(|| path.trim_start_matches("./").to_owned())
    };
    script.split(['\n', ';', '&', '|']).filter_map(program).collect()
}

#[test]
fn a_script_that_a_hook_runs_is_told_from_a_file_that_it_reads() {
    let hook = "if ! sh ./scan.sh; then exec 'tools/lint' --all; fi\ngrep -q KEY conf.txt && python3 check.py app.py";
    assert_eq!(scripts_run_by(hook), ["scan.sh", "tools/lint", "fi", "grep", "check.py"]);
    let hook =
        r#""$(git rev-parse --show-toplevel)/a/b"; CI=1 bash "${ROOT}"/c; `git rev-parse --show-toplevel`/d"#;
    assert_eq!(scripts_run_by(hook), ["a/b", "c", "d"]);
}
