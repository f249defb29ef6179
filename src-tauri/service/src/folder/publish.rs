//! Pushes a worktree's branch, and opens a pull request with the user's `gh`.

use std::time::Duration;

use drover_engine::EVIDENCE_IS_OLD;
use drover_protocol::{Problem, ProblemCode, PullRequest, display::excerpt, folder::Job};

use super::{Files, running::Progress};
use crate::{
    Home, Result, github,
    run::remote_command::{RemoteCommand, Stop, blocking},
};

/// A pre-push hook may run the tests.
pub(super) const PUBLISH_TIME: Duration = Duration::from_secs(15 * 60);
/// For what is pushed to an open pull request, where the agent has made no commit of its own.
const UPDATE_MESSAGE: &str = "Follow up on the checks and the review";

pub(super) async fn publish(
    files: Files,
    job: Job,
    home: &Home,
    mut progress: Progress,
    stop: Stop,
) -> Result<PullRequest> {
    let Job::Publish { work_folder, mut text, draft, skips_hooks, into, judged_trees, terms } = job else {
        return Err(Problem::internal("the job is no pull request"));
    };
    let mut remote_command = RemoteCommand::new(PUBLISH_TIME, stop);
    let (git, _) = files.git.unattended();
    let (gh, env) = github::locate(&files.git)?;
    // It also fails if only one of several accounts has lapsed.
    if terms.open.is_none()
        && let Err(said) = remote_command.call(&gh, &["auth", "status"], &env, home.folder()).await
        && !said.contains("Logged in to")
    {
        let message = format!("`gh` is not signed in: {}", excerpt(&said, 400));
        return Err(Problem::refused(message, "Run `gh auth login`, and try again."));
    }

    let (branch, title) =
        (work_folder.worktree.as_ref().map(|it| it.name.clone()).unwrap_or_default(), text.title.clone());
    let (checked_tree, is_update) = (terms.checked_tree, terms.open.is_some());
    let ready = move || {
        let worktree = files.worktree(&work_folder)?;
        if checked_tree.is_some() && checked_tree != Some(files.tree(&work_folder)?) {
            let message = "The fix was not pushed, as its files have changed since it was checked.";
            return Err(Problem::new(ProblemCode::WorkChanged, message, "Check it again."));
        }
        let title = if is_update { UPDATE_MESSAGE } else { &title };
        Ok((worktree.ready_to_push(title, into.as_deref(), skips_hooks, &mut progress)?, worktree))
    };
    let (push, worktree) = blocking(ready).await?;
    if judged_trees.iter().any(|tree| *tree != push.tree) {
        text.body = format!("{}\n\n{EVIDENCE_IS_OLD}", text.body);
    }
    let hooks = format!("core.hooksPath={}", push.hooks.display());
    let args = ["-c", &hooks, "push", "--quiet", "--set-upstream", "--", &push.remote, &push.refspec];
    let pushed = remote_command.call(&git, &args, &env, &push.folder).await;
    if let Err(problem) = blocking(move || worktree.return_to_branch()).await {
        tracing::warn!("the worktree goes back to its branch with the next job: {problem}");
    }
    pushed.map_err(|said| {
        Problem::refused(
            format!("Git could not push {branch} to {}: {}", push.remote, excerpt(&said, 1000)),
            "The work is committed on that branch. Fix what git reports, or push it from a terminal, and try again.",
        )
    })?;

    if let Some(url) = terms.open {
        return Ok(PullRequest { url, branch, base: push.base, commit: push.commit, updated: true });
    }

    let flags = [("base", &push.base), ("head", &push.head), ("title", &text.title), ("body", &text.body)];
    let flags = flags.map(|(flag, value)| format!("--{flag}={value}"));
    let args = ["pr", "create"]
        .into_iter()
        .chain(flags.iter().map(String::as_str))
        .chain(draft.then_some("--draft"));
    let (said, updated) = match remote_command.call(&gh, &Vec::from_iter(args), &env, &push.folder).await {
        Ok(said) => (said, Some(false)),
        Err(said) => {
            let exists = said.contains("already exists").then_some(true);
            (said, exists)
        }
    };
    let url =
        said.split_whitespace().rfind(|word| word.starts_with("https://") || word.starts_with("http://"));
    match url.zip(updated) {
        Some((url, updated)) => {
            Ok(PullRequest { url: url.to_owned(), branch, base: push.base, commit: push.commit, updated })
        }
        None => Err(Problem::refused(
            format!("{branch} is pushed, but `gh` opened no pull request: {}", excerpt(&said, 1000)),
            "Fix what it reports, and try again.",
        )),
    }
}
