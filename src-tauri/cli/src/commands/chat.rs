use drover_protocol::{Adopt, Assignee, Chat, ListRuns};
use drover_service::launch;

use super::work;
use crate::{
    Result,
    app::{App, Exit},
    follow,
    input::text,
    output::format,
};

#[derive(clap::Args)]
pub struct Args {
    /// An agent's or a runtime's name
    agent: String,
    /// The message, or - to read it from stdin
    #[arg(allow_hyphen_values = true)]
    message: String,
    /// Begin another chat, in a new session
    #[arg(long)]
    new: bool,
    /// A project's name or folder, in place of the one that contains the current folder
    #[arg(long, short)]
    project: Option<String>,
    /// Only read and answer, without waiting for the folder; the chat stays so
    #[arg(long)]
    ask: bool,
    #[command(flatten)]
    attach: work::Attach,
}

pub fn run(app: &App, Args { agent, message, new, project, ask, attach }: Args) -> Result<Exit> {
    let (text, place) = (text::or_stdin(message)?, work::place(project, Adopt::Never)?);
    launch::ensure_engine(&app.client)?;
    follow::catch_interrupts()?;
    let asked_at = format::now();
    let task = app
        .change(Chat {
            assignee: Assignee::Agent { name: agent },
            place,
            text,
            new,
            read_only: Some(ask),
            attachments: attach.store()?,
        })?
        .id;
    let mut earlier = app.read(ListRuns { task })?;
    earlier.retain(|run| run.finished_at.is_some_and(|at| at <= asked_at));
    super::run::watch(app, task, &earlier)
}
