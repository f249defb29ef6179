//! Where a run is in its life, with the data that only that phase has.

use std::path::{Path, PathBuf};

use drover_protocol::{Canceller, Cause, FailureReason, Millis, Priority, RunState, Time, session::Failure};
use serde::{Deserialize, Serialize};

use crate::{FolderId, HumanEditCheck};

/// Where a run is in its life. It only moves forward: pending, active, finished.
#[derive(Debug, Clone, PartialEq)]
pub enum Phase {
    Pending(Pending),
    Active(Active),
    Finished(Finished),
}

/// A run that has not started, and so has no process and no folder.
#[derive(Debug, Clone, PartialEq)]
pub struct Pending {
    pub wait: Wait,
    pub place: Option<PlaceInLine>,
    pub edit_check: HumanEditCheck,
    /// Since when it has been queued, on the awake clock.
    pub queued_awake: Millis,
    /// What keeps it from starting, besides `wait`. The scheduler looks only at runs that have nothing here.
    pub blocker: Option<Cause>,
    /// A copy of its task's, by which the queue is sorted.
    pub priority: Priority,
}

/// What a pending run is waiting for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Wait {
    Time(Delay),
    Slot,
    Folder,
}

/// A start that is put off until a time on the wall clock.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Delay {
    pub until: Time,
    pub cause: DelayCause,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DelayCause {
    UsageLimit,
    Scheduled,
    RetryBackoff,
    ProviderUnreachable,
    /// Its agent has asked to wait, or a person is editing its folder.
    Declined,
}

impl From<DelayCause> for Cause {
    fn from(cause: DelayCause) -> Self {
        match cause {
            DelayCause::UsageLimit => Self::UsageLimit,
            DelayCause::Scheduled => Self::Scheduled,
            DelayCause::RetryBackoff => Self::RetryBackoff,
            DelayCause::ProviderUnreachable => Self::ProviderUnreachable,
            DelayCause::Declined => Self::Declined,
        }
    }
}

impl DelayCause {
    /// Says whether the wait is for a provider's hold to end.
    pub fn is_provider_hold(self) -> bool {
        match self {
            Self::UsageLimit | Self::ProviderUnreachable => true,
            Self::Scheduled | Self::RetryBackoff | Self::Declined => false,
        }
    }
}

/// A pending run's claim on a folder. The lowest ticket goes first.
#[derive(Debug, Clone, PartialEq)]
pub struct PlaceInLine {
    pub ticket: i64,
    pub folder: PathBuf,
}

/// A run that has a slot and its folder.
#[derive(Debug, Clone, PartialEq)]
pub struct Active {
    pub start: Start,
    pub stage: Stage,
    /// Its CLI has opened a session.
    pub is_up: bool,
    pub clocks: Clocks,
    /// Set once it has been told to end.
    pub stop_requested: Option<StopReason>,
    pub tool_in_flight: bool,
    /// The ids of its permission requests that are with the policy, and that the CLI still waits on.
    pub judging: Vec<String>,
}

/// When and where a run started.
#[derive(Debug, Clone, PartialEq)]
pub struct Start {
    pub at: Time,
    /// Where its agent works.
    pub folder: PathBuf,
    /// The row of the folder that `folder` is, or is in.
    pub folder_id: FolderId,
}

/// Readings of the awake clock, from which an active run's deadlines are counted.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Clocks {
    pub started: Millis,
    pub heartbeat: Millis,
    pub useful_output: Millis,
    /// Since when it has been at a gate. When it goes on, the readings above move up by the wait.
    pub at_gate: Option<Millis>,
}

/// How far an active run has come.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// Its folder is being made or checkpointed.
    Preparing,
    /// The set-up command is running.
    SettingUp,
    /// Its CLI has been launched.
    Working,
    /// Its processes are gone, and it ends this way once its folder is checkpointed.
    Saving(Ending),
    /// Its agent has completed, and the check command is running.
    Checking,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Finished {
    pub at: Time,
    pub ending: Ending,
    /// `None` if it ended while it was still pending.
    pub start: Option<Start>,
    /// Its CLI was launched.
    pub launched: bool,
}

/// How a run has ended.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Completed,
    Failed(Failure),
    Cancelled(Canceller),
}

/// Why a run is told to end before it has completed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StopReason {
    Failed(Failure),
    Cancelled(Canceller),
}

impl From<StopReason> for Ending {
    fn from(reason: StopReason) -> Self {
        match reason {
            StopReason::Failed(failure) => Self::Failed(failure),
            StopReason::Cancelled(by) => Self::Cancelled(by),
        }
    }
}

impl Ending {
    pub fn failed(reason: FailureReason, words: impl Into<String>) -> Self {
        Self::Failed(Failure::new(reason, words))
    }

    pub fn into_stop_reason(self) -> Option<StopReason> {
        match self {
            Self::Completed => None,
            Self::Failed(failure) => Some(StopReason::Failed(failure)),
            Self::Cancelled(by) => Some(StopReason::Cancelled(by)),
        }
    }

    /// Returns why the run did not complete, or `None` if it did.
    pub fn reason(&self) -> Option<FailureReason> {
        match self {
            Self::Completed => None,
            Self::Failed(failure) => Some(failure.reason),
            Self::Cancelled(_) => Some(FailureReason::Cancelled),
        }
    }
}

impl Stage {
    pub fn is_launched(&self) -> bool {
        match self {
            Self::Preparing | Self::SettingUp => false,
            Self::Working | Self::Saving(_) | Self::Checking => true,
        }
    }
}

impl Clocks {
    pub fn starting_at(awake: Millis) -> Self {
        Self { started: awake, heartbeat: awake, useful_output: awake, at_gate: None }
    }
}

impl PlaceInLine {
    /// Makes a place ahead of all others, for a run that takes a folder over from a run of the same task.
    pub fn first_for(folder: &Path) -> Self {
        Self { ticket: 0, folder: folder.to_owned() }
    }
}

impl Pending {
    pub fn delay(&self) -> Option<Delay> {
        match self.wait {
            Wait::Time(delay) => Some(delay),
            Wait::Slot | Wait::Folder => None,
        }
    }

    /// Puts it off. People may have edited its folder by then, so that is checked again.
    pub fn defer(&mut self, delay: Delay) {
        self.wait = Wait::Time(delay);
        self.edit_check = HumanEditCheck::Due;
    }

    /// Gives up its place in the line for a folder.
    pub fn leave_line(&mut self) {
        self.place = None;
        if self.wait == Wait::Folder {
            self.wait = Wait::Slot;
        }
    }
}

impl Active {
    /// Returns how long it has worked, without its waits at gates.
    pub fn worked(&self, awake: Millis) -> Millis {
        self.clocks.at_gate.unwrap_or(awake) - self.clocks.started
    }

    /// Says whether its CLI is at work and has not been told to end.
    pub fn is_working(&self) -> bool {
        self.stage == Stage::Working && self.stop_requested.is_none()
    }

    /// Says whether a retry could still follow it. A cancellation then replaces the reason that it has.
    pub fn can_be_cancelled(&self) -> bool {
        matches!(
            self.stop_requested,
            None | Some(
                StopReason::Failed(_)
                    | StopReason::Cancelled(Canceller::Cap | Canceller::Counting | Canceller::LowDisk)
            )
        )
    }
}

impl Phase {
    /// Returns the state that clients see.
    pub fn state(&self) -> RunState {
        match self {
            Self::Pending(Pending { wait: Wait::Time(_), .. }) => RunState::Deferred,
            Self::Pending(Pending { wait: Wait::Slot, .. }) => RunState::Queued,
            Self::Pending(Pending { wait: Wait::Folder, .. }) => RunState::WaitingLocalDirectory,
            Self::Active(Active { is_up: false, .. }) => RunState::Dispatched,
            Self::Active(Active { is_up: true, .. }) => RunState::Running,
            Self::Finished(Finished { ending: Ending::Completed, .. }) => RunState::Completed,
            Self::Finished(Finished { ending: Ending::Failed(_), .. }) => RunState::Failed,
            Self::Finished(Finished { ending: Ending::Cancelled(_), .. }) => RunState::Cancelled,
        }
    }
}
