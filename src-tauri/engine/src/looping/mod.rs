//! Loops. Each iteration is a run, and when it completes the next is made, so a loop has no state of its own but
//! the task's tally. A claim of done leads to the check, then to an audit run, and either can reopen the loop.

pub mod check;
pub mod decline;
pub mod verify;

use drover_protocol::{Author, Canceller, HistoryKind, Hold, TaskId, Trigger, tally::Look};
use drover_rules::turn;
use drover_store::{AgentRow, Ending, Json, PostRow, RunRow, RuntimeRow, TaskRow};

use crate::{
    Result,
    context::Context,
    run::{create, end, follow},
    view::mentioned,
    wakeup,
};

/// Counts a run that has completed, and sets up what follows it.
pub fn completed(cx: &mut Context, run: &RunRow) -> Result<()> {
    let is_loop = cx.settings(&cx.db.get::<TaskRow>(run.task)?)?.is_loop();
    if run.audit {
        cx.update_task(run.task, |task| task.tally.streaks.failures = 0)?;
    } else if is_loop {
        count(cx, run)?;
    }
    let task: TaskRow = cx.db.get(run.task)?;
    if !follow::is_wanted(cx, &task)? || !cx.db.unfinished_runs_of(task.id)?.is_empty() {
        return Ok(());
    }
    match &run.said.wait {
        _ if run.audit => verify::audited(cx, run, &task),
        _ if run.said.claimed && is_loop => verify::claimed(cx, run, &task),
        _ if wakeup::is_set(cx, task.id)? => Ok(()),
        Some(why) => decline::by_agent(cx, run, &task, why),
        None if is_loop => next_turn(cx, task.id),
        None => pass_messages_on(cx, &task),
    }
}

/// While another agent worked, the one that they were for was archived or left the team.
fn pass_messages_on(cx: &mut Context, task: &TaskRow) -> Result<()> {
    let last = task.last_run.map(|run| cx.db.get::<RunRow>(run)).transpose()?.and_then(|run| run.ending);
    let left =
        matches!(last.as_deref(), Some(Ending::Cancelled(Canceller::AgentArchived | Canceller::LeftTeam)));
    if !left || !cx.db.has_waiting_messages(task.id)? {
        return Ok(());
    }
    match cx.view().lead(task)? {
        Some(lead) => create::add(cx, create::draft(cx, task.id, &lead, Trigger::Message)).map(drop),
        None => pause_if_team(cx, task),
    }
}

fn count(cx: &mut Context, run: &RunRow) -> Result<()> {
    let mut silent = false;
    let changed = run.files_changed.map(|files| files > 0);
    cx.update_task(run.task, |task| {
        silent = turn::count(&mut task.tally.streaks, run.agent, &run.said, changed)
    })?;
    if !silent {
        return Ok(());
    }
    let (agent, runtime): (AgentRow, RuntimeRow) = (cx.db.get(run.agent)?, cx.db.get(run.runtime)?);
    let has_args = !agent.args.is_empty() || (runtime.kind.built_in().is_none() && runtime.args.len() > 1);
    let cause = turn::cause_of_silence(&run.said, has_args);
    let message = format!("{} used no Drover tool and changed no file. Likely cause: {cause}.", agent.name);
    cx.log(run.task, HistoryKind::Turn, Some((&run.uuid, None)), message)
}

/// Whoever the last post mentioned, else the leader.
pub fn turn_holder(cx: &Context, task: &TaskRow) -> Result<Option<AgentRow>> {
    let members = cx.view().members(task)?;
    let mut posts = Vec::from_iter(cx.db.last_word(task.id, task.thread_after)?);
    // An agent may hand over in a post, and then end with a last message that names nobody.
    if let Some(PostRow { author: Author::Agent, kind: None, run: Some(run), .. }) = posts.first() {
        posts.extend(cx.db.posts_of_run(&cx.db.get(*run)?)?.into_iter().rfind(|post| post.kind.is_some()));
    }
    let named = posts.iter().find_map(|post| {
        mentioned(&post.text, &members).into_iter().find(|agent| Some(agent.id) != post.agent)
    });
    Ok(named.or(members.into_iter().next()))
}

/// Queues the next iteration, straight after a run of the same task.
pub fn next_turn(cx: &mut Context, task: TaskId) -> Result<()> {
    let task: TaskRow = cx.db.get(task)?;
    let Some(wanted) = turn_holder(cx, &task)? else { return pause_if_team(cx, &task) };
    let able = cx.view().stand_ins(&task, [wanted.id])?.into_iter().next();
    let agent = able.as_ref().unwrap_or(&wanted);
    let run = RunRow {
        stands_in_for: Some(wanted.id).filter(|wanted| *wanted != agent.id),
        look: Json(Look::Clear { awake: cx.awake }),
        ..create::draft(cx, task.id, agent, Trigger::Loop)
    };
    create::add(cx, run).map(drop)
}

/// For a task that has nobody to run.
pub fn pause_if_team(cx: &mut Context, task: &TaskRow) -> Result<()> {
    if task.team.is_none() {
        return Ok(());
    }
    cx.update_task(task.id, |task| {
        task.hold = task.hold.filter(|hold| *hold == Hold::Paused).or(Some(Hold::NoParticipants))
    })?;
    let waits = cx.view().waits_for_user(task.id)? || wakeup::is_set(cx, task.id)?;
    if waits { Ok(()) } else { end::leave_progress(cx, task.id) }
}
