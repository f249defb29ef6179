//! Gathers what a run's brief and its tools depend on, and decides whether its session must be told the brief again.

use drover_model::{RunRow, TaskRow};
use drover_protocol::TaskKind;
use drover_rules::{
    brief::{self, RunKind, Setup},
    prompt::Briefing,
};
use drover_store::{AgentRow, FolderRow, RuntimeRow};

use crate::{Result, context::Context};

/// Gathers the set-up of a run that has started.
pub fn setup(cx: &Context, run: &RunRow) -> Result<Setup> {
    let task: TaskRow = cx.db.get(run.task)?;
    let agent: AgentRow = cx.db.get(run.agent)?;
    let settings = cx.settings(&task)?;
    let folder: FolderRow = cx.db.get(run.require_start()?.folder_id)?;
    let seats =
        task.assignee.team().map(|team| cx.view().seats(&cx.db.get(team)?)).transpose()?.unwrap_or_default();
    let kind = match run.kind {
        drover_model::RunKind::Audit => RunKind::Audit,
        drover_model::RunKind::Ask if task.planning => RunKind::Plan,
        drover_model::RunKind::Ask => RunKind::Ask,
        drover_model::RunKind::Work if settings.is_loop() => RunKind::Loop,
        drover_model::RunKind::Work if task.kind == TaskKind::Chat => RunKind::Chat,
        drover_model::RunKind::Work => RunKind::SinglePass,
    };
    Ok(Setup {
        kind,
        cli: cx.db.get::<RuntimeRow>(run.runtime)?.kind,
        instructions: cx.db.instructions(agent.id)?,
        agent: agent.name,
        gate_mode: settings.gate_mode(),
        sandboxed: settings.is_sandboxed(),
        folder: folder.kind,
        in_repository: folder.in_repository,
        automated: task.automation.is_some(),
        team: seats.into_iter().map(|(member, role)| (member.name, role)).collect(),
        check: settings.check_command().map(str::to_owned),
        audited: settings.is_audited(),
    })
}

/// Decides what a resumed session, whose last answered run is `earlier`, is told of its brief. Every CLI keeps the
/// brief that a session began with, whatever a later launch gives it, so a new one has to go in the message.
pub fn briefing(cx: &Context, setup: &Setup, earlier: &RunRow) -> Result<Option<Briefing>> {
    let text = setup.brief();
    let hash = brief::hash(&text);
    // A run that got no answer may still have left its message in the session.
    let is_known = earlier.told_brief == Some(hash) && !cx.db.sent_other_brief_since(earlier, hash)?;
    Ok(if is_known { setup.reminder().map(Briefing::Reminder) } else { Some(Briefing::Replacement(text)) })
}
