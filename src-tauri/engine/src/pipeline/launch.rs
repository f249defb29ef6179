//! Launches a run's CLI, in its session and with its prompt.

use drover_model::{Clocks, RunKind, RunRow, Stage, TaskRow};
use drover_protocol::{Change, Entry, HistoryKind, session::Launch, tool::ToolSpec};
use drover_rules::tools;
use drover_store::{AgentRow, ProjectRow, RuntimeRow};

use super::{
    brief,
    compose::{self, Composed},
};
use crate::{
    Result,
    context::Context,
    io::Effect,
    records::{folders, phase, sandbox, variables},
};

/// Launches the CLI of a run whose folder is ready. Its clocks start again, as that was not its work.
/// `diff` is for an audit, which always has a new session.
pub fn begin(cx: &mut Context, mut run: RunRow, diff: Option<String>) -> Result<()> {
    cx.touch(run.task);
    phase::update_active(cx, &mut run, |active| {
        active.stage = Stage::Working;
        active.clocks = Clocks::starting_at(cx.awake);
    })?;
    if let Some(project) = cx.db.get::<TaskRow>(run.task)?.project {
        folders::refresh_project(cx, cx.db.get(project)?)?;
    }
    match session(cx, &run)? {
        Session::Resumed(earlier) => launch(cx, run, Some(*earlier), None),
        Session::New => launch(cx, run, None, diff),
        Session::Replaced { why } => afresh(cx, run, why),
    }
}

/// Lets the CLI's sandbox be set up while its folder is checkpointed.
pub fn early(cx: &mut Context, run: &RunRow) -> Result<()> {
    let earlier = if let Session::Resumed(earlier) = session(cx, run)? { Some(*earlier) } else { None };
    let launch = describe(cx, &cx.db.get(run.task)?, run, earlier.as_ref())?;
    // The sandbox has to show the agent's skills, which are fetched at the launch.
    if launch.sandbox.is_some() && launch.skills.is_empty() {
        cx.effects.push(Effect::StartEarly(Box::new(launch)));
    }
    Ok(())
}

/// Returns what the run's CLI is told when it asks for Drover's tools.
pub fn tools(cx: &Context, run: &RunRow) -> Result<Vec<ToolSpec>> {
    Ok(tools::offered(&brief::setup(cx, run)?))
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
    Ok(match cx.db.session_run(run.task, run.agent)?.filter(|_| !run.is_audit()) {
        None => Session::New,
        Some(_) if run.fresh => Session::Replaced { why: "as you asked" },
        Some(earlier) if earlier.runtime != run.runtime => {
            Session::Replaced { why: "as the agent has another runtime now" }
        }
        Some(earlier) => Session::Resumed(Box::new(earlier)),
    })
}

/// Tells the task's history why the run has a new session. `why` completes "Starting a new session, …".
pub fn log_new_session(cx: &mut Context, run: &RunRow, why: &str) -> Result<()> {
    let message = format!("Starting a new session, {why}.");
    cx.log(run.task, HistoryKind::Session, Some((&run.uuid, None)), message)
}

/// Gives up the stored session, logs `why`, and launches in a new one.
pub fn afresh(cx: &mut Context, mut run: RunRow, why: &str) -> Result<()> {
    cx.db.drop_session(run.task, run.agent)?;
    log_new_session(cx, &run, why)?;
    phase::update_active(cx, &mut run, |active| active.is_up = false)?;
    launch(cx, RunRow { session: None, ..run }, None, None)
}

/// Composes the prompt and launches the CLI. `earlier` is the last run of the session to resume.
fn launch(cx: &mut Context, mut run: RunRow, earlier: Option<RunRow>, diff: Option<String>) -> Result<()> {
    let task: TaskRow = cx.db.get(run.task)?;
    let described = describe(cx, &task, &run, earlier.as_ref())?;
    let Composed { prompt, slash_command, attachments } =
        compose::message(cx, &task, &run, earlier.as_ref(), diff)?;
    run.told_brief = Some(drover_rules::brief::hash(&described.brief));
    run.signals.edits.get_or_insert_default();
    run.resumed = earlier.is_some();
    run.sandboxed = described.sandbox.is_some();
    run.told_revision = task.revision;
    run.told_post = cx.db.last_post_id(task.id)?;
    cx.db.append(&mut run, cx.now, &Entry::Prompt { text: prompt.clone() })?;
    cx.db.save(&run)?;
    cx.changes.insert(Change::Transcript { run: run.uuid });
    cx.effects.push(Effect::Launch(Box::new(Launch { prompt, slash_command, attachments, ..described })));
    Ok(())
}

/// Describes all of a launch but its message.
fn describe(cx: &Context, task: &TaskRow, run: &RunRow, earlier: Option<&RunRow>) -> Result<Launch> {
    let agent: AgentRow = cx.db.get(run.agent)?;
    let runtime: RuntimeRow = cx.db.get(run.runtime)?;
    let project: Option<ProjectRow> = task.project.map(|project| cx.db.get(project)).transpose()?;
    let settings = cx.settings(task)?;
    Ok(Launch {
        project: project.map(|project| project.path.into()),
        slash_command: None,
        paid_overage: settings.allows_credits(),
        waived_guards: settings.waived_guards(),
        sandbox: sandbox::containment(cx, task, Some(run.id))?,
        run: run.uuid.clone(),
        model: cx.view().model_for(task, &agent)?,
        effort: cx.view().effort_for(task, &agent)?,
        brief: brief::setup(cx, run)?.brief(),
        kind: runtime.kind,
        known: runtime.known(),
        program: runtime.path.unwrap_or(runtime.program).into(),
        args: [runtime.args.0, agent.args.0].concat(),
        terminal_env: variables::of_task(cx, task.id)?,
        env: agent.env.0,
        folder: run.require_start()?.folder.clone(),
        skills: cx.db.skills_of(agent.id)?.into_iter().map(|skill| (skill.name, skill.source.0)).collect(),
        prompt: String::new(),
        attachments: Vec::new(),
        read_only: run.kind != RunKind::Work,
        resume: earlier.and_then(|earlier| earlier.session.clone()),
        trust_repo_config: settings.trusts_repo() == Some(true),
    })
}
