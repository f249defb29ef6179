use drover_protocol::{GetChanges, OpenPullRequest, PullRequest, TaskId};

use crate::{
    Result,
    app::{App, Exit},
    input::text,
    output::format,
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
}

pub fn run(app: &App, Args { task, title, body, base, draft, no_verify }: Args) -> Result<Exit> {
    let body = body.map(text::or_stdin).transpose()?;
    let command =
        OpenPullRequest { task, title, body, base, draft: Some(draft), skip_hooks: Some(no_verify) };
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
