use std::fmt;

codes! {
    pub enum ProblemCode {
        Invalid = "invalid",
        NotFound = "not_found",
        Ambiguous = "ambiguous",
        AlreadyExists = "already_exists",
        TooLarge = "too_large",
        /// The thing is not in a state that allows this.
        Refused = "refused",
        /// A git hook of the user's has refused a commit.
        HookRefused = "hook_refused",
        /// The work is no longer what was reviewed or checked.
        WorkChanged = "work_changed",
        /// Other work was built on it, and the command did not say to take that too.
        HasDependants = "has_dependants",
        /// It came from an agent, or from a process that could not be traced.
        NotTheUser = "not_the_user",
        FolderUnusable = "folder_unusable",
        RuntimeOffline = "runtime_offline",
        /// The login shell did not say where the user's programs are.
        LoginShell = "login_shell",
        /// The executable is there but does not work.
        RuntimeBroken = "runtime_broken",
        /// The CLI's version lacks something that Drover depends on.
        RuntimeTooOld = "runtime_too_old",
        SignedOut = "signed_out",
        /// The CLI is signed in, in a way that it or its provider no longer accepts.
        SignInRetired = "sign_in_retired",
        /// The sandbox cannot work on this machine, or could not be set up.
        NoSandbox = "no_sandbox",
        /// `gh` is missing, or GitHub cannot be reached or has refused.
        GitHub = "github",
        /// GitHub takes no more requests for now.
        RateLimited = "rate_limited",
        EngineRunning = "engine_running",
        EngineUnavailable = "engine_unavailable",
        VersionMismatch = "version_mismatch",
        Storage = "storage",
        /// The user stopped it, or shut Drover down, before it had finished.
        Stopped = "stopped",
        /// It passed its time limit, and was ended.
        TimedOut = "timed_out",
        Internal = "internal",
    }
}

plain! {
    /// What went wrong and what to do about it. Clients match on `code`, never on the wording.
    pub struct Problem {
        pub code: ProblemCode,
        pub message: String,
        /// It names no command or flag, so it suits the window too.
        pub advice: String,
        /// The command line that follows the advice.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        pub command: Option<String>,
    }
}

impl Problem {
    pub fn new(code: ProblemCode, message: impl Into<String>, advice: impl Into<String>) -> Self {
        Self { code, message: message.into(), advice: advice.into(), command: None }
    }

    pub fn with_command(self, command: impl Into<String>) -> Self {
        Self { command: Some(command.into()), ..self }
    }

    pub fn invalid(message: impl Into<String>, advice: impl Into<String>) -> Self {
        Self::new(ProblemCode::Invalid, message, advice)
    }

    pub fn refused(message: impl Into<String>, advice: impl Into<String>) -> Self {
        Self::new(ProblemCode::Refused, message, advice)
    }

    /// Whether the work was ended from outside, by a stop or a time limit, rather than failing by itself.
    pub fn is_interruption(&self) -> bool {
        matches!(self.code, ProblemCode::Stopped | ProblemCode::TimedOut)
    }

    pub fn internal(cause: impl fmt::Display) -> Self {
        Self::new(
            ProblemCode::Internal,
            format!("Drover hit an error of its own: {cause}."),
            "Try again. The log in the data folder has the details.",
        )
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.message, self.advice)
    }
}

impl std::error::Error for Problem {}
