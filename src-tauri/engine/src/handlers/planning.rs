//! Tasks that begin with a plan.

use drover_model::{Order, Origin, Progress, Role, TaskRow};
use drover_protocol::{AcceptPlan, Change, Problem, TaskId, TaskKind, Trigger};
use drover_rules::{prompt, text};

use crate::{
    Result,
    context::Context,
    find,
    records::{posts, tasks},
};

/// Starts or ends a task's planning, as its `plan_first` says. The setting is read only when the task is added or its own
/// value changes, so turning it on for a project holds up no work that is under way.
pub fn follow_setting(cx: &mut Context, task: &TaskRow) -> Result<()> {
    let settings = cx.settings(task)?;
    let can_plan = task.kind == TaskKind::Task && task.role == Role::Single && !settings.is_read_only();
    let planning = can_plan && settings.plans_first();
    if planning != task.planning {
        cx.update_task(task.id, |task| {
            task.planning = planning;
            // What its last run said was no plan, or is no finished work.
            task.progress = Progress::Incomplete;
        })?;
    }
    Ok(())
}

pub fn accept(cx: &mut Context, AcceptPlan { task, plan }: AcceptPlan) -> Result<TaskId> {
    let task = find::task(cx.db, task)?;
    let Some(proposal) = cx.view().proposal(&task)? else {
        let message = format!("{} has no plan that waits to be accepted.", task.id);
        return Err(Problem::refused(message, "Its status says where it stands.")
            .with_command(format!("drover status {}", task.id)));
    };
    let proposal = text::prose("plan", &proposal)?;
    let plan = plan.map_or(Ok(proposal.clone()), |plan| text::prose("plan", &plan))?;
    if plan.is_empty() && !proposal.is_empty() {
        return Err(Problem::invalid(
            "The amended plan is empty.",
            "Write the plan, or accept the agent's as it is.",
        ));
    }
    cx.update_task(task.id, |task| task.planning = false)?;
    cx.changes.insert(Change::Settings);
    let lead = tasks::require_lead(cx, &task)?.id;
    tasks::go_on(cx, task.id)?;
    // It is not sent as a typed message, as an @name in the plan must not start another agent.
    posts::by_user(cx, task.id, Some(lead), prompt::accepted_plan(&plan, plan != proposal))?;
    tasks::request_run(cx, task.id, Order::new(Origin::User, Trigger::Message, Some(lead)))?;
    Ok(task.id)
}
