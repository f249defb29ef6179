use crate::{ActivityState, Attachment, Reason, RunId, Time, Timing};

codes! {
    pub enum Author {
        User = "user",
        Agent = "agent",
        Drover = "drover",
    }

    pub enum PostKind {
        /// Tells of work done.
        Work = "work",
        Talk = "talk",
        /// An agent says that the task is done.
        Claim = "claim",
        /// What Drover has found and the agents need to know: a check, an audit, a sub-task's result.
        Report = "report",
    }

    pub enum Delivery {
        /// No run has it yet: it goes to the next one.
        Waiting = "waiting",
        /// A run has it, and the model has not answered yet.
        Sending = "sending",
        Delivered = "delivered",
    }

    pub enum HistoryKind {
        Activity = "activity",
        Attempt = "attempt",
        Gate = "gate",
        Files = "files",
        /// A slow step of a merge or a pull request has begun.
        Progress = "progress",
        /// A provider is held, or work moves to another.
        Hold = "hold",
        Turn = "turn",
        Wakeup = "wakeup",
        Session = "session",
        Status = "status",
        Sleep = "sleep",
        StepError = "step_error",
    }
}

plain! {
    pub struct Post {
        pub id: i64,
        pub at: Time,
        pub author: Author,
        /// The agent that wrote it.
        pub agent: Option<String>,
        /// Not set on the user's messages, nor on an agent's last message.
        pub kind: Option<PostKind>,
        pub text: String,
        /// The run that wrote it, or that carries the user's message.
        pub run: Option<RunId>,
        /// Set on the user's messages.
        pub delivery: Option<Delivery>,
        /// How a message that was sent during a run went, or is going.
        pub timing: Option<Timing>,
        pub attachments: Vec<Attachment>,
        /// It is from before New thread, so no agent is told of it.
        pub archived: bool,
    }

    /// One line of a task's event history.
    pub struct HistoryEvent {
        pub id: i64,
        pub at: Time,
        pub kind: HistoryKind,
        /// The activity that began, for `activity` events.
        pub state: Option<ActivityState>,
        pub reason: Option<Reason>,
        pub run: Option<RunId>,
        pub message: String,
    }
}
