use crate::{Problem, Time};

codes! {
    /// Which CLI a runtime is, and so how Drover talks to it.
    pub enum RuntimeKind {
        Claude = "claude",
        Codex = "codex",
        Gemini = "gemini",
        Opencode = "opencode",
        Copilot = "copilot",
        /// Any other command that speaks the Agent Client Protocol.
        Acp = "acp",
        /// The tour's script. It is in no list, and its runs are in no usage totals.
        Practice = "practice",
    }

    /// What shows that one of the known ACP agents works with Drover.
    pub enum Proof {
        Untested = "untested",
        /// It has passed its latest trial on this machine.
        Tried = "tried",
        /// Drover's own tests run it.
        Tested = "tested",
    }

    #[derive(Default)]
    pub enum SignIn {
        #[default]
        Unknown = "unknown",
        SignedIn = "signed_in",
        SignedOut = "signed_out",
    }

    #[derive(Default)]
    pub enum Billing {
        #[default]
        Unknown = "unknown",
        ApiKey = "api_key",
        Subscription = "subscription",
    }
}

/// A CLI that Drover looks for by itself. Its kind's code is its name and its executable's.
#[derive(Debug, Clone, Copy)]
pub struct BuiltIn {
    pub kind: RuntimeKind,
    pub title: &'static str,
    pub package: &'static str,
    pub sign_in_command: &'static str,
}

pub const BUILT_IN: [BuiltIn; 5] = [
    BuiltIn {
        kind: RuntimeKind::Claude,
        title: "Claude Code",
        package: "@anthropic-ai/claude-code",
        sign_in_command: "claude auth login",
    },
    BuiltIn {
        kind: RuntimeKind::Codex,
        title: "Codex",
        package: "@openai/codex",
        sign_in_command: "codex login",
    },
    BuiltIn {
        kind: RuntimeKind::Gemini,
        title: "Gemini CLI",
        package: "@google/gemini-cli",
        sign_in_command: "gemini",
    },
    BuiltIn {
        kind: RuntimeKind::Opencode,
        title: "OpenCode",
        package: "opencode-ai",
        sign_in_command: "opencode auth login",
    },
    BuiltIn {
        kind: RuntimeKind::Copilot,
        title: "Copilot CLI",
        package: "@github/copilot",
        sign_in_command: "copilot login",
    },
];

impl BuiltIn {
    pub fn install_command(&self) -> String {
        format!("npm install -g {}", self.package)
    }
}

impl RuntimeKind {
    pub fn built_in(self) -> Option<&'static BuiltIn> {
        BUILT_IN.iter().find(|known| known.kind == self)
    }
}

plain! {
    /// What asking a CLI about itself found.
    #[derive(Default)]
    pub struct Health {
        pub version: Option<String>,
        pub sign_in: SignIn,
        pub billing: Billing,
        /// Where the credential comes from, such as `ANTHROPIC_API_KEY`. Never its value.
        pub billing_source: Option<String>,
        /// Why it cannot work now.
        pub problem: Option<Problem>,
    }

    pub struct Runtime {
        pub name: String,
        pub title: String,
        pub kind: RuntimeKind,
        /// Set for a known ACP agent that Drover has found by itself.
        pub proof: Option<Proof>,
        pub enabled: bool,
        /// Turned on, and its executable is there.
        pub online: bool,
        /// Where its executable was found.
        pub path: Option<String>,
        /// The executable the user named, in place of the one on the PATH.
        pub path_override: Option<String>,
        /// The arguments that start an ACP agent.
        pub args: Vec<String>,
        /// Its version and sign-in are being read.
        pub probing: bool,
        #[serde(flatten)]
        pub health: Health,
        pub install_command: Option<String>,
        pub sign_in_command: Option<String>,
        pub checked_at: Option<Time>,
    }
}
