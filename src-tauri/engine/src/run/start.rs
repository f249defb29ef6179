//! Starts a claimed run: its folder, its session and its prompt.

use drover_protocol::{Change, Entry, HistoryKind, RunState, TaskStatus, Trigger, session::Launch};
use drover_rules::prompt::{self, Statement, Turn};
use drover_store::{AgentRow, Json, ProjectRow, RunRow, RuntimeRow, Stage, TaskRow};

use crate::{Effect, Result, commands::project, context::Context, folder};

/// `run` is `dispatched` and has its folder, but is not saved yet.
pub fn dispatch(cx: &mut Context, mut run: RunRow) -> Result<()> {
    let task =
        cx.update_task(run.task, |task| (task.status, task.step_errors) = (TaskStatus::InProgress, 0))?;
    (run.started_at, run.heartbeat_at, run.ticket) = (Some(cx.now), Some(cx.now), None);
    (run.started_awake, run.heartbeat_awake, run.useful_awake) = (cx.awake, cx.awake, cx.awake);

    folder::before::prepare(cx, &task, run)
}

/// Launches the CLI of a run whose folder is ready. Its clocks start again, as that was not its work.
pub fn begin(cx: &mut Context, mut run: RunRow) -> Result<()> {
    (run.started_awake, run.heartbeat_awake, run.useful_awake) = (cx.awake, cx.awake, cx.awake);
    run.stage = Json(Stage::Working);
    if let Some(id) = cx.db.get::<TaskRow>(run.task)?.project {
        let project: ProjectRow = cx.db.get(id)?;
        project::note_repo_config(cx, project.clone(), project.path.as_ref())?;
    }
    match cx.db.session_run(run.task, run.agent)? {
        Some(_) if run.fresh => launch_afresh(cx, run, "as you asked"),
        Some(earlier) if earlier.runtime != run.runtime => {
            launch_afresh(cx, run, "as the agent has another runtime now")
        }
        earlier => launch(cx, run, earlier),
    }
}

/// Gives up the stored session. `why` completes "Starting a new session, …".
pub fn launch_afresh(cx: &mut Context, run: RunRow, why: &str) -> Result<()> {
    cx.db.drop_session(run.task, run.agent)?;
    cx.log(
        run.task,
        HistoryKind::Session,
        Some((&run.uuid, None)),
        format!("Starting a new session, {why}."),
    )?;
    launch(cx, RunRow { state: RunState::Dispatched, session: None, ..run }, None)
}

/// `earlier` is the last run of the session to resume.
fn launch(cx: &mut Context, mut run: RunRow, earlier: Option<RunRow>) -> Result<()> {
    let task: TaskRow = cx.db.get(run.task)?;
    let (agent, runtime): (AgentRow, RuntimeRow) = (cx.db.get(run.agent)?, cx.db.get(run.runtime)?);
    let trust_repo_config = cx.settings(&task)?.trusts_repo() == Some(true);
    let prompt = compose(cx, &task, &run, earlier.as_ref())?;
    (run.resumed, run.told_revision, run.told_post) =
        (earlier.is_some(), task.revision, cx.db.last_post_id(task.id)?);
    cx.db.append(&mut run, cx.now, &Entry::Prompt { text: prompt.clone() })?;
    cx.db.save(&run)?;
    cx.changes.insert(Change::Transcript { run: run.uuid.clone() });
    cx.effects.push(Effect::Launch(Box::new(Launch {
        run: run.uuid,
        kind: runtime.kind,
        program: runtime.path.unwrap_or(runtime.program).into(),
        args: [runtime.args.0, agent.args.0].concat(),
        env: agent.env.0,
        folder: run.folder.unwrap_or_default().into(),
        model: task.model.or(agent.model),
        brief: prompt::brief(&agent.name, &cx.db.instructions(agent.id)?),
        prompt,
        resume: earlier.and_then(|earlier| earlier.session).map(|session| session.0),
        trust_repo_config,
    })));
    Ok(())
}

fn compose(cx: &Context, task: &TaskRow, run: &RunRow, earlier: Option<&RunRow>) -> Result<String> {
    // A retry's session already holds what it was asked. A rerun is asked again, as the user expects.
    let asked_again = earlier.is_none() || run.trigger == Trigger::Rerun;
    let mut messages = if asked_again { cx.db.inherited_messages(run)? } else { Vec::new() };
    messages.extend(cx.db.claim_messages(run)?);

    let mut recap = Vec::new();
    for post in
        cx.db.settled_posts(task.id, earlier.map_or(0, |earlier| earlier.told_post), prompt::RECAP_POSTS)?
    {
        let known = earlier.is_some() && post.agent == Some(run.agent);
        if !known && messages.iter().all(|message| message.id != post.id) {
            recap.push((
                post.agent.map(|agent| cx.db.get::<AgentRow>(agent)).transpose()?.map(|agent| agent.name),
                post.text,
            ));
        }
    }
    let told = earlier.is_some_and(|earlier| earlier.told_revision == task.revision);
    let body = if told { None } else { Some(cx.db.body(task.id)?) };
    let cut_short = cx
        .db
        .last_answered_run(task.id, run.agent)?
        .and_then(|last| last.ending)
        .map(|ending| ending.reason());
    let since = earlier.map_or(0, |earlier| earlier.id);
    let irreversible = cx.db.irreversible_actions(task.id, since, prompt::RECAP_POSTS)?.into_iter();
    let irreversible: Vec<_> =
        irreversible.filter_map(|gate| Some((gate.action.summary(), gate.execution?))).collect();
    Ok(prompt::message(&Turn {
        task: task.id,
        resumed: earlier.is_some(),
        statement: body.as_deref().map(|body| Statement { title: &task.title, body }),
        recap: &recap,
        cut_short,
        irreversible: &irreversible,
        restored: earlier.is_some() && cx.db.restored_since(task.id, since)?,
        messages: &messages.into_iter().map(|post| post.text).collect::<Vec<_>>(),
    }))
}
