//! Protections that a user has set up in an agent CLI, and that the CLI gives Drover no way to keep.

use crate::TaskId;

codes! {
    pub enum Guard {
        ClaudeRules = "claude_rules",
        CodexSandbox = "codex_sandbox",
        CodexAutoReview = "codex_auto_review",
        CodexHooks = "codex_hooks",
        CodexRules = "codex_rules",
        GeminiHooks = "gemini_hooks",
        GeminiRules = "gemini_rules",
        OpencodeRules = "opencode_rules",
        CopilotRules = "copilot_rules",
    }
}

plain! {
    /// Agrees to do without the protection that kept the task from starting, in its project from now on, and
    /// starts it.
    pub struct WaiveGuard {
        pub task: TaskId,
    }
}
