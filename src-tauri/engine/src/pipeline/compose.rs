//! Gathers what a run's agent is told.

use drover_model::{RunRow, TaskRow};
use drover_protocol::{
    Attachment, Author, Delivery, Entry, EvidenceKind, FailureReason, TaskKind, Timing, Trigger,
    session::SlashCommand,
};
use drover_rules::{
    brief::RunKind,
    prompt::{self, Cue, HandOff, Message, Occasion, Proof, Statement, Turn},
    slash,
};
use drover_store::{AgentRow, AttachedTo, PostRow};

use super::brief;
use crate::{Result, context::Context};

/// How far back in a transcript to look for its agent's last words.
const LAST_EVENTS: u32 = 50;

/// A turn's message, in the forms that a launch has it in.
pub struct Composed {
    pub prompt: String,
    pub slash_command: Option<SlashCommand>,
    /// The files that it names for the first time.
    pub attachments: Vec<Attachment>,
}

/// Writes a turn's message, and gives the run the waiting messages. `earlier` is the last run of the session that it
/// resumes, and `diff` is for an audit.
pub fn message(
    cx: &Context,
    task: &TaskRow,
    run: &RunRow,
    earlier: Option<&RunRow>,
    diff: Option<String>,
) -> Result<Composed> {
    let setup = brief::setup(cx, run)?;
    let is_loop = setup.kind == RunKind::Loop;
    let posts = take_messages(cx, run, earlier)?;
    let cue = cue(cx, task, run)?;
    let message = |post: &PostRow| {
        Ok(Message {
            text: post.text.clone(),
            attachments: cx.db.attachments(AttachedTo::Post(task.id, post.id))?,
        })
    };
    let messages = posts.iter().map(message).collect::<Result<Vec<_>>>()?;
    let before = cx.db.last_worked_run(task.id)?;

    let occasion = match earlier {
        None => Some(Occasion::NewSession),
        Some(earlier) if earlier.told_revision != task.revision => Some(Occasion::Edited),
        Some(_) => is_loop.then_some(Occasion::Repeated),
    };
    let body = body_to_state(cx, task)?;
    let files = cx.db.attachments(AttachedTo::Task(task.id))?;
    // A new session that is there for a follow-up or a mention gets the task only as background.
    let is_background = before.is_some() && (!messages.is_empty() || cue == Cue::Mentioned);
    let statement = body.as_deref().zip(occasion).map(|(body, occasion)| Statement {
        // An issue's title is other people's words, which the body quotes.
        title: if task.issue.is_some() { "" } else { &task.title },
        body,
        attachments: &files,
        occasion,
        // A sub-task's words are an agent's.
        may_be_command: task.issue.is_none()
            && (task.parent.is_none() || task.is_item())
            && (occasion == Occasion::Edited || occasion == Occasion::NewSession && !is_background),
    });

    let missed = earlier.is_none() || before.as_ref().is_some_and(|before| before.agent != run.agent);
    let own_last = cx.db.last_answered_run(task.id, run.agent)?.filter(|_| !run.is_audit());
    let check = passed_check(cx, task, before.as_ref())?;
    let hand_off = hand_off(cx, run, before)?;
    let lists_changes = hand_off.is_some() || run.is_audit() && diff.is_none();
    let since = earlier.map(|earlier| earlier.id).unwrap_or_default();
    let irreversible = cx.db.irreversible_actions(task.id, since, prompt::RECAP_POSTS)?.into_iter();
    let irreversible: Vec<_> =
        irreversible.filter_map(|gate| Some((gate.action.summary(), gate.execution?))).collect();
    let turn = Turn {
        task: task.id,
        cli: setup.cli,
        resumed: earlier.is_some(),
        briefing: earlier.map(|earlier| brief::briefing(cx, &setup, earlier)).transpose()?.flatten(),
        statement,
        recap: &recap(cx, task, run, earlier, &posts)?,
        // With the items that are done, as the agent has to send the whole list back.
        plan: &if missed || is_loop { cx.db.plan(task.id)? } else { Vec::new() },
        changed: &if lists_changes { cx.db.changed_paths(task.id)? } else { Vec::new() },
        hand_off,
        cut_short: own_last.as_ref().and_then(fell_short),
        irreversible: &irreversible,
        restored: earlier.is_some() && cx.db.restored_since(task.id, since)?,
        messages: &messages,
        proof: run.is_audit().then_some(Proof { check, diff, warnings: task.warnings.clone() }),
        cue,
    };
    let of_task =
        statement.filter(|it| it.occasion != Occasion::Repeated).into_iter().flat_map(|it| it.attachments);
    let attachments =
        of_task.chain(messages.iter().flat_map(|message| &message.attachments)).cloned().collect();
    Ok(Composed { prompt: prompt::message(&turn), slash_command: slash::in_turn(&turn), attachments })
}

fn take_messages(cx: &Context, run: &RunRow, earlier: Option<&RunRow>) -> Result<Vec<PostRow>> {
    // A resumed session already holds what it was asked. Only a rerun is asked again, as the user expects.
    let asked_again = earlier.is_none() || run.repeats_request;
    let mut messages = if asked_again { cx.db.inherited_messages(run)? } else { Vec::new() };
    if !run.is_audit() {
        messages.extend(cx.db.claim_messages(run)?);
    }
    Ok(messages)
}

/// Returns the command of the check that passed after `worked`, in that run or a later one, if one did.
fn passed_check(cx: &Context, task: &TaskRow, worked: Option<&RunRow>) -> Result<Option<String>> {
    let last = cx.db.last_evidence_of_kind(task.id, EvidenceKind::Check)?;
    let counts = last.filter(|check| check.passed && worked.is_some_and(|run| run.id <= check.run));
    Ok(counts.map(|check| check.source))
}

/// Returns the task's body. It is `None` for a chat and for a task that was one, whose title is only the start of its first message.
fn body_to_state(cx: &Context, task: &TaskRow) -> Result<Option<String>> {
    let body = cx.db.body(task.id)?;
    let is_echo = task.kind == TaskKind::Chat || body.is_empty() && cx.view().title_echoes_thread(task)?;
    Ok((!is_echo).then_some(body))
}

fn fell_short(run: &RunRow) -> Option<FailureReason> {
    run.ending()?.reason()
}

fn recap(
    cx: &Context,
    task: &TaskRow,
    run: &RunRow,
    earlier: Option<&RunRow>,
    carried: &[PostRow],
) -> Result<Vec<(String, String)>> {
    let after = earlier.map_or(task.thread_after, |earlier| earlier.told_post);
    let mut recap = Vec::new();
    for post in cx.db.posts_to_recap(task.id, after, prompt::RECAP_POSTS)? {
        let heard_in_mid_run = post.timing == Some(Timing::Now) && post.recipient == Some(run.agent);
        let known = earlier.is_some() && (post.agent == Some(run.agent) || heard_in_mid_run);
        // It is for another agent's run, or for a later one.
        let still_to_come = matches!(post.delivery, Some(Delivery::Waiting | Delivery::Sending));
        if !known && !still_to_come && carried.iter().all(|message| message.id != post.id) {
            let who = match (post.agent, post.author) {
                (Some(agent), _) => cx.db.get::<AgentRow>(agent)?.name,
                (None, Author::Drover) => "Drover".to_owned(),
                (None, _) => "the user".to_owned(),
            };
            let attachments = cx.db.attachments(AttachedTo::Post(task.id, post.id))?;
            recap.push((who, prompt::with_attachments(post.text, &attachments)));
        }
    }
    Ok(recap)
}

/// Describes the work that a run takes over. `before` is the task's last run in which an agent worked.
fn hand_off(cx: &Context, run: &RunRow, before: Option<RunRow>) -> Result<Option<HandOff>> {
    let taken = |before: &RunRow| {
        before.agent != run.agent && (run.stands_in_for.is_some() || fell_short(before).is_some())
    };
    let Some(before) = before.filter(|before| !run.is_audit() && taken(before)) else { return Ok(None) };
    let events = cx.db.events(before.id, (0, u32::MAX), true, LAST_EVENTS, 2 * prompt::RECAP_POST_BYTES)?;
    let mut last_words = String::new();
    for event in events {
        if let Entry::Text { text, continues } = event.entry {
            last_words = if continues { last_words + &text } else { text };
        }
    }
    // A run that completed has its last words on the thread.
    let cut_short = fell_short(&before);
    let last_words = Some(last_words).filter(|words| cut_short.is_some() && !words.trim().is_empty());
    Ok(Some(HandOff { from: cx.db.get::<AgentRow>(before.agent)?.name, cut_short, last_words }))
}

fn cue(cx: &Context, task: &TaskRow, run: &RunRow) -> Result<Cue> {
    let last = cx.db.last_evidence(task.id)?;
    // A retry or a rerun is for what the run that it repeats was for.
    let mut first = run.clone();
    while let Some(earlier) =
        first.follows.filter(|_| matches!(first.trigger, Trigger::Retry | Trigger::Rerun))
    {
        first = cx.db.get(earlier)?;
    }
    let trigger = if matches!(first.trigger, Trigger::Mention | Trigger::Wakeup | Trigger::PullRequest) {
        first.trigger
    } else {
        run.trigger
    };
    Ok(match (trigger, &task.tally.streaks.declined) {
        _ if run.is_audit() => Cue::Audit,
        (Trigger::Mention, _) => Cue::Mentioned,
        (Trigger::PullRequest, _) => Cue::PullRequest,
        (Trigger::Wakeup, _) => Cue::Woken,
        (Trigger::Loop, Some(declined)) => Cue::LookAgain(declined.why.clone()),
        (Trigger::Loop, _) if task.tally.streaks.hand_backs > 0 => Cue::Reopened,
        (Trigger::Loop, _) if last.is_some_and(|last| !last.passed && Some(last.run) == task.last_run) => {
            Cue::Reopened
        }
        _ if cx.settings(task)?.is_loop() => Cue::Iteration(task.tally.iterations),
        _ => Cue::CarryOn,
    })
}
