//! Protections that a user has set up in an agent CLI, and that the CLI gives Drover no way to keep.

use crate::TaskId;

codes! {
    pub enum Guard {
        /// A project's hooks that can refuse a tool call. They are programs, so they are off until it is trusted.
        ProjectHooks = "project_hooks",
        CodexSandbox = "codex_sandbox",
        CodexAutoReview = "codex_auto_review",
        CodexHooks = "codex_hooks",
        CodexRules = "codex_rules",
        GeminiHooks = "gemini_hooks",
        GeminiSandbox = "gemini_sandbox",
    }
}

plain! {
    /// Agrees to do without the protection that kept the task from starting, in its project from now on, and
    /// starts it.
    pub struct WaiveGuard {
        pub task: TaskId,
    }
}
