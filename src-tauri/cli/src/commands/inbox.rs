//! Needs you, and the answers to agents' questions.

use drover_protocol::{
    AnswerNotice, DismissNotice, GetInbox, GetNews, GetTask, InboxItem, InboxKind, MarkSeen, News, Notice,
    Problem, ProblemCode, TaskId, display,
};

use crate::{
    Result,
    app::{App, Exit},
    input::text,
    output::{Line, Out, accent, bad, bold, dim, format, gate, good, warn},
};

/// More would push what is urgent off the screen.
const REVIEWS_SHOWN: usize = 5;

/// A bare number is always the question's, never the task's.
#[derive(Clone, Copy)]
pub enum Which {
    Notice(i64),
    Of(TaskId),
}

pub fn which(typed: &str) -> std::result::Result<Which, &'static str> {
    let number = typed.trim().trim_start_matches('#').parse().map(Which::Notice);
    let advice = "Give the question's number from `drover inbox`, or its task as T-12.";
    number.or_else(|_| typed.parse().map(Which::Of)).map_err(|_| advice)
}

fn find(app: &App, which: Which) -> Result<Notice> {
    let mut notices: Vec<_> = app.read(GetInbox {})?.into_iter().filter_map(|item| item.notice).collect();
    notices.retain(|notice| match which {
        Which::Notice(id) => notice.id == id,
        Which::Of(task) => notice.task == task,
    });
    let named = match which {
        Which::Notice(id) => id.to_string(),
        Which::Of(task) => format!("in {task}"),
    };
    if notices.len() > 1 {
        let message = format!("There are {} unanswered questions {named}.", notices.len());
        return Err(Problem::new(
            ProblemCode::Ambiguous,
            message,
            "Give the number of one, from `drover inbox`.",
        ));
    }
    notices.pop().ok_or_else(|| {
        let advice = "`drover inbox` lists those that need an answer, and `drover send` says anything else.";
        Problem::new(ProblemCode::NotFound, format!("There is no unanswered question {named}."), advice)
    })
}

pub fn answer(app: &App, which: Which, answer: String) -> Result<Exit> {
    let notice = find(app, which)?;
    let post = app.change(AnswerNotice { notice: notice.id, text: text::or_stdin(answer)? })?;
    let task = app.read(GetTask { task: notice.task })?.task;
    app.show(&post, |out| {
        out.line(format::done(format!("Answered “{}”", display::excerpt(&notice.text, 100))));
        format::standing(out, &task);
    })
}

pub fn dismiss(app: &App, which: Which) -> Result<Exit> {
    let notice = app.change(DismissNotice { notice: find(app, which)?.id })?;
    let message = format!("Dismissed “{}”. The agent is not told.", display::excerpt(&notice.text, 100));
    app.show(&notice, |out| out.line(format::done(message)))
}

pub fn list(app: &App) -> Result<Exit> {
    let items = app.read(GetInbox {})?;
    let reviews = items.iter().filter(|item| item.kind == InboxKind::Review).count();
    let hidden = reviews.saturating_sub(REVIEWS_SHOWN);
    let news = app.read(GetNews {})?;
    // A look must not start the engine, and a script's is not the user's.
    if !app.json && app.client.engine_pid()?.is_some() {
        let _ = app.client.ask(MarkSeen {});
    }
    app.show(&items, |out| {
        print_news(out, &news);
        if items.is_empty() {
            out.line("Nothing needs you.");
        }
        for (index, item) in items[..items.len() - hidden].iter().enumerate() {
            if index > 0 {
                out.gap();
            }
            print(out, item);
        }
        if hidden > 0 {
            out.gap();
            let more = display::count(hidden, "older task");
            out.line(dim(format!("And {more} to review: drover task list --status in_review")));
        }
    })
}

/// Prints nothing if nothing has happened.
fn print_news(out: &Out, news: &News) {
    if news.batches.is_empty() && news.completed + news.failed == 0 {
        return;
    }
    let since = news
        .since
        .map_or("In the last day".to_owned(), |at| format!("Since you last looked, {}", format::ago(at)));
    let (completed, spent) = (display::count(news.completed as usize, "task"), display::spend(news.spend));
    out.line(dim(format!("{since}: {completed} completed, {} failed, {spent} spent.", news.failed)));
    for batch in &news.batches {
        out.line(dim(format!("  {}  {}: {}", batch.id, batch.title, batch.activity.message)));
    }
    out.gap();
}

/// The questions that the task's activity does not tell of, as its work goes on without the answers.
pub fn notices_of(app: &App, task: TaskId) -> Result<Vec<InboxItem>> {
    let mut items = app.read(GetInbox {})?;
    items.retain(|item| item.kind == InboxKind::Notice && item.task.as_ref().is_some_and(|of| of.id == task));
    Ok(items)
}

pub fn mention(out: &Out, items: &[InboxItem]) {
    for item in items {
        out.gap();
        print(out, item);
    }
}

fn print(out: &Out, item: &InboxItem) {
    let kind = match item.kind {
        InboxKind::Review => good("✓ review"),
        InboxKind::Error => bad("✗ error"),
        InboxKind::Notice => accent("? notice"),
        kind => warn(format!("! {}", format::words(kind))),
    };
    let subject = match (&item.task, &item.project) {
        (Some(task), _) => bold(task.id.to_string()) + "  " + Line::from(&task.title).cut(48),
        (_, Some(project)) => bold(&project.name),
        _ => item.automation.as_ref().map_or_else(Line::default, |automation| bold(&automation.name)),
    };
    out.line(kind + "  " + subject + dim(format!("  {}", format::ago(item.since))));
    match &item.notice {
        Some(notice) => out.block("  ", &format!("{}: {}", notice.agent, notice.text)),
        None => out.line(format!("  {}", item.message)),
    }
    let advice = match item.kind {
        InboxKind::Cap
        | InboxKind::Batch
        | InboxKind::Landing
        | InboxKind::PullRequest
        | InboxKind::Sandbox
        | InboxKind::LowDisk
        | InboxKind::WakeupExpired
        | InboxKind::Error
        | InboxKind::RuntimeOffline
        | InboxKind::Stalled => item.task.as_ref().and_then(|task| task.activity.advice.as_ref()),
        _ => item.gate.as_ref().map(|gate| &gate.why),
    };
    if let Some(advice) = advice {
        out.line(format!("  {advice}"));
    }
    if let Some(next) = next_step(item) {
        out.line(dim(format!("  Next: {next}")));
    }
}

fn next_step(item: &InboxItem) -> Option<String> {
    match item {
        InboxItem { gate: Some(gate), .. } => Some(gate::next_step(gate)),
        InboxItem { notice: Some(notice), kind: InboxKind::Notice, .. } => {
            Some(format!("drover answer {0} TEXT, or drover dismiss {0}", notice.id))
        }
        InboxItem { notice: Some(notice), .. } => Some(format!("drover answer {} TEXT", notice.id)),
        InboxItem { automation: Some(automation), .. } => automation.paused.map(|_| {
            format!(
                "drover automation history {0}, then drover automation resume {0}",
                format::word(&automation.name)
            )
        }),
        InboxItem { kind: InboxKind::NotifyCommand, .. } => Some("drover doctor --notify".to_owned()),
        InboxItem { project: Some(project), .. } => Some(super::project::trust_step(project)),
        InboxItem { task: Some(task), kind: InboxKind::Stalled, .. } => {
            Some(format!("drover logs {0}, or drover stop {0}", task.id))
        }
        InboxItem { task, .. } => task.as_ref().and_then(format::next_step),
    }
}
