use crate::{Cause, Run, TaskId, Time, Totals, UsageRow};

codes! {
    pub enum SpanKind {
        /// In line for a slot.
        Queue = "queue",
        /// For a time, a folder, a provider, a runtime or the end of a pause.
        Wait = "wait",
        Work = "work",
        Gate = "gate",
    }
}

plain! {
    /// Where a task's time and money went.
    pub struct GetTimeline {
        pub task: TaskId,
    }

    /// A stretch of a run's life.
    pub struct Span {
        pub kind: SpanKind,
        pub cause: Cause,
        /// The cause in a few words.
        pub label: String,
        pub from: Time,
        /// Null while it lasts.
        pub to: Option<Time>,
    }

    pub struct TimelineRun {
        #[serde(flatten)]
        pub run: Run,
        /// In order. A parked gate's comes after the run's end.
        pub spans: Vec<Span>,
    }

    pub struct Timeline {
        /// Oldest first.
        pub runs: Vec<TimelineRun>,
        pub total: Totals,
        pub by_agent: Vec<UsageRow>,
        pub by_model: Vec<UsageRow>,
        pub failed: u32,
        pub cancelled: u32,
    }
}
