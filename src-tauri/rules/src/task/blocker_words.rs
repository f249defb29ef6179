//! What a task says of each blocker, and what it offers the user.

use drover_model::{Alert, LowDisk};
use drover_protocol::{Activity, ActivityState, Cause, NextAction, SettingKey, Time, display};

use super::{Snapshot, batch, blockers::Blocker, draft::Draft, landing, predecessors};
use crate::{caps::Gauge, disk};

impl Blocker {
    /// Returns its reason, and what the task says of it. Those with no words are told of by their gate, question or run.
    pub(super) fn describe(&self, snapshot: &Snapshot) -> (Cause, Option<Activity>) {
        use ActivityState::{Idle, Paused};
        let draft = match *self {
            Self::Unanswered => return (Cause::Question, None),
            Self::ProviderHeld(hold) => return (hold.cause.into(), None),
            Self::Offline => return (Cause::RuntimeOffline, None),
            Self::Alert(alert) => of_alert(snapshot, alert),
            Self::InTerminal => {
                Draft::new(Paused, Cause::TakenOver, "You have its session open in a terminal.")
                    .advice("Other runs wait for the folder until you leave it.")
            }
            Self::Stopped => {
                Draft::new(Idle, Cause::Stopped, "You stopped this task.").action(NextAction::Resume)
            }
            Self::Paused => {
                Draft::new(Paused, Cause::User, "You paused this task.").action(NextAction::Resume)
            }
            Self::TakenOver => {
                Draft::new(Paused, Cause::TakenOver, "You took this task over, and have left its session.")
                    .advice("When you hand it back, its agent is told what you changed.")
                    .action(NextAction::Resume)
            }
            Self::UnfitBase | Self::UncheckedBase => batch::describe_base(snapshot),
            Self::Setback => landing::describe_setback(snapshot),
            Self::Predecessor(before) => predecessors::describe(before),
            Self::NoAgent => without_agent(snapshot),
            Self::NoSandbox => without_sandbox(snapshot),
            Self::LowDisk => on_low_disk(snapshot.task.low_disk.as_ref()),
            Self::Cap(gauge) => at_cap(gauge, self.ends_at(snapshot)),
            Self::Streak(streak) => {
                let (cause, message, advice) = streak.words(&snapshot.task.tally);
                Draft::new(Paused, cause, format!("Paused. {message}"))
                    .advice(advice)
                    .action(NextAction::Resume)
            }
        };
        (draft.cause, Some(draft.activity))
    }
}

fn of_alert(snapshot: &Snapshot, alert: Alert) -> Draft {
    use ActivityState::{AwaitingUser, Error};
    let about = snapshot.approved_actions.iter().find(|(known, _)| *known == alert);
    let action = display::excerpt(about.map_or("", |(_, action)| action), 200);
    let see_log = "The log in the data folder has the details. Resume to try again.";
    let draft = match alert {
        Alert::SandboxWall => return at_wall(snapshot),
        Alert::WakeupExpired => Draft::new(
            AwaitingUser,
            Cause::WakeupExpired,
            "Its wake-up has expired, so nothing will start it.",
        )
        .advice("The thread says what it waited for. Send a message, set another wake-up, or resume."),
        Alert::ApprovedActionFailed => {
            Draft::new(Error, Cause::ApprovedActionFailed, format!("“{action}”, which you approved, failed."))
                .advice("The transcript has its output. Send a message that says what to do, or resume.")
        }
        Alert::ApprovedActionUnknown => {
            let message = format!("The run was cut off during “{action}”, which you approved.");
            Draft::new(Error, Cause::ApprovedActionUnknown, message)
                .advice("Check whether it took effect. Then send a message that says so, or resume.")
        }
        Alert::StepErrors => {
            Draft::new(Error, Cause::StepErrors, "Drover kept hitting errors of its own on this task.")
                .advice(see_log)
        }
        Alert::CrashLoop => {
            Draft::new(Error, Cause::CrashLoop, "Drover kept crashing while this task was active.")
                .advice(see_log)
        }
    };
    draft.action(NextAction::Resume)
}

fn at_wall(snapshot: &Snapshot) -> Draft {
    let paused = |message| Draft::new(ActivityState::Paused, Cause::SandboxWall, message);
    let Some(wall) = snapshot.task.walls.last() else {
        return paused("Paused at the sandbox's wall.".to_owned()).action(NextAction::Resume);
    };
    let command = if wall.command == SettingKey::SetupCommand { "set-up command" } else { "check" };
    let scope = if snapshot.task.project.is_some() { "project" } else { "task" };
    paused(format!("Paused. Its {command} needs {}, which the sandbox keeps from it.", wall.path))
        .advice(format!(
            "If you open it, every run of this {scope} can use and change it, and no restore undoes that. Resume goes \
             on without it."
        ))
        .action(NextAction::OpenInSandbox { path: wall.path.clone() })
}

fn without_sandbox(snapshot: &Snapshot) -> Draft {
    let (cause, cure) = snapshot.sandbox_problem.as_ref().map_or(("", ""), |it| (&it.message, &it.advice));
    Draft::new(ActivityState::Paused, Cause::SandboxUnavailable, format!("Paused. {cause}"))
        .advice(format!(
            "{cure} If you go on without it, it is off for all tasks, and agents can do whatever you can."
        ))
        .action(NextAction::RunWithoutSandbox)
}

fn on_low_disk(low: Option<&LowDisk>) -> Draft {
    let shortage = low.map(disk::shortage).unwrap_or_default();
    let enough = display::bytes(low.map_or(0, disk::enough_bytes));
    Draft::new(ActivityState::Paused, Cause::LowDisk, format!("Paused, as {shortage}."))
        .advice(format!("It goes on by itself once {enough} is free. Free some space, or lower min_free_gb."))
        .action(NextAction::Resume)
}

fn without_agent(snapshot: &Snapshot) -> Draft {
    use drover_model::AssignedTo::{Agent, Nobody, Team};
    let (message, advice) = match snapshot.task.assignee {
        Nobody => ("Paused. It has work waiting, and no agent.".to_owned(), "Assign one, and it goes on."),
        Agent(agent) => (
            format!("Paused. Its agent, {}, is archived.", snapshot.roster.agent(agent).name),
            "Restore that agent or assign another, and it goes on.",
        ),
        Team(_) => (
            "Paused. Its team has no members.".to_owned(),
            "Give the team a member or assign another, and it goes on.",
        ),
    };
    Draft::new(ActivityState::Paused, Cause::NoParticipants, message)
        .advice(advice)
        .action(NextAction::Assign)
}

fn at_cap(gauge: Gauge, midnight: Option<Time>) -> Draft {
    let spec = gauge.cap.spec();
    let shown = gauge.shown();
    let advice = if midnight.is_some() {
        "It goes on at midnight, or when you raise the cap."
    } else {
        "Raise the cap to go on."
    };
    Draft::new(ActivityState::Paused, spec.cause, format!("Paused at the {}: {}.", spec.name, shown.words))
        .advice(format!("{advice} {}", shown.note.unwrap_or_default()).trim_end())
        .action(NextAction::RaiseCap { key: spec.key, suggested: gauge.suggestion() })
        .until(midnight)
}
