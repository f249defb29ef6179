//! Lands a worktree's work on a branch. The commit is made in git's object store, and passes the user's hooks and the
//! check, before that branch or its checkout changes.

use std::path::Path;

use drover_protocol::{Comparison, MergeOutcome, MergeStyle, Problem, ProblemCode};

use super::{
    Runner, Worktree,
    history::Rewrite,
    hook_files::Hooks,
    hooks::{self, Draft},
    record::Landing,
    start::Applied,
    turns::Gathered,
    work::Work,
};
use crate::{Result, check::lists_dependencies, commit::check_message, files::name_some, git::text};

/// How often a merge starts again because its target has moved.
const ATTEMPTS_MAX: usize = 20;

pub struct MergeRequest<'a> {
    pub style: MergeStyle,
    pub message: &'a str,
    /// A branch in place of the base.
    pub into: Option<&'a str>,
    /// The work must still be this.
    pub reviewed: Option<&'a Comparison>,
    pub skips_hooks: bool,
}

impl Worktree {
    pub fn land(&self, request: &MergeRequest, runner: &mut dyn Runner) -> Result<MergeOutcome> {
        let request = &MergeRequest { message: &check_message(request.message)?, ..*request };
        self.target(request.into)?;
        let work = match self.gather_all()? {
            Gathered::Work(work) => work,
            Gathered::Conflict(paths) => return Ok(MergeOutcome::Conflict { paths }),
        };
        if request.reviewed.is_some_and(|seen| seen.from != work.from || seen.to != work.tree) {
            return Err(Problem::new(
                ProblemCode::WorkChanged,
                "The work has changed since the diff that you saw, so nothing was merged.",
                "Look at the changes again, then merge.",
            ));
        }
        self.lend(|| {
            for _ in 0..ATTEMPTS_MAX {
                if let Some(outcome) = self.attempt(request, &work, runner)? {
                    return Ok(outcome);
                }
                runner.report("The branch has moved meanwhile, so the merge starts again.".to_owned());
            }
            Err(Problem::refused(
                format!("Nothing was merged, as the branch moved during each of {ATTEMPTS_MAX} attempts."),
                "Merge again when nothing else is committing to it.",
            ))
        })
    }

    /// Returns `None` if the target has moved meanwhile.
    fn attempt(
        &self,
        request: &MergeRequest,
        work: &Work,
        runner: &mut dyn Runner,
    ) -> Result<Option<MergeOutcome>> {
        let (target, tip) = self.target(request.into)?;
        // A crash may have come just after it landed, or in the middle of that.
        if let Some(landing) = self.record()?.landing.filter(|landing| landing.work == work.tree)
            && self.git.commit_of(&self.project.top, &landing.commit)?.is_some()
        {
            if self.git.is_ancestor(&self.project.top, &landing.commit, &tip)? {
                return Ok(Some(self.landed(landing.commit, work)));
            }
            let hooks = self.hooks(&tip, request.skips_hooks)?;
            if let Some(checkout) = self.finish_advance(&target, &tip, &landing.commit)? {
                self.tell_hooks(&hooks, &checkout, &tip, &landing.commit);
                return Ok(Some(self.landed(landing.commit, work)));
            }
        }
        let tree = match self.apply(&work.position.starts, &work.tree, &tip)? {
            Applied::Conflict(paths) => return Ok(Some(MergeOutcome::Conflict { paths })),
            Applied::Tree(tree) if tree == self.tree_of(&tip)? => {
                return Ok(Some(MergeOutcome::NothingToMerge));
            }
            Applied::Tree(tree) => tree,
        };
        // The user should not wait for the check only to hear this.
        let may_land = self.require_free_way(&target, &tip, &tree);
        if self.tip(&target.name)? != target.local {
            return Ok(None);
        }
        may_land?;

        let hooks = &self.hooks(&tip, request.skips_hooks)?;
        let draft = Draft { parents: vec![tip.clone()], tree, message: request.message.to_owned() };
        let commit = match request.style {
            MergeStyle::Squash => {
                self.commit_as_user(&self.run_hooks(hooks, hooks::FOR_COMMIT, draft, runner)?, None)?
            }
            MergeStyle::MergeCommit | MergeStyle::AsTheyAre => {
                self.with_history(draft, work, request.style, hooks, runner)?
            }
        };
        let tree = self.tree_of(&commit)?;
        if runner.needs_check(&tree) {
            self.make_ready(runner)?;
            self.go_to(&commit)?;
            // The worktree's packages were installed before the target gained these.
            if self.differences(&work.tree, &tree)?.iter().any(|file| lists_dependencies(&text(&file.path))) {
                runner.set_up(&self.folder())?;
            }
            if let Some(failure) = runner.check(&self.folder(), &tree)? {
                return Ok(Some(failure));
            }
            self.require_unchanged_by_check()?;
        }

        self.update_record(|record| {
            record.landing = Some(Landing { commit: commit.clone(), work: work.tree.clone() })
        })?;
        let checkout = match self.advance(&target, &tip, &commit) {
            Ok(checkout) => checkout,
            Err(problem) if !problem.is_interruption() && self.tip(&target.name)? != target.local => {
                return Ok(None);
            }
            Err(problem) => return Err(problem),
        };
        if let Some(checkout) = checkout {
            self.tell_hooks(hooks, &checkout, &tip, &commit);
        }
        Ok(Some(self.landed(commit, work)))
    }

    /// Runs the hooks that follow a commit. The merge stands whether or not they succeed.
    fn tell_hooks(&self, hooks: &Hooks, checkout: &Path, tip: &str, commit: &str) {
        if let Err(problem) = self.run_post_commit(hooks, checkout, tip, commit) {
            tracing::warn!("the post-commit hook failed: {problem}");
        }
    }

    /// A check that has passed on other files, as after it has mended one, says nothing about the commit.
    fn require_unchanged_by_check(&self) -> Result<()> {
        let changed = self.changed_while_away()?;
        if changed.is_empty() {
            return Ok(());
        }
        Err(Problem::new(
            ProblemCode::WorkChanged,
            format!(
                "Nothing was merged, as files changed in the worktree by the time the check had passed: {}.",
                name_some(&changed)
            ),
            "Those changes are now part of the work. Look at them, then merge again, or merge without the check.",
        )
        .with_command("drover merge TASK, or drover merge TASK --force"))
    }

    /// Returns a commit that brings the branch's own commits along, as the second parent of the draft if need be.
    fn with_history(
        &self,
        draft: Draft,
        work: &Work,
        style: MergeStyle,
        hooks: &Hooks,
        runner: &mut dyn Runner,
    ) -> Result<String> {
        let tip = &draft.parents[0];
        let onto = self.foundation(work, tip)?;
        let whole = if onto == *tip { draft.tree.clone() } else { work.tree.clone() };
        let rewrite = Rewrite { work, onto: &onto, pushed: None, message: &draft.message, hooks };
        let side = self.write_history(rewrite, whole, runner)?;
        if style == MergeStyle::AsTheyAre && onto == *tip {
            return Ok(side);
        }
        // The hooks may have changed the files.
        let Applied::Tree(tree) = self.apply(&[onto], &self.tree_of(&side)?, tip)? else {
            return Err(Problem::refused(
                "Nothing was merged, as what the hooks have changed conflicts with the branch.",
                "Merge it squashed into one commit.",
            ));
        };
        let draft = Draft { parents: vec![tip.clone(), side], tree, ..draft };
        self.commit_as_user(&self.run_hooks(hooks, hooks::FOR_MERGE_COMMIT, draft, runner)?, None)
    }

    /// Starts any further work from what has landed. The merge stands whether or not that succeeds.
    fn landed(&self, commit: String, work: &Work) -> MergeOutcome {
        let noted = self.update_record(|record| record.last_landed = Some(commit.clone()));
        if let Err(problem) = noted.and_then(|()| self.finishing().continue_from(&commit, &commit, work)) {
            tracing::warn!(
                branch = self.branch,
                "the branch did not follow its merge, so more work may conflict: {problem}"
            );
        }
        // The hooks and the check may have left more, and a file that the user made meanwhile cannot be told from those.
        let mut left_out = work.left_out.clone();
        left_out.extend(self.left_by_checks().into_iter().filter(|left| !work.left_out.contains(left)));
        MergeOutcome::Merged { commit, left_out }
    }
}
