//! Runs the user's hooks on a commit that is about to land. They come from the user's own checkout, wherever
//! `core.hooksPath` puts them, and run in the worktree with the commit's change staged.

use std::{collections::BTreeSet, fs, path::Path};

use drover_protocol::{Problem, ProblemCode, folder::ShellPurpose};

use super::{Runner, Worktree, hook_files::Hooks};
use crate::{
    Result,
    commit::{check_message, message_file},
    diff::{Difference, parse_raw},
    files::At,
    index::{self, Index},
};

pub(super) const FOR_COMMIT: [&str; 3] = ["pre-commit", "prepare-commit-msg", "commit-msg"];
pub(super) const FOR_MERGE_COMMIT: [&str; 3] = ["pre-merge-commit", "prepare-commit-msg", "commit-msg"];

const OUTPUT_BYTES: usize = 4000;

/// A commit that has not been made yet.
pub(super) struct Draft {
    pub parents: Vec<String>,
    pub tree: String,
    pub message: String,
}

impl Worktree {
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
        let changed: BTreeSet<_> =
            self.differences(&parent[0], &draft.tree)?.into_iter().map(|file| file.path).collect();
        // The hooks run with the user's versions of their own files, and the agent's go in afterwards.
        let own = self.changed_hook_files(hooks, &draft.tree)?;
        let staged = self.draft_commit(&self.without(&own, &draft.tree)?, parent, "Staged")?;
        self.go_to(&staged)?;
        let mut not_work: Vec<_> = self.git.status(&self.root)?.into_iter().map(|entry| entry.path).collect();
        not_work.retain(|path| !changed.contains(path));
        call("update-ref").arg(self.landing_branch()).args(parent).run()?;
        call("symbolic-ref HEAD").arg(self.landing_branch()).run()?;

        self.before_command(ShellPurpose::Check)?;
        let message = self.run_each(hooks, &names, &draft.message, runner);
        self.finishing().after_hooks(&staged, &not_work)?;
        let message = message?;

        // A formatter may leave the staging to the user.
        let dirty = self.git.status(&self.root)?;
        index::stage(
            call,
            &self.root,
            dirty.iter().map(|entry| &entry.path).filter(|path| changed.contains(*path)),
        )?;
        let tree = call("write-tree").line()?;
        self.stay_at(&self.draft_commit(&tree, parent, "Staged")?)?;
        let index = Index::of_tree(&self.git, &self.root, &tree)?;
        index.set(own.iter().map(|file| (&file.path, file.new.as_ref())))?;
        Ok(Draft { tree: index.tree()?, message, ..draft })
    }

    /// From here, what the hooks have changed counts as edits, which come back to the branch if they have refused.
    fn after_hooks(&self, staged: &str, not_work: &[Vec<u8>]) -> Result<()> {
        self.stay_at(staged)?;
        // A hook's `git add -A` also takes what is never committed.
        let mut taken =
            parse_raw(self.git.call(&self.root, "diff-index --cached -z --raw HEAD --").records()?);
        let not_work = BTreeSet::from_iter(not_work);
        taken.retain(|file| not_work.contains(&file.path));
        index::set(
            |words| self.git.call(&self.root, words).without_hooks(),
            taken.iter().map(|file| (&file.path, file.old.as_ref())),
        )?;
        self.after_command(ShellPurpose::Check)
    }

    /// Returns `tree` with these changes taken back.
    pub(super) fn without(&self, changes: &[Difference], tree: &str) -> Result<String> {
        let index = Index::of_tree(&self.git, &self.project.top, tree)?;
        index.set(changes.iter().map(|file| (&file.path, file.old.as_ref())))?;
        index.tree()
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
                return Err(Problem::new(
                    ProblemCode::HookRefused,
                    format!("The {name} hook refused the commit, so the work has gone nowhere.\n{end}")
                        .trim_end(),
                    "Mend what it reports, ask the agent to, or skip your hooks.",
                )
                .with_command("the same command with --no-verify"));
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
