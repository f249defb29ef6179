//! How far the user has come in reviewing a task's work.

use crate::{Comparison, TaskId, Time};

plain! {
    /// A `ChangedFile` will do.
    pub struct FileVersion {
        pub path: String,
        pub version: String,
    }

    /// Marks files as viewed, or takes their marks away. A mark holds only while its file stays at that version.
    pub struct MarkViewed {
        pub task: TaskId,
        pub files: Vec<FileVersion>,
        pub viewed: bool,
    }

    /// Records the work that the user has reviewed, which `GetChanges` can then leave out.
    pub struct MarkReviewed {
        pub task: TaskId,
        /// From `GetChanges` for the whole task, with or without `since_review`.
        pub comparison: Comparison,
    }

    pub struct LastReview {
        pub at: Time,
        /// The work has changed since.
        pub changed: bool,
    }
}
