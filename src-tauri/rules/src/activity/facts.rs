//! What an activity is worked out from.

use drover_protocol::{
    Canceller, CapUse, Cause, EvidenceKind, FailureReason, Guard, Hold, NoticeKind, Problem, RunId,
    RuntimeKind, TaskKind, TaskStatus, Time, tally::Tally,
};

#[derive(Debug)]
pub struct Facts {
    pub kind: TaskKind,
    pub status: TaskStatus,
    pub hold: Option<Hold>,
    pub assigned: bool,
    pub read_only: bool,
    /// The user has its session open in a terminal.
    pub taken_over: bool,
    pub unfinished: Vec<Unfinished>,
    /// The run that ended last.
    pub last: Option<Ended>,
    /// The oldest gate that can be answered.
    pub gate: Option<AtGate>,
    /// The latest question that the work depends on.
    pub question: Option<Question>,
    /// What a hold after an approved action is about.
    pub approved_action: Option<String>,
    pub tally: Tally,
    /// The cap that has paused it, unless that has been raised since.
    pub cap: Option<CapUse>,
    /// When the daily cap lifts, if that is the one.
    pub midnight: Option<Time>,
    /// Each of its wake-ups in words, with its time if it has one.
    pub wakeups: Vec<(String, Option<Time>)>,
}

impl Facts {
    pub fn of_new_task(status: TaskStatus) -> Self {
        let (hold, assigned, unfinished, last, gate, question, approved_action, tally, cap, midnight) =
            Default::default();
        Self {
            kind: TaskKind::Task,
            read_only: false,
            taken_over: false,
            wakeups: Vec::new(),
            tally,
            cap,
            midnight,
            status,
            hold,
            assigned,
            unfinished,
            last,
            gate,
            question,
            approved_action,
        }
    }
}

#[derive(Debug)]
pub struct AtGate {
    pub id: String,
    pub agent: String,
    pub action: String,
    pub why: String,
    pub parked: bool,
}

#[derive(Debug)]
pub struct Question {
    pub agent: String,
    pub kind: NoticeKind,
    pub text: String,
}

#[derive(Debug)]
pub struct Unfinished {
    pub agent: String,
    pub attempt: u32,
    pub audit: bool,
    pub phase: Phase,
}

#[derive(Debug)]
pub enum Phase {
    Deferred { until: Time, cause: Cause },
    Offline { runtime: String, problem: Problem },
    Queued,
    WaitingForFolder,
    Starting,
    SettingUp,
    Working { stalled: bool },
    Checking,
    Stopping,
}

#[derive(Debug)]
pub struct Ended {
    pub run: RunId,
    pub agent: String,
    pub kind: RuntimeKind,
    /// `None` if it completed.
    pub failure: Option<(FailureReason, String)>,
    /// The protection that it would have run without.
    pub guard: Option<Guard>,
    pub cancelled_by: Option<Canceller>,
    /// Its check or its verdict, and whether that passed.
    pub evidence: Option<(EvidenceKind, bool)>,
}
