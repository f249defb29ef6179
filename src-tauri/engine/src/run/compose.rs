//! Gathers what a run's agent is told.

use drover_protocol::{
    Attachment, Author, Delivery, Entry, FailureReason, SettingKey, TaskKind, Timing, Trigger,
};
use drover_rules::{
    brief::{self, Part},
    prompt::{self, Cue, HandOff, Statement, Turn},
};
use drover_store::{AgentRow, AttachedTo, PostRow, RunRow, TaskRow};

use crate::{Result, context::Context};

/// How far back in a transcript to look for its agent's last words.
const LAST_EVENTS: u32 = 50;

pub fn brief(cx: &Context, task: &TaskRow, run: &RunRow, agent: &AgentRow) -> Result<String> {
    if run.audit {
        return Ok(brief::for_auditor(&agent.name));
    }
    let seats = task.team.map(|team| cx.view().seats(&cx.db.get(team)?)).transpose()?.unwrap_or_default();
    let team: Vec<_> = seats.into_iter().map(|(member, role)| (member.name, role)).collect();
    let settings = cx.settings(task)?;
    let (check, audited) =
        (settings.text(SettingKey::CheckCommand), settings.text(SettingKey::AuditByAgent).is_some());
    let part = match task.kind {
        _ if settings.is_loop() => Part::Loop { team: &team, check, audited },
        _ if run.read_only => Part::Ask,
        TaskKind::Chat => Part::Chat,
        _ => Part::SinglePass,
    };
    Ok(brief::for_worker(&agent.name, &cx.db.instructions(agent.id)?, part))
}

/// With the files that it names. Also gives the run its messages. `earlier` is the last run of the session that it resumes.
pub fn message(
    cx: &Context,
    task: &TaskRow,
    run: &RunRow,
    earlier: Option<&RunRow>,
) -> Result<(String, Vec<Attachment>)> {
    // A retry's session already holds what it was asked. A rerun is asked again, as the user expects.
    let asked_again = earlier.is_none() || run.trigger == Trigger::Rerun;
    let mut messages = if asked_again { cx.db.inherited_messages(run)? } else { Vec::new() };
    if !run.audit {
        messages.extend(cx.db.claim_messages(run)?);
    }
    let told = earlier.is_some_and(|earlier| earlier.told_revision == task.revision);
    let mut attachments = Vec::new();
    let mut attach = |text: String, owner: AttachedTo| -> Result<String> {
        let files = cx.db.attachments(owner)?;
        let text = prompt::with_attachments(text, &files);
        attachments.extend(files);
        Ok(text)
    };
    let body = if told { None } else { body_to_state(cx, task)? };
    let body = body.map(|body| attach(body, AttachedTo::Task(task.id))).transpose()?;
    let texts = messages.iter().map(|post| attach(post.text.clone(), AttachedTo::Post(task.id, post.id)));
    let texts = texts.collect::<Result<Vec<_>>>()?;
    let before = cx.db.last_worked_run(task.id)?;
    let missed = earlier.is_none() || before.as_ref().is_some_and(|before| before.agent != run.agent);
    let own_last = cx.db.last_answered_run(task.id, run.agent)?.filter(|_| !run.audit);
    let hand_off = hand_off(cx, run, before)?;
    let since = earlier.map_or(0, |earlier| earlier.id);
    let irreversible = cx.db.irreversible_actions(task.id, since, prompt::RECAP_POSTS)?.into_iter();
    let irreversible: Vec<_> =
        irreversible.filter_map(|gate| Some((gate.action.summary(), gate.execution?))).collect();
    let text = prompt::message(&Turn {
        task: task.id,
        resumed: earlier.is_some(),
        statement: body.as_deref().map(|body| Statement { title: &task.title, body }),
        recap: &recap(cx, task, run, earlier, &messages)?,
        plan: &if missed { cx.db.plan(task.id)? } else { Vec::new() },
        changed: &if hand_off.is_some() || run.audit { cx.db.changed_paths(task.id)? } else { Vec::new() },
        hand_off,
        cut_short: own_last.as_ref().and_then(fell_short),
        irreversible: &irreversible,
        restored: earlier.is_some() && cx.db.restored_since(task.id, since)?,
        messages: &texts,
        cue: cue(cx, task, run)?,
    });
    Ok((text, attachments))
}

/// `None` for a chat, and for a task that was one: its title is only the start of its first message.
fn body_to_state(cx: &Context, task: &TaskRow) -> Result<Option<String>> {
    let (body, title) = (cx.db.body(task.id)?, task.title.trim_end_matches('…'));
    let is_echo = task.kind == TaskKind::Chat
        || body.is_empty()
            && cx.db.posts(task.id)?.first().is_some_and(|first| first.text.starts_with(title));
    Ok((!is_echo).then_some(body))
}

fn fell_short(run: &RunRow) -> Option<FailureReason> {
    run.ending.as_ref().map(|ending| ending.reason())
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

/// `before` is the task's last run in which an agent worked.
fn hand_off(cx: &Context, run: &RunRow, before: Option<RunRow>) -> Result<Option<HandOff>> {
    let taken = |before: &RunRow| {
        before.agent != run.agent && (run.stands_in_for.is_some() || before.ending.is_some())
    };
    let Some(before) = before.filter(|before| !run.audit && taken(before)) else { return Ok(None) };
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
    let trigger =
        if matches!(first.trigger, Trigger::Mention | Trigger::Wakeup) { first.trigger } else { run.trigger };
    Ok(match (trigger, &task.tally.streaks.declined) {
        _ if run.audit => Cue::Audit,
        (Trigger::Mention, _) => Cue::Mentioned,
        (Trigger::Wakeup, _) => Cue::Woken,
        (Trigger::Loop, Some(declined)) => Cue::LookAgain(declined.why.clone()),
        (Trigger::Loop, _) if last.is_some_and(|last| !last.passed && Some(last.run) == task.last_run) => {
            Cue::Reopened
        }
        _ if cx.settings(task)?.is_loop() => Cue::Iteration(task.tally.iterations),
        _ => Cue::CarryOn,
    })
}
