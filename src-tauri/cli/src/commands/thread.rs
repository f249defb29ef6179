//! A task's posts and its event history.

use drover_protocol::{
    Author, Change, Delivery, GetHistory, GetTask, GetThread, HistoryEvent, HistoryKind, NewThread, PostKind,
    SendMessage, TaskId,
};

use crate::{
    Result,
    app::{App, Exit},
    follow::Follower,
    input::text,
    output::{JsonList, Line, accent, bad, bold, dim, looks, warn},
};

pub fn send(app: &App, task: TaskId, message: String) -> Result<Exit> {
    let post = app.change(SendMessage { task, text: text::or_stdin(message)? })?;
    let task = app.read(GetTask { task })?.task;
    app.show(&post, |out| {
        out.line(looks::done(format!("Sent to {}.", task.id)));
        looks::standing(out, &task);
    })
}

pub fn renew(app: &App, task: TaskId) -> Result<Exit> {
    let task = app.change(NewThread { task })?;
    app.show(&task, |out| {
        out.line(looks::done(format!("{} has a new thread. The old posts are archived.", task.id)));
        looks::standing(out, &task);
    })
}

pub fn posts(app: &App, task: TaskId) -> Result<Exit> {
    let (detail, posts) = (app.read(GetTask { task })?, app.read(GetThread { task })?);
    app.show(&posts, |out| {
        out.line(looks::heading(&detail.task));
        out.block("  ", &detail.body);
        for post in &posts {
            let delivery = match post.delivery {
                Some(Delivery::Waiting) => warn("  waits for the next run"),
                Some(Delivery::Sending) => warn("  sending"),
                Some(Delivery::Delivered) => dim("  delivered"),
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
            out.line(author + dim(format!("  {}{claim}{archived}", looks::clock(post.at))) + delivery);
            out.block("  ", &post.text);
        }
    })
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
        (Some(state), _) => looks::activity_state(state),
        (_, HistoryKind::Attempt | HistoryKind::StepError) => bad(format!("✗ {}", looks::words(event.kind))),
        (_, kind) => dim(format!("· {kind}")),
    };
    let at = event.at.utc().with_timezone(&chrono::Local).format("%Y-%m-%d %H:%M:%S  ");
    let padding = " ".repeat(LABEL_COLUMNS.saturating_sub(label.width()) + 1);
    dim(at.to_string()) + label + padding + &event.message
}
