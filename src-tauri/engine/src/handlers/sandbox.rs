//! The user's answers to a task that the sandbox holds up.

use drover_model::Alert;
use drover_protocol::{OpenInSandbox, Problem, ResumeTask, RunWithoutSandbox, SettingKey, TaskId};
use drover_rules::{
    settings::OFF,
    task::blockers::{self, Blocker},
};
use drover_store::Owner;

use super::{control, setting};
use crate::{Result, context::Context, find, records::tasks};

pub fn go_without(cx: &mut Context, RunWithoutSandbox { task }: RunWithoutSandbox) -> Result<TaskId> {
    let snapshot = cx.view().snapshot(cx.view().held_up(task)?)?;
    let mut runs = snapshot.pending_runs().map(Some).chain([None]);
    if !runs.any(|run| blockers::blockers(&snapshot, run).contains(&Blocker::NoSandbox)) {
        return Err(Problem::refused(
            format!("{task} is not waiting for the sandbox."),
            "A setting turns it off at any time, and Resume ends any other pause.",
        )
        .with_command("drover config set sandbox off"));
    }
    // The task or its project may have a value of its own, which would hide the global one.
    setting::store(cx, Owner::default(), SettingKey::Sandbox, Some(OFF))?;
    let named = find::task(cx.db, task)?;
    if cx.settings(&named)?.is_sandboxed() {
        setting::store(cx, Owner::from(&named), SettingKey::Sandbox, Some(OFF))?;
    }
    tasks::go_on(cx, task)?;
    Ok(task)
}

pub fn open(cx: &mut Context, OpenInSandbox { task }: OpenInSandbox) -> Result<TaskId> {
    let task = find::task(cx.db, task)?;
    let Some(wall) = task.walls.last().filter(|_| task.alerts.contains(&Alert::SandboxWall)) else {
        return Err(Problem::refused(
            format!("{} is not waiting for you to open anything.", task.id),
            "A setting opens a path at any time, and Resume ends any other pause.",
        )
        .with_command("drover config set sandbox_open PATH"));
    };
    // A value replaces those of wider scopes, so it takes their entries along. The task needs one only if it has no
    // project, or has a value of its own already.
    let project = task.project.map(|project| Owner { project: Some(project), ..Owner::default() });
    for owner in project.into_iter().chain([Owner::from(&task)]) {
        let mut opened = cx.settings(owner)?.sandbox_openings();
        if !opened.contains(&wall.path) {
            opened.push(wall.path.clone());
            setting::store(cx, owner, SettingKey::SandboxOpen, Some(&opened.join(",")))?;
        }
    }
    control::resume(cx, ResumeTask { task: task.id })
}
