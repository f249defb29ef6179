use drover_protocol::{
    Change, FindTask, FollowPullRequest, GetChanges, OpenPullRequest, PullRequest, PullRequestState, Task,
    TaskId,
};

use crate::{
    Result,
    app::{App, Exit},
    follow::Follower,
    input::text,
    output::{format, github},
};

#[derive(clap::Args)]
pub struct Args {
    /// T-12 or 12
    task: TaskId,
    /// In place of the task's title
    #[arg(long, short, allow_hyphen_values = true)]
    title: Option<String>,
    /// In place of the agent's summary and the evidence, or - to read it from stdin
    #[arg(long, short, allow_hyphen_values = true)]
    body: Option<String>,
    /// A branch in place of the one that it started from
    #[arg(long, value_name = "BRANCH")]
    base: Option<String>,
    /// Open it as a draft
    #[arg(long, short)]
    draft: bool,
    /// Commit without your hooks; the push still runs its own
    #[arg(long)]
    no_verify: bool,
    /// Let Drover push its fixes for checks, comments and conflicts without asking
    #[arg(long)]
    keep_green: bool,
    /// Have Drover ask before it pushes a fix, as it does at first
    #[arg(long, conflicts_with = "keep_green")]
    no_keep_green: bool,
    /// Push nothing: ask GitHub about the pull request now, and show where it stands
    #[arg(long, conflicts_with_all = ["title", "body", "base", "draft", "no_verify"])]
    refresh: bool,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let Args { task, title, body, base, draft, no_verify, keep_green, no_keep_green, refresh } = args;
    let keep_green = (keep_green || no_keep_green).then_some(keep_green);
    if refresh {
        return look_now(app, FollowPullRequest { task, keep_green });
    }
    let body = body.map(text::or_stdin).transpose()?;
    let command = OpenPullRequest {
        task,
        title,
        body,
        base,
        draft: Some(draft),
        skip_hooks: Some(no_verify),
        keep_green,
    };
    let opened = super::progress::shown(app, task, || app.change(command))?;
    let left_out = app.read(GetChanges { task, ..GetChanges::default() })?.left_out;
    app.show(&opened, |out| {
        let PullRequest { branch, base, .. } = &opened;
        out.line(format::done(match opened.updated {
            true => format!("Pushed {branch} to its open pull request, which keeps its title and text."),
            false => format!("Pushed {branch}, and opened a pull request into {base}."),
        }));
        out.line(format!("  {}", opened.url));
        super::print_left_out(out, &left_out);
    })
}

fn look_now(app: &App, command: FollowPullRequest) -> Result<Exit> {
    let mut follower = Follower::new(app, None);
    let id = app.change(command)?.id;
    let is_answered = |task: &Task| {
        let is_asking = task.pull_request_status.as_ref().is_some_and(|status| {
            status.news.state == PullRequestState::Open && status.next_look_at.is_none()
        });
        !is_asking || task.status.is_closed() || task.archived
    };
    let answered = || Ok(Some(app.read(FindTask { task: id })?).filter(is_answered));
    let task = follower.until(|change| *change == Change::Task { task: id }, answered)?;
    app.show(&task, |out| {
        format::standing(out, &task);
        out.gap();
        out.fields(github::fields(&task));
    })?;
    let has_failed = task.pull_request_status.is_some_and(|status| status.problem.is_some());
    Ok(if has_failed { Exit::Failed } else { Exit::Done })
}
