//! Gathers what a run's brief and its tools depend on, and decides whether its session must be told the brief again.

use drover_protocol::{SettingKey, TaskKind};
use drover_rules::{
    brief::{self, RunKind, Setup},
    prompt::Briefing,
};
use drover_store::{AgentRow, FolderRow, RunRow, RuntimeRow, TaskRow};

use crate::{Result, context::Context};

/// `run` has started, and so has its folder.
pub fn setup(cx: &Context, run: &RunRow) -> Result<Setup> {
    let (task, agent): (TaskRow, AgentRow) = (cx.db.get(run.task)?, cx.db.get(run.agent)?);
    let (settings, folder) = (cx.settings(&task)?, cx.db.get::<FolderRow>(run.site.unwrap_or_default())?);
    let seats = task.team.map(|team| cx.view().seats(&cx.db.get(team)?)).transpose()?.unwrap_or_default();
    let kind = match task.kind {
        _ if run.audit => RunKind::Audit,
        _ if run.read_only => RunKind::Ask,
        _ if settings.is_loop() => RunKind::Loop,
        TaskKind::Chat => RunKind::Chat,
        _ => RunKind::SinglePass,
    };
    Ok(Setup {
        kind,
        cli: cx.db.get::<RuntimeRow>(run.runtime)?.kind,
        instructions: cx.db.instructions(agent.id)?,
        agent: agent.name,
        gate_mode: settings.gate_mode(),
        folder: folder.kind,
        in_repository: folder.in_repository,
        automated: task.automation.is_some(),
        team: seats.into_iter().map(|(member, role)| (member.name, role)).collect(),
        check: settings.text(SettingKey::CheckCommand).map(str::to_owned),
        audited: settings.text(SettingKey::AuditByAgent).is_some(),
    })
}

/// For a resumed session, whose last answered run is `earlier`. Every CLI keeps the brief that a session began with,
/// whatever a later launch gives it, so a new one has to go in the message.
pub fn briefing(cx: &Context, setup: &Setup, earlier: &RunRow) -> Result<Option<Briefing>> {
    let text = setup.brief();
    let hash = brief::hash(&text);
    // A run that got no answer may still have left its message in the session.
    let is_known = earlier.told_brief == Some(hash) && !cx.db.sent_other_brief_since(earlier, hash)?;
    Ok(if is_known { setup.reminder().map(Briefing::Reminder) } else { Some(Briefing::Replacement(text)) })
}
