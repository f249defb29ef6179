//! Runs the user's hooks on a commit that is about to land. They come from the user's own checkout, wherever
//! `core.hooksPath` puts them, and run in the worktree with the commit's change staged.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use drover_protocol::Problem;

use super::{Runner, Worktree};
use crate::{
    Result,
    commit::{check_message, message_file},
    diff::{Difference, parse_raw},
    files::{At, real_path, relative},
    git::text,
    index::{self, Index},
};

pub(super) const FOR_COMMIT: [&str; 3] = ["pre-commit", "prepare-commit-msg", "commit-msg"];
pub(super) const FOR_MERGE_COMMIT: [&str; 3] = ["pre-merge-commit", "prepare-commit-msg", "commit-msg"];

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
const OUTPUT_BYTES: usize = 4000;

pub(super) struct Hooks {
    pub folder: PathBuf,
    /// Those that exist.
    names: BTreeSet<String>,
    /// The hooks' folder and the scripts that they run, from the top of the checkout.
    own_paths: BTreeSet<String>,
}

/// A commit that has not been made yet.
pub(super) struct Draft {
    pub parents: Vec<String>,
    pub tree: String,
    pub message: String,
}

impl Hooks {
    pub fn without_any(self) -> Self {
        Self { names: BTreeSet::new(), ..self }
    }

    /// Says whether a file of the project decides what the hooks do.
    fn is_own(&self, path: &[u8]) -> bool {
        let path = text(path);
        MANAGERS_FILES.iter().any(|start| path.starts_with(start))
            || self.own_paths.iter().any(|own| Path::new(&path).starts_with(own))
    }
}

impl Worktree {
    pub(super) fn hooks(&self) -> Result<Hooks> {
        let top = &self.project.top;
        let folder =
            PathBuf::from(self.git.call(top, "rev-parse --path-format=absolute --git-path hooks").line()?);
        let files_in = |folder: &Path| {
            Vec::from_iter(fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()))
        };
        let mut files = files_in(&folder);
        files.retain(|file| file.extension().is_none());
        let mut names =
            BTreeSet::from_iter(files.iter().filter_map(|file| Some(file.file_name()?.to_str()?.to_owned())));
        // Newer versions of git also take hooks from their settings.
        let settings =
            self.git.call(top, r"config --get-regexp ^hook\..*\.event$").line_if_any()?.unwrap_or_default();
        names.extend(settings.lines().filter_map(|line| Some(line.rsplit_once(' ')?.1.to_owned())));

        let mut own_paths = BTreeSet::new();
        // A hook may be a link to a script in the project.
        for path in files.iter().chain([&folder]) {
            own_paths.extend(
                relative(top, &real_path(path)).filter(|path| !path.is_empty()).map(|path| text(&path)),
            );
        }
        let is_managers = |file: &PathBuf| {
            MANAGERS_FILES
                .iter()
                .any(|start| file.file_name().unwrap_or_default().to_string_lossy().starts_with(start))
        };
        files.extend(files_in(top).into_iter().filter(is_managers).chain(files_in(&top.join(".husky"))));
        for script in files.iter().filter_map(|file| fs::read_to_string(file).ok()) {
            own_paths
                .extend(scripts_run_by(&script).filter(|path| top.join(path).is_file()).map(str::to_owned));
        }
        Ok(Hooks { folder, names, own_paths })
    }

    /// Runs those of the `wanted` hooks that exist, and returns the draft as they have left it.
    pub(super) fn run_hooks(
        &self,
        hooks: &Hooks,
        wanted: [&str; 3],
        draft: Draft,
        runner: &mut dyn Runner,
    ) -> Result<Draft> {
        let names: Vec<_> = wanted.into_iter().filter(|name| hooks.names.contains(*name)).collect();
        if names.is_empty() {
            return Ok(draft);
        }
        self.make_ready(runner)?;
        let call = |words| self.git.call(&self.root, words).without_hooks();
        let parent = &draft.parents[..1];
        let changes = self.differences(&parent[0], &draft.tree)?;
        // The hooks run with the user's versions of their own files, and the agent's go in afterwards.
        let own: Vec<_> = changes.iter().filter(|file| hooks.is_own(&file.path)).collect();
        let index = Index::of_tree(&self.git, &self.root, &draft.tree)?;
        index.set(own.iter().map(|file| (&file.path, file.old.as_ref())))?;
        let staged = self.draft_commit(&index.tree()?, parent, "Staged")?;
        self.go_to(&staged)?;
        call("update-ref").arg(self.landing_branch()).args(parent).run()?;
        call("symbolic-ref HEAD").arg(self.landing_branch()).run()?;

        let message = self.run_each(hooks, &names, &draft.message, runner);
        // From here, what the hooks have changed counts as edits, which come back to the branch if they have refused.
        self.finishing()
            .git
            .call(&self.root, "update-ref --no-deref HEAD")
            .arg(&staged)
            .without_hooks()
            .run()?;
        let message = message?;
        // A formatter may leave the staging to the user.
        let changed: BTreeSet<_> = changes.iter().map(|file| &file.path).collect();
        let dirty = self.git.status(&self.root)?;
        index::stage(
            call,
            &self.root,
            dirty.iter().map(|entry| &entry.path).filter(|path| changed.contains(path)),
        )?;
        let tree = call("write-tree").line()?;
        call("update-ref --no-deref HEAD").arg(self.draft_commit(&tree, parent, "Staged")?).run()?;
        let index = Index::of_tree(&self.git, &self.root, &tree)?;
        index.set(own.iter().map(|file| (&file.path, file.new.as_ref())))?;
        Ok(Draft { tree: index.tree()?, message, ..draft })
    }

    /// Returns the message, which a hook may have changed.
    fn run_each(
        &self,
        hooks: &Hooks,
        names: &[&str],
        message: &str,
        runner: &mut dyn Runner,
    ) -> Result<String> {
        let file = message_file(message)?;
        for &name in names {
            runner.report(format!("Running the {name} hook."));
            let call = self.git.call(&self.root, "hook run --ignore-missing").args([name, "--"]);
            let call = call.args(name.ends_with("-msg").then(|| file.path()));
            let call = call.args((name == "prepare-commit-msg").then_some("message"));
            let call = call.config("core.hooksPath", &hooks.folder).env("GIT_EDITOR", ":");
            if let Some(said) = call.with_hooks().complaint()? {
                let end = said[said.ceil_char_boundary(said.len().saturating_sub(OUTPUT_BYTES))..].trim();
                return Err(Problem::refused(
                    format!("The {name} hook refused the commit, so the work has gone nowhere.\n{end}")
                        .trim_end(),
                    "Mend what it reports, or ask the agent to. `--no-verify` skips the hooks.",
                ));
            }
        }
        check_message(&fs::read_to_string(file.path()).at(file.path())?)
    }

    /// Runs `post-commit` in the checkout that a commit has landed in, unless the commit has changed the hooks. The
    /// commit stands whatever comes of it.
    pub(super) fn run_post_commit(
        &self,
        hooks: &Hooks,
        checkout: &Path,
        from: &str,
        commit: &str,
    ) -> Result<()> {
        if hooks.names.contains("post-commit")
            && !self.differences(from, commit)?.iter().any(|file| hooks.is_own(&file.path))
        {
            let call = self.git.call(checkout, "hook run --ignore-missing post-commit");
            call.config("core.hooksPath", &hooks.folder).with_hooks().run()?;
        }
        Ok(())
    }

    pub(super) fn differences(&self, from: &str, to: &str) -> Result<Vec<Difference>> {
        Ok(parse_raw(self.git.call(&self.project.top, "diff-tree -r -z --raw").args([from, to]).records()?))
    }
}

/// Lists the words of a shell script that stand where a program's name does.
fn scripts_run_by(script: &str) -> impl Iterator<Item = &str> {
    script.split(['\n', ';', '&', '|']).filter_map(|command| {
        let word = command.split_whitespace().find(|word| !RUNS_NEXT_WORD.contains(word))?;
        Some(word.trim_matches(['"', '\'']).trim_start_matches("./"))
            .filter(|path| Path::new(path).is_relative())
    })
}

#[test]
fn a_script_that_a_hook_runs_is_told_from_a_file_that_it_reads() {
    let hook = "if ! sh ./scan.sh; then exec 'tools/lint' --all; fi\ngrep -q KEY conf.txt && python3 check.py app.py";
    assert_eq!(Vec::from_iter(scripts_run_by(hook)), ["scan.sh", "tools/lint", "fi", "grep", "check.py"]);
}
