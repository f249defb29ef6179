//! The one answer to "why is this task not moving?".

mod facts;

use drover_protocol::{
    Activity, ActivityState, Canceller, Cause, FailureReason, Hold, InboxKind, NextAction, NoticeKind,
    Reason, TaskId, TaskKind, TaskStatus, Time, display,
};

pub use self::facts::{AtGate, Ended, Facts, Phase, Question, Unfinished};
use crate::{caps, deadline::STALLED_AFTER, evidence, failure};

/// Where several activities apply, the first of these wins.
const PRECEDENCE: [ActivityState; 9] = {
    use ActivityState::*;
    [Gated, Running, Paused, AwaitingUser, Error, Waiting, RateLimited, Completed, Idle]
};

struct Draft(Activity);

impl Draft {
    fn new(state: ActivityState, reason: impl Into<Reason>, message: impl Into<String>) -> Self {
        Self(Activity {
            state,
            reason: reason.into(),
            message: message.into(),
            advice: None,
            action: None,
            since: Time::default(),
            resume_at: None,
            stale: false,
            stalled: false,
        })
    }

    fn action(self, action: NextAction) -> Self {
        Self(Activity { action: Some(action), ..self.0 })
    }

    fn advice(self, advice: impl Into<String>) -> Self {
        Self(Activity { advice: Some(advice.into()), ..self.0 })
    }
}

/// `since` is kept from `previous` for as long as the state and its reason last.
pub fn of(facts: &Facts, previous: Option<&Activity>, now: Time) -> Activity {
    // Whatever is pending waits for the user to leave the terminal.
    let unfinished = facts.unfinished.iter().filter(|_| !facts.taken_over);
    let moving = unfinished.filter_map(|run| of_unfinished(run, facts));
    let rank = |draft: &Draft| {
        let only_queued = draft.0.reason == Reason::Cause(Cause::Queued);
        (PRECEDENCE.iter().position(|state| *state == draft.0.state), only_queued)
    };
    let stops = [
        facts.gate.as_ref().map(of_gate),
        facts.question.as_ref().map(of_question),
        facts.taken_over.then(in_terminal),
        facts.hold.map(|hold| of_hold(hold, facts)),
        of_wakeups(facts),
    ];
    let Draft(activity) =
        moving.chain(stops.into_iter().flatten()).min_by_key(rank).unwrap_or_else(|| at_rest(facts));
    let unchanged = previous.filter(|previous| same(previous, &activity));
    Activity { since: unchanged.map_or(now, |previous| previous.since), ..activity }
}

/// Whether two activities are one spell, though the wording may have changed.
pub fn same(a: &Activity, b: &Activity) -> bool {
    (a.state, a.reason, a.resume_at, a.stalled) == (b.state, b.reason, b.resume_at, b.stalled)
}

/// Why a task needs the user, gates, questions and reviews aside.
pub fn needs_user(activity: &Activity) -> Option<InboxKind> {
    match activity.state {
        ActivityState::Error => Some(InboxKind::Error),
        ActivityState::Paused if !activity.reason.is_own_pause() => Some(InboxKind::Cap),
        ActivityState::AwaitingUser if activity.reason == Cause::WakeupExpired.into() => {
            Some(InboxKind::WakeupExpired)
        }
        ActivityState::Running if activity.stalled => Some(InboxKind::Stalled),
        ActivityState::Waiting if activity.reason == Cause::RuntimeOffline.into() => {
            Some(InboxKind::RuntimeOffline)
        }
        _ => None,
    }
}

pub fn folder_wait(holder: Option<TaskId>) -> String {
    match holder {
        Some(holder) => format!("Waiting for the folder, held by {holder}."),
        None => "Waiting for the folder.".to_owned(),
    }
}

/// With no engine alive, nothing that is recorded as active really is.
pub fn without_engine(activity: Activity) -> Activity {
    if !activity.state.is_active() {
        return activity;
    }
    Activity {
        message: format!("Not moving: Drover is not running. Last known: {}", activity.message),
        advice: Some("Open Drover or run `drover start`, and the work carries on.".to_owned()),
        stale: true,
        stalled: false,
        ..activity
    }
}

fn of_unfinished(run: &Unfinished, facts: &Facts) -> Option<Draft> {
    use ActivityState::{RateLimited, Running, Waiting};
    let Unfinished { agent, attempt, audit, phase } = run;
    let again = if *attempt > 1 { format!(" (attempt {attempt})") } else { String::new() };
    let pauses = facts.hold.is_some_and(|hold| hold == Hold::Paused || hold.cap().is_some());
    let then = if pauses { " The task pauses after this run." } else { "" };
    Some(match phase {
        Phase::Starting => Draft::new(Running, Cause::Starting, format!("{agent} is starting{again}.{then}")),
        Phase::SettingUp => Draft::new(
            Running,
            Cause::Starting,
            format!("The set-up command is preparing {agent}'s worktree.{then}"),
        ),
        Phase::Checking => {
            Draft::new(Running, Cause::Checking, format!("Running the check on {agent}'s work.{then}"))
        }
        Phase::Working { stalled: false } if *audit => {
            Draft::new(Running, Cause::Auditing, format!("{agent} is auditing the work{again}.{then}"))
        }
        Phase::Stopping => Draft::new(Running, Cause::Stopping, format!("Stopping {agent}.")),
        Phase::Working { stalled: false } => {
            Draft::new(Running, Cause::Working, format!("{agent} is working{again}.{then}"))
        }
        Phase::Working { stalled: true } => {
            let message =
                format!("{agent} has shown no sign of life for {}.", display::duration(STALLED_AFTER));
            let draft = Draft::new(Running, Cause::Working, message)
                .advice("See where its transcript ends. If it is stuck, stop it and rerun.")
                .action(NextAction::Stop);
            Draft(Activity { stalled: true, ..draft.0 })
        }
        _ if facts.hold.is_some() => return None,
        Phase::Queued => {
            Draft::new(Running, Cause::Queued, format!("Queued for {agent}, until a slot is free."))
        }
        Phase::WaitingForFolder => Draft::new(Waiting, Cause::DirectoryBusy, folder_wait(None)),
        Phase::Offline { runtime, problem } => Draft::new(Waiting, Cause::RuntimeOffline, &problem.message)
            .advice(&problem.advice)
            .action(NextAction::FixRuntime { runtime: runtime.clone() }),
        Phase::Deferred { until, cause } => {
            let failed = facts.last.as_ref().and_then(|last| last.failure.as_ref());
            let why = failed.map_or("The last run failed", |(reason, _)| failure::title(*reason));
            let (state, message) = match cause {
                Cause::UsageLimit => {
                    (RateLimited, format!("{agent} is at its usage limit, and goes on at the reset."))
                }
                Cause::ProviderUnreachable => {
                    (Waiting, format!("{agent}'s provider cannot be reached. Drover keeps trying."))
                }
                Cause::Declined => (
                    Waiting,
                    facts
                        .tally
                        .streaks
                        .declined
                        .as_ref()
                        .map_or("Waiting to look again.".to_owned(), |wait| wait.why.clone()),
                ),
                Cause::RetryBackoff => (Waiting, format!("{why}. {agent} will try again{again}.")),
                _ => (Waiting, format!("Set for later, with {agent}.")),
            };
            Draft(Activity {
                resume_at: Some(*until),
                ..Draft::new(state, *cause, message).action(NextAction::Resume).0
            })
        }
    })
}

fn of_wakeups(facts: &Facts) -> Option<Draft> {
    if facts.wakeups.is_empty() || facts.hold.is_some() || !facts.unfinished.is_empty() {
        return None;
    }
    let failed = Some(at_rest(facts)).filter(|draft| draft.0.state == ActivityState::Error);
    let mut words = Vec::new();
    for (one, _) in &facts.wakeups {
        words.extend((!words.contains(&one.as_str())).then_some(one.as_str()));
    }
    let draft =
        Draft::new(ActivityState::Waiting, Cause::Scheduled, format!("It wakes {}.", words.join(", or ")));
    let resume_at = facts.wakeups.iter().filter_map(|(_, at)| *at).min();
    failed.or(Some(Draft(Activity { resume_at, ..draft.action(NextAction::Resume).0 })))
}

pub fn gate_message(agent: &str, action: &str) -> String {
    format!("{agent} needs your approval for “{}”.", display::excerpt(action, 200))
}

fn of_gate(AtGate { id, agent, action, why, parked }: &AtGate) -> Draft {
    let (cause, then) = match parked {
        true => (Cause::Parked, " Its run has ended, and your answer resumes it."),
        false => (Cause::ApprovalNeeded, ""),
    };
    Draft::new(ActivityState::Gated, cause, gate_message(agent, action) + then)
        .advice(display::excerpt(why, 500))
        .action(NextAction::Decide { gate: id.clone() })
}

pub fn question_message(agent: &str, kind: NoticeKind, text: &str) -> String {
    let verb = if kind == NoticeKind::Blocked { "cannot go on" } else { "asks" };
    format!("{agent} {verb}: {}", display::excerpt(text, 300))
}

fn of_question(Question { agent, kind, text }: &Question) -> Draft {
    let reason = match kind {
        NoticeKind::Blocked => Reason::Failure(FailureReason::AgentBlocked),
        _ => Cause::Question.into(),
    };
    Draft::new(ActivityState::AwaitingUser, reason, question_message(agent, *kind, text))
        .action(NextAction::Reply)
}

fn in_terminal() -> Draft {
    Draft::new(ActivityState::Paused, Cause::TakenOver, "You have its session open in a terminal.")
        .advice("Other runs wait for the folder until you leave it.")
}

fn of_hold(hold: Hold, facts: &Facts) -> Draft {
    use ActivityState::{Error, Idle, Paused};
    let action = display::excerpt(facts.approved_action.as_deref().unwrap_or_default(), 200);
    let see_log = "The log in the data folder has the details. Resume to try again.";
    let draft = match hold {
        Hold::Stopped => Draft::new(Idle, Cause::Stopped, "You stopped this task."),
        Hold::Paused => Draft::new(Paused, Cause::User, "You paused this task."),
        Hold::TakenOver => {
            Draft::new(Paused, Cause::TakenOver, "You took this task over, and have left its session.")
                .advice("When you hand it back, its agent is told what you changed.")
        }
        Hold::WakeupExpired => Draft::new(
            ActivityState::AwaitingUser,
            Cause::WakeupExpired,
            "Its wake-up has expired, so nothing will start it.",
        )
        .advice("The thread says what it waited for. Send a message, set another wake-up, or resume."),
        Hold::ApprovedActionFailed => {
            Draft::new(Error, Cause::ApprovedActionFailed, format!("“{action}”, which you approved, failed."))
                .advice("The transcript has its output. Send a message that says what to do, or resume.")
        }
        Hold::ApprovedActionUnknown => {
            let message = format!("The run was cut off during “{action}”, which you approved.");
            Draft::new(Error, Cause::ApprovedActionUnknown, message)
                .advice("Check whether it took effect. Then send a message that says so, or resume.")
        }
        Hold::StepErrors => {
            Draft::new(Error, Cause::StepErrors, "Drover kept hitting errors of its own on this task.")
                .advice(see_log)
        }
        Hold::CrashLoop => {
            Draft::new(Error, Cause::CrashLoop, "Drover kept crashing while this task was active.")
                .advice(see_log)
        }
        _ => return of_cap(hold, facts),
    };
    draft.action(NextAction::Resume)
}

fn of_cap(hold: Hold, facts: &Facts) -> Draft {
    let paused =
        |message: String| Draft::new(ActivityState::Paused, hold.cap().unwrap_or(Cause::User), message);
    match (caps::key_of(hold), &facts.cap) {
        (Some(key), Some(cap)) => {
            let advice = if facts.midnight.is_some() {
                "It goes on at midnight, or when you raise the cap."
            } else {
                "Raise the cap to go on."
            };
            let draft = paused(format!("Paused at the {}: {}.", caps::name(key), cap.words))
                .advice(format!("{advice} {}", cap.note.as_deref().unwrap_or_default()).trim_end())
                .action(NextAction::RaiseCap { key, suggested: caps::suggestion(cap) });
            Draft(Activity { resume_at: facts.midnight, ..draft.0 })
        }
        (Some(key), None) => {
            paused(format!("Paused at the {}, which now leaves room to go on.", caps::name(key)))
                .action(NextAction::Resume)
        }
        (None, _) => {
            let (message, advice) = caps::streak_words(hold, &facts.tally);
            paused(format!("Paused. {message}")).advice(advice).action(NextAction::Resume)
        }
    }
}

fn at_rest(facts: &Facts) -> Draft {
    use ActivityState::{Completed, Error, Idle};
    let closed = facts.status.is_closed();
    let not_started = || match facts.status {
        _ if !facts.assigned => {
            Draft::new(Idle, Cause::NotStarted, "No agent is assigned.").action(NextAction::Assign)
        }
        TaskStatus::Backlog => {
            Draft::new(Idle, Cause::NotStarted, "In the backlog.").action(NextAction::Start)
        }
        _ => Draft::new(Idle, Cause::NotStarted, "Not started.").action(NextAction::Start),
    };
    let cause = if facts.tally.passed { Cause::Verified } else { Cause::Finished };
    match &facts.last {
        Some(Ended { failure: None, agent, .. })
            if (facts.kind == TaskKind::Chat || facts.read_only) && !closed =>
        {
            Draft::new(Completed, cause, format!("{agent} has replied.")).action(NextAction::Reply)
        }
        Some(Ended { failure: None, agent, evidence, .. }) => {
            let message = evidence::completion(agent, *evidence);
            match closed {
                true => Draft::new(Completed, cause, message),
                false if evidence.is_some_and(|(_, passed)| !passed) => Draft::new(Completed, cause, message)
                    .advice("The thread has the output. Send the agent back, or review the work as it is.")
                    .action(NextAction::Review),
                false => Draft::new(Completed, cause, message + " The work is ready for review.")
                    .action(NextAction::Review),
            }
        }
        _ if closed => Draft::new(Idle, Cause::Closed, "This task is closed."),
        None => not_started(),
        Some(Ended {
            cancelled_by: Some(Canceller::User | Canceller::GateParked | Canceller::TakenOver),
            ..
        }) => of_hold(Hold::Stopped, facts),
        Some(Ended { cancelled_by: Some(_), .. }) => not_started(),
        Some(Ended { failure: Some((reason, words)), run, kind, guard, .. }) => {
            let message = format!("{}: {}", failure::title(*reason), display::excerpt(words, 300));
            Draft::new(Error, Reason::Failure(*reason), message.trim_end_matches([':', ' ']))
                .advice(failure::advice(*reason, *kind))
                .action(
                    guard.map_or(NextAction::Rerun { run: run.clone() }, |guard| NextAction::WaiveGuard {
                        guard,
                    }),
                )
        }
    }
}
