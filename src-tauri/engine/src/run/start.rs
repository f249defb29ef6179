//! Starts a claimed run: its folder, its session and its prompt.

use drover_protocol::{Change, Entry, HistoryKind, RunState, TaskStatus, session::Launch, tool::ToolSpec};
use drover_rules::{brief, tools};
use drover_store::{AgentRow, Json, ProjectRow, RunRow, RuntimeRow, Stage, TaskRow};

use super::compose::{self, Composed};
use crate::{Effect, Result, caps, commands::project, context::Context, folder};

/// `run` is `dispatched` and has its folder, but is not saved yet.
pub fn dispatch(cx: &mut Context, mut run: RunRow) -> Result<()> {
    let task = cx.update_task(run.task, |task| {
        (task.status, task.step_errors, task.tally.passed) = (TaskStatus::InProgress, 0, false);
        task.tally.iterations += u32::from(caps::is_iteration(&run));
    })?;
    (run.started_at, run.heartbeat_at, run.ticket) = (Some(cx.now), Some(cx.now), None);
    (run.started_awake, run.heartbeat_awake, run.useful_awake) = (cx.awake, cx.awake, cx.awake);

    folder::before::prepare(cx, &task, run)
}

/// Launches the CLI of a run whose folder is ready. Its clocks start again, as that was not its work.
/// `diff` is for an audit, which always has a new session.
pub fn begin(cx: &mut Context, mut run: RunRow, diff: Option<String>) -> Result<()> {
    (run.started_awake, run.heartbeat_awake, run.useful_awake) = (cx.awake, cx.awake, cx.awake);
    run.stage = Json(Stage::Working);
    if let Some(id) = cx.db.get::<TaskRow>(run.task)?.project {
        let project: ProjectRow = cx.db.get(id)?;
        project::look_again(cx, project.clone(), project.path.as_ref())?;
    }
    match session(cx, &run)? {
        Session::Resumed(earlier) => launch(cx, run, Some(*earlier), None),
        Session::New => launch(cx, run, None, diff),
        Session::Replaced { why } => launch_afresh(cx, run, why),
    }
}

/// Lets the CLI load while its folder is checkpointed.
pub fn early(cx: &mut Context, run: &RunRow) -> Result<()> {
    let earlier = if let Session::Resumed(earlier) = session(cx, run)? { Some(*earlier) } else { None };
    let launch = describe(cx, &cx.db.get(run.task)?, run, earlier.as_ref())?;
    // A repository's own hooks run as the CLI loads, and could change files. Skills are fetched first.
    if !launch.trust_repo_config && launch.skills.is_empty() {
        cx.effects.push(Effect::StartEarly(Box::new(launch)));
    }
    Ok(())
}

/// What the run's CLI is told when it asks for Drover's tools.
pub fn tools(cx: &Context, run: &RunRow) -> Result<Vec<ToolSpec>> {
    Ok(tools::offered(&compose::setup(cx, run)?))
}

enum Session {
    New,
    /// With its last run.
    Resumed(Box<RunRow>),
    Replaced {
        why: &'static str,
    },
}

fn session(cx: &Context, run: &RunRow) -> Result<Session> {
    Ok(match cx.db.session_run(run.task, run.agent)?.filter(|_| !run.audit) {
        None => Session::New,
        Some(_) if run.fresh => Session::Replaced { why: "as you asked" },
        Some(earlier) if earlier.runtime != run.runtime => {
            Session::Replaced { why: "as the agent has another runtime now" }
        }
        Some(earlier) => Session::Resumed(Box::new(earlier)),
    })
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
    launch(cx, RunRow { state: RunState::Dispatched, session: None, ..run }, None, None)
}

/// `earlier` is the last run of the session to resume.
fn launch(cx: &mut Context, mut run: RunRow, earlier: Option<RunRow>, diff: Option<String>) -> Result<()> {
    let task: TaskRow = cx.db.get(run.task)?;
    let described = describe(cx, &task, &run, earlier.as_ref())?;
    let Composed { prompt, slash_command, attachments } =
        compose::message(cx, &task, &run, earlier.as_ref(), diff)?;
    run.told_brief = Some(brief::hash(&described.brief));
    (run.resumed, run.told_revision, run.told_post) =
        (earlier.is_some(), task.revision, cx.db.last_post_id(task.id)?);
    cx.db.append(&mut run, cx.now, &Entry::Prompt { text: prompt.clone() })?;
    cx.db.save(&run)?;
    cx.changes.insert(Change::Transcript { run: run.uuid });
    cx.effects.push(Effect::Launch(Box::new(Launch { prompt, slash_command, attachments, ..described })));
    Ok(())
}

/// All of a launch but its message.
fn describe(cx: &Context, task: &TaskRow, run: &RunRow, earlier: Option<&RunRow>) -> Result<Launch> {
    let (agent, runtime): (AgentRow, RuntimeRow) = (cx.db.get(run.agent)?, cx.db.get(run.runtime)?);
    let project: Option<ProjectRow> = task.project.map(|project| cx.db.get(project)).transpose()?;
    let settings = cx.settings(task)?;
    Ok(Launch {
        project: project.map(|project| project.path.into()),
        slash_command: None,
        paid_overage: settings.allows_credits(),
        waived_guards: settings.waived_guards(),
        run: run.uuid.clone(),
        model: cx.view().model_for(task, &agent)?,
        brief: compose::setup(cx, run)?.brief(),
        kind: runtime.kind,
        program: runtime.path.unwrap_or(runtime.program).into(),
        args: [runtime.args.0, agent.args.0].concat(),
        terminal_env: crate::variables::of_task(cx, task.id)?,
        env: agent.env.0,
        folder: run.folder.clone().unwrap_or_default().into(),
        skills: cx.db.skills_of(agent.id)?.into_iter().map(|skill| (skill.name, skill.source.0)).collect(),
        prompt: String::new(),
        attachments: Vec::new(),
        read_only: run.read_only || run.audit,
        resume: earlier.and_then(|earlier| earlier.session.clone()).map(|session| session.0),
        trust_repo_config: settings.trusts_repo() == Some(true),
    })
}
