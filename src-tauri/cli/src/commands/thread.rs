//! A task's posts and its event history.

use drover_protocol::{
    Attachment, Author, Change, Delivery, GetHistory, GetTask, GetThread, HistoryEvent, HistoryKind,
    NewThread, PostKind, SendMessage, TaskId, Timing,
};

use super::work::Attach;
use crate::{
    Result,
    app::{App, Exit},
    follow::Follower,
    input::text,
    output::{JsonList, Line, Out, accent, bad, bold, dim, format, warn},
};

#[derive(clap::Args)]
pub struct SendArgs {
    /// T-12 or 12
    task: TaskId,
    /// The message, or - to read it from stdin
    #[arg(allow_hyphen_values = true, required_unless_present = "attach")]
    message: Option<String>,
    /// Wait until the current run has ended
    #[arg(long, conflicts_with = "interrupt")]
    after_run: bool,
    /// Stop the current run, and start the next with this message
    #[arg(long)]
    interrupt: bool,
    #[command(flatten)]
    attach: Attach,
}

pub fn send(app: &App, SendArgs { task, message, after_run, interrupt, attach }: SendArgs) -> Result<Exit> {
    let timing = after_run.then_some(Timing::AfterRun).or(interrupt.then_some(Timing::Interrupt));
    let text = text::or_stdin(message.unwrap_or_default())?;
    let post = app.change(SendMessage { task, text, timing, attachments: attach.store()? })?;
    let how = match post.timing {
        Some(Timing::Now) => " Its agent gets it in this run.",
        Some(Timing::AfterRun) => " Its agent gets it after this run.",
        Some(Timing::Interrupt) => " The run is being stopped, and the next one carries it.",
        None => "",
    };
    let task = app.read(GetTask { task })?.task;
    app.show(&post, |out| {
        out.line(format::done(format!("Sent to {}.{how}", task.id)));
        format::standing(out, &task);
    })
}

pub fn renew(app: &App, task: TaskId) -> Result<Exit> {
    let task = app.change(NewThread { task })?;
    app.show(&task, |out| {
        out.line(format::done(format!("{} has a new thread. The old posts are archived.", task.id)));
        format::standing(out, &task);
    })
}

pub fn posts(app: &App, task: TaskId) -> Result<Exit> {
    let (detail, posts) = (app.read(GetTask { task })?, app.read(GetThread { task })?);
    app.show(&posts, |out| {
        out.line(format::heading(&detail.task));
        out.block("  ", &detail.body);
        list_attachments(out, &detail.attachments);
        for post in &posts {
            let delivery = match post.delivery {
                Some(Delivery::Waiting) => warn("  waits for the next run"),
                Some(Delivery::Sending) => warn("  sending"),
                Some(Delivery::Delivered) => dim(match post.timing {
                    Some(Timing::Now) => "  delivered during the run",
                    Some(Timing::AfterRun) => "  delivered after the run",
                    Some(Timing::Interrupt) => "  interrupted the run",
                    None => "  delivered",
                }),
                None => Line::default(),
            };
            out.gap();
            let author = match post.author {
                Author::User => bold("You"),
                Author::Drover => dim("Drover"),
                Author::Agent => accent(post.agent.as_deref().unwrap_or_default()),
            };
            let claim = if post.kind == Some(PostKind::Claim) { "  claims done" } else { "" };
            let archived = if post.archived { "  archived" } else { "" };
            out.line(author + dim(format!("  {}{claim}{archived}", format::clock(post.at))) + delivery);
            out.block("  ", &post.text);
            list_attachments(out, &post.attachments);
        }
    })
}

fn list_attachments(out: &Out, files: &[Attachment]) {
    files.iter().for_each(|file| out.line(dim(format!("  attached: {}", file.path))));
}

pub fn events(app: &App, task: TaskId, follow: bool) -> Result<Exit> {
    app.read(GetTask { task })?;
    let mut list = app.json.then(|| JsonList::new(&app.out));
    let mut after = None;
    let mut print_new = || {
        let is_last = !follow || !app.read(GetTask { task })?.task.activity.state.is_active();
        for event in app.read(GetHistory { task, after })? {
            match &mut list {
                Some(list) => list.push(&event),
                None => app.out.line(event_line(&event)),
            }
            after = Some(event.id);
        }
        Ok((is_last || app.out.is_closed()).then_some(Exit::Done))
    };
    match print_new()? {
        Some(exit) => Ok(exit),
        None => Follower::new(app, None).until(|change| *change == Change::Task { task }, print_new),
    }
}

fn event_line(event: &HistoryEvent) -> Line {
    const LABEL_COLUMNS: usize = 15;
    let label = match (event.state, event.kind) {
        (Some(state), _) => format::activity_state(state),
        (_, HistoryKind::Attempt | HistoryKind::StepError) => bad(format!("✗ {}", format::words(event.kind))),
        (_, kind) => dim(format!("· {kind}")),
    };
    let at = event.at.utc().with_timezone(&chrono::Local).format("%Y-%m-%d %H:%M:%S  ");
    let padding = " ".repeat(LABEL_COLUMNS.saturating_sub(label.width()) + 1);
    dim(at.to_string()) + label + padding + &event.message
}
