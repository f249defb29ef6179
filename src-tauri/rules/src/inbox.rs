//! Which activities put a task in Needs you. Gates, questions and reviews are listed from their own rows instead.

use drover_protocol::{Activity, ActivityState, Cause, InboxKind, Reason};

/// Returns why a task with this activity needs the user, if it does.
pub fn kind_of(activity: &Activity) -> Option<InboxKind> {
    match activity.state {
        ActivityState::Error => Some(InboxKind::Error),
        ActivityState::Running => activity.stalled.then_some(InboxKind::Stalled),
        ActivityState::Paused | ActivityState::AwaitingUser | ActivityState::Waiting => match activity.reason
        {
            Reason::Cause(cause) => of_wait(cause),
            Reason::Failure(_) => None,
        },
        ActivityState::Idle
        | ActivityState::RateLimited
        | ActivityState::Gated
        | ActivityState::Completed => None,
    }
}

fn of_wait(cause: Cause) -> Option<InboxKind> {
    match cause {
        Cause::SpendCap
        | Cause::ItemSpendCap
        | Cause::TokenCap
        | Cause::DailySpendCap
        | Cause::RuntimeCap
        | Cause::IterationCap
        | Cause::AuditCap
        | Cause::NoProgress
        | Cause::TalkCap
        | Cause::WaitCap
        | Cause::SilentTurns
        | Cause::GaveUp
        | Cause::MentionChain
        | Cause::NoParticipants => Some(InboxKind::Cap),
        Cause::TakenOver => Some(InboxKind::TakenOver),
        Cause::SandboxUnavailable | Cause::SandboxWall => Some(InboxKind::Sandbox),
        Cause::LowDisk | Cause::DiskCap => Some(InboxKind::LowDisk),
        Cause::PredecessorDropped
        | Cause::RedBase
        | Cause::NoBase
        | Cause::StrongWarning
        | Cause::NotLanded => Some(InboxKind::Landing),
        Cause::PlanReady => Some(InboxKind::Plan),
        Cause::PushReady | Cause::PullRequestStuck => Some(InboxKind::PullRequest),
        Cause::ItemsLeft => Some(InboxKind::Batch),
        Cause::WakeupExpired => Some(InboxKind::WakeupExpired),
        Cause::RuntimeOffline => Some(InboxKind::RuntimeOffline),
        // The user knows of their own pause. What needs them is the question, or the task that this one comes after.
        Cause::User | Cause::Question | Cause::PredecessorStuck => None,
        // These waits end by themselves.
        Cause::UsageLimit
        | Cause::Scheduled
        | Cause::DirectoryBusy
        | Cause::RetryBackoff
        | Cause::ProviderUnreachable
        | Cause::Declined
        | Cause::Predecessor
        | Cause::CheckingBase => None,
        // These go with other states.
        Cause::NotStarted
        | Cause::Stopped
        | Cause::Closed
        | Cause::Queued
        | Cause::Starting
        | Cause::Working
        | Cause::Checking
        | Cause::Auditing
        | Cause::Stopping
        | Cause::ApprovalNeeded
        | Cause::Parked
        | Cause::Finished
        | Cause::Verified
        | Cause::ApprovedActionFailed
        | Cause::ApprovedActionUnknown
        | Cause::StepErrors
        | Cause::CrashLoop
        | Cause::Landing
        | Cause::PullRequestOpen
        | Cause::PullRequestSync
        | Cause::PullRequestClosed => None,
    }
}
