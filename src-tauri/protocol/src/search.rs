//! Looking for words in all tasks.

use crate::{RunId, TaskId, TaskKind, TaskStatus};

plain! {
    /// Finds the places that hold all of the words, whatever their case and accents. A word of three letters or more also
    /// finds those that start with it. Words in double quotes must stand together.
    #[derive(Default)]
    #[ts(optional_fields)]
    pub struct Search {
        pub text: String,
        /// Left out, it is 30.
        pub limit: Option<u32>,
    }

    #[derive(Default)]
    pub struct SearchResults {
        /// A task whose id was typed comes first. Then come titles, instructions, posts and transcripts, each newest first.
        pub hits: Vec<Hit>,
        /// There are more than it lists.
        pub more: bool,
        /// Older text is still being indexed, so some hits may be missing.
        pub indexing: bool,
    }

    pub struct Hit {
        pub task: TaskId,
        pub title: String,
        pub kind: TaskKind,
        pub status: TaskStatus,
        pub archived: bool,
        pub place: HitPlace,
        pub excerpt: Excerpt,
    }

    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum HitPlace {
        /// The task's id was typed.
        Id,
        Title,
        Instruction,
        Post { post: i64 },
        /// `seq` is the event that holds the first word.
        Transcript { run: RunId, seq: u32 },
    }

    /// One line of the text around a word that was found.
    #[derive(Default)]
    pub struct Excerpt {
        pub before: String,
        pub found: String,
        pub after: String,
    }
}
