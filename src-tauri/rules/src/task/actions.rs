//! What the user may do to a task or a run. Clients offer these, and have no rules of their own.

use drover_model::{AgentId, BaseCheck, Ending, Intent, Phase, Progress, Role, RunRow};
use drover_protocol::{FolderKind, RunAction, TaskAction, TaskKind};

use super::{
    FolderFacts, Snapshot, landing, pull_request,
    resume::{self, Resumption},
};

pub fn of_task(snapshot: &Snapshot) -> Vec<TaskAction> {
    TaskAction::ALL.iter().copied().filter(|action| allows(snapshot, *action)).collect()
}

pub fn allows(snapshot: &Snapshot, action: TaskAction) -> bool {
    let task = &snapshot.task;
    let has_agent = snapshot.roster.lead().is_some();
    let has_run = snapshot.unfinished.iter().any(RunRow::is_going) || goes_on_without_a_run(snapshot);
    match action {
        TaskAction::Start | TaskAction::AddWakeup if task.is_batch() => false,
        TaskAction::Check if task.is_batch() => {
            task.is_open() && matches!(snapshot.base, Some(BaseCheck::Red | BaseCheck::Broken(_)))
        }
        TaskAction::Start => !task.archived && has_agent && snapshot.unfinished.is_empty(),
        TaskAction::Resume => !task.archived && !snapshot.in_terminal && would_resume(snapshot),
        TaskAction::Pause => {
            task.intent == Intent::Go && task.alerts.is_empty() && (has_run || !snapshot.wakeups.is_empty())
        }
        TaskAction::Stop => has_work_to_stop(snapshot),
        TaskAction::Check => {
            let settings = &snapshot.settings;
            let has_judge =
                settings.check_command().is_some() || (settings.is_loop() && settings.is_audited());
            let is_complete =
                task.progress == Progress::Complete && snapshot.unfinished.is_empty() && !snapshot.owes_run();
            task.is_open()
                && has_agent
                && has_judge
                && is_complete
                && !settings.is_read_only()
                && !snapshot.in_terminal
        }
        TaskAction::AcceptPlan => snapshot.has_proposal() && has_agent && !snapshot.in_terminal,
        TaskAction::Merge => {
            snapshot.folder.is_some_and(|folder| folder.can_be_merged)
                && snapshot.unfinished.is_empty()
                && !task.planning
                && !snapshot.in_terminal
        }
        TaskAction::Duplicate => task.kind == TaskKind::Task && !task.is_batch(),
        TaskAction::TryAnother => {
            let has_start = |folder: FolderFacts| folder.in_repository || folder.kind == FolderKind::Scratch;
            task.kind == TaskKind::Task
                && task.role == Role::Single
                && !snapshot.settings.is_read_only()
                && snapshot.folder.is_some_and(has_start)
        }
        TaskAction::TakeOver => task.is_open() && !snapshot.in_terminal && snapshot.has_session_to_open,
        TaskAction::NewThread => !task.archived && task.last_run.is_some() && !snapshot.has_active_run(),
        TaskAction::AddWakeup => task.is_open() && has_agent,
        TaskAction::KeepAsTask => matches!(task.kind, TaskKind::Chat | TaskKind::RunOnly),
        TaskAction::Archive => !task.archived,
        TaskAction::Restore => task.archived,
        TaskAction::Delete => !snapshot.in_terminal,
    }
}

fn goes_on_without_a_run(snapshot: &Snapshot) -> bool {
    let is_fixed_by_itself =
        pull_request::is_followed(snapshot) && matches!(snapshot.task.intent, Intent::Go | Intent::Paused);
    snapshot.has_moving_items() || landing::is_under_way(snapshot) || is_fixed_by_itself
}

/// Says whether the task has a run, or waits for something that would lead to one.
fn has_work_to_stop(snapshot: &Snapshot) -> bool {
    let may_go_on = matches!(snapshot.task.intent, Intent::Go | Intent::Paused);
    !snapshot.unfinished.is_empty()
        || !snapshot.wakeups.is_empty()
        || snapshot.waits_for_answer()
        || snapshot.task.alerts.contains(&drover_model::Alert::WakeupExpired)
        || goes_on_without_a_run(snapshot)
        || (may_go_on && snapshot.owes_run())
        || (may_go_on && snapshot.items.as_ref().is_some_and(|items| items.held.is_some()))
}

/// Says whether Resume would change anything. A task that has never run is started instead.
fn would_resume(snapshot: &Snapshot) -> bool {
    match resume::decide(snapshot) {
        Ok(Resumption::Nothing) => resume::is_held(snapshot),
        Ok(Resumption::BringForward(_) | Resumption::Wake) => true,
        Ok(Resumption::Run(_)) => snapshot.task.last_run.is_some() || resume::is_held(snapshot),
        Err(_) => false,
    }
}

/// Says whether `agent` is at work in this run, and so cannot be started on the same task again.
pub fn keeps_busy(run: &RunRow, agent: AgentId) -> bool {
    run.agent == agent && run.is_active() && run.is_going()
}

/// Lists what may be done to a run. `can_run_again` is whether its task and its agent are both in use, that agent is
/// not busy with the task and, for an audit, its claim still stands.
pub fn of_run(run: &RunRow, can_run_again: bool) -> Vec<RunAction> {
    match &run.phase {
        Phase::Pending(_) | Phase::Active(_) => vec![RunAction::Stop],
        Phase::Finished(finished) if finished.ending != Ending::Completed && can_run_again => {
            vec![RunAction::Rerun]
        }
        Phase::Finished(_) => Vec::new(),
    }
}
