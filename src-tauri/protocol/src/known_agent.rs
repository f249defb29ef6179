//! The agents that speak the Agent Client Protocol, and that Drover offers if they are on the PATH.
//!
//! An agent is one row here, and has no code of its own. `docs/more-agents.md` shows the table to users.

/// What Drover knows of one agent. Lists of paths and names are separated by spaces.
#[derive(Debug, PartialEq)]
pub struct KnownAgent {
    /// The name of its runtime.
    pub name: &'static str,
    pub title: &'static str,
    pub program: &'static str,
    /// What makes the program speak the protocol.
    pub args: &'static [&'static str],
    /// What each run gets, unless the user has set it.
    pub variables: &'static [(&'static str, &'static str)],
    pub install_command: &'static str,
    pub sign_in_command: &'static str,
    /// What `--version` may print before the number. A program that prints anything else only has the same name.
    pub version_labels: &'static [&'static str],
    /// The scenarios in `tests/e2e/scenarios` pass on it.
    pub is_tested: bool,
    /// It is built on OpenCode, and ends and counts its turns as that does.
    pub is_like_opencode: bool,
    /// How the names start of the methods that it adds to the protocol.
    pub own_methods: &'static str,
    /// What a repository can hold that makes it start a program or stop asking.
    pub repo_config: &'static str,
    pub files: AgentFiles,
}

/// Where an agent keeps its files, from the home folder.
#[derive(Debug, PartialEq)]
pub struct AgentFiles {
    /// The folders of its sessions and its sign-in, which a run may write.
    pub state: &'static str,
    /// The variable that moves the first of those.
    pub moved_by: Option<&'static str>,
    /// The names in those folders that could start a program or allow something, which a run may only read. A final `/`
    /// marks a folder.
    pub settings: &'static str,
    /// Folders of settings and policies in which it must be able to make files. What a run makes there is thrown away.
    pub shadowed: &'static str,
    /// The names in all those folders that can hold its sign-in, which are hidden from other CLIs' runs.
    pub sign_in: &'static str,
}

const UNTESTED: KnownAgent = KnownAgent {
    name: "",
    title: "",
    program: "",
    args: &["acp"],
    variables: &[],
    install_command: "",
    sign_in_command: "",
    version_labels: &[""],
    is_tested: false,
    is_like_opencode: false,
    own_methods: "",
    repo_config: "",
    files: FILES,
};
const FILES: AgentFiles = AgentFiles { state: "", moved_by: None, settings: "", shadowed: "", sign_in: "" };

pub static KNOWN_AGENTS: [KnownAgent; 10] = [
    KnownAgent {
        name: "qwen",
        title: "Qwen Code",
        program: "qwen",
        // Without the first two tools, it shows the model Drover's own from the start. The third cannot reach the user.
        args: &["--acp", "--exclude-tools=tool_search,tool_call,ask_user_question"],
        // It would start the turn before Drover's tools are there, and give up on an approval after five minutes.
        variables: &[
            ("QWEN_CODE_LEGACY_MCP_BLOCKING", "1"),
            ("QWEN_CODE_MCP_TOOL_IDLE_TIMEOUT_MS", "3600000"),
        ],
        install_command: "npm install -g @qwen-code/qwen-code",
        sign_in_command: "qwen",
        is_tested: true,
        own_methods: "qwen/ craft/",
        repo_config: ".qwen/settings.json .qwen/.env",
        files: AgentFiles {
            state: ".qwen",
            moved_by: Some("QWEN_HOME"),
            settings: "settings.json trustedFolders.json .env QWEN.md extensions/ commands/ skills/ agents/",
            sign_in: "oauth_creds.json settings.json .env",
            ..FILES
        },
        ..UNTESTED
    },
    KnownAgent {
        name: "kilo",
        title: "Kilo",
        program: "kilo",
        // These tools wait for an answer from the user, which the protocol cannot bring.
        variables: &[("KILO_PERMISSION", r#"{"question": "deny", "suggest": "deny"}"#)],
        install_command: "npm install -g @kilocode/cli",
        sign_in_command: "kilo auth login",
        is_tested: true,
        is_like_opencode: true,
        repo_config: "kilo.json kilo.jsonc opencode.json opencode.jsonc .kilo .kilocode",
        files: AgentFiles {
            state: ".local/share/kilo .local/state/kilo",
            shadowed: ".config/kilo .local/state/kilo-sandbox-policy",
            sign_in: "auth.json",
            ..FILES
        },
        ..UNTESTED
    },
    KnownAgent {
        name: "auggie",
        title: "Auggie",
        program: "auggie",
        args: &["--acp"],
        variables: &[("AUGMENT_DISABLE_AUTO_UPDATE", "1")],
        install_command: "npm install -g @augmentcode/auggie",
        sign_in_command: "auggie login",
        repo_config: ".augment/settings.json .augment/settings.local.json",
        files: AgentFiles {
            state: ".augment",
            settings: "settings.json rules/ commands/",
            sign_in: "session.json",
            ..FILES
        },
        ..UNTESTED
    },
    KnownAgent {
        name: "cursor",
        title: "Cursor CLI",
        program: "cursor-agent",
        install_command: "curl -fsS https://cursor.com/install | bash",
        sign_in_command: "cursor-agent login",
        repo_config: ".cursor/cli.json .cursor/hooks.json .cursor/mcp.json",
        files: AgentFiles {
            state: ".cursor .config/cursor",
            settings: "mcp.json hooks.json",
            sign_in: "auth.json",
            ..FILES
        },
        ..UNTESTED
    },
    KnownAgent {
        name: "droid",
        title: "Factory Droid",
        program: "droid",
        args: &["exec", "--output-format", "acp"],
        variables: &[("FACTORY_DROID_AUTO_UPDATE_ENABLED", "false")],
        install_command: "npm install -g droid",
        sign_in_command: "droid",
        repo_config: ".factory/settings.json .factory/settings.local.json .factory/hooks.json .factory/mcp.json",
        files: AgentFiles {
            state: ".factory",
            settings: "settings.json mcp.json hooks.json commands/ droids/ skills/",
            sign_in: "auth.json auth.v2.file",
            ..FILES
        },
        ..UNTESTED
    },
    KnownAgent {
        name: "goose",
        title: "goose",
        program: "goose",
        install_command: "brew install block-goose-cli",
        sign_in_command: "goose configure",
        // The tool for database migrations prints "goose version:".
        version_labels: &["", "goose"],
        files: AgentFiles {
            state: ".local/share/goose .local/state/goose",
            shadowed: ".config/goose",
            sign_in: "secrets.yaml",
            ..FILES
        },
        ..UNTESTED
    },
    KnownAgent {
        name: "grok",
        title: "Grok Build",
        program: "grok",
        args: &["agent", "stdio"],
        install_command: "npm install -g @xai-official/grok",
        sign_in_command: "grok login",
        version_labels: &["grok"],
        repo_config: ".grok/config.toml .grok/hooks",
        files: AgentFiles {
            state: ".grok",
            moved_by: Some("GROK_HOME"),
            settings: "config.toml hooks/ skills/ plugins/",
            sign_in: "auth.json",
            ..FILES
        },
        ..UNTESTED
    },
    KnownAgent {
        name: "kimi",
        title: "Kimi Code",
        program: "kimi",
        install_command: "npm install -g @moonshot-ai/kimi-code",
        sign_in_command: "kimi login",
        repo_config: ".kimi-code/mcp.json",
        files: AgentFiles {
            state: ".kimi-code",
            moved_by: Some("KIMI_CODE_HOME"),
            settings: "config.toml mcp.json AGENTS.md skills/ plugins/",
            sign_in: "credentials config.toml",
            ..FILES
        },
        ..UNTESTED
    },
    KnownAgent {
        name: "openhands",
        title: "OpenHands",
        program: "openhands",
        install_command: "uv tool install openhands --python 3.12",
        sign_in_command: "openhands",
        version_labels: &["OpenHands CLI"],
        repo_config: ".openhands/hooks.json",
        files: AgentFiles {
            state: ".openhands",
            moved_by: Some("OPENHANDS_PERSISTENCE_DIR"),
            settings: "agent_settings.json mcp.json hooks.json skills/",
            sign_in: "agent_settings.json",
            ..FILES
        },
        ..UNTESTED
    },
    KnownAgent {
        name: "vibe",
        title: "Mistral Vibe",
        program: "vibe-acp",
        args: &[],
        install_command: "uv tool install mistral-vibe",
        sign_in_command: "vibe --setup",
        version_labels: &["vibe-acp"],
        repo_config: ".vibe/config.toml .vibe/hooks.toml .vibe/tools",
        files: AgentFiles {
            state: ".vibe",
            moved_by: Some("VIBE_HOME"),
            settings: "config.toml hooks.toml trusted_folders.toml .env AGENTS.md agents/ prompts/ skills/ tools/",
            sign_in: ".env",
            ..FILES
        },
        ..UNTESTED
    },
];

impl KnownAgent {
    pub fn named(name: &str) -> Option<&'static Self> {
        KNOWN_AGENTS.iter().find(|known| known.name == name)
    }

    /// Reads the version from what `--version` has printed, if that is what this agent prints.
    pub fn version_in<'a>(&self, printed: &'a str) -> Option<&'a str> {
        let mut rests = printed
            .lines()
            .flat_map(|line| self.version_labels.iter().filter_map(|label| line.trim().strip_prefix(label)));
        rests.find_map(|rest| {
            let word = rest.split_whitespace().next()?.trim_start_matches('v');
            (word.starts_with(|c: char| c.is_ascii_digit()) && word.contains('.')).then_some(word)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_agent_is_told_from_a_program_of_the_same_name_by_its_version_line() {
        for (name, printed, version) in [
            ("goose", " 1.46.0\n", Some("1.46.0")),
            ("goose", "goose 1.10.0\n", Some("1.10.0")),
            ("goose", "goose version: v3.24.1\n", None),
            ("grok", "grok 1.0.58 (1a2b3c) [alpha]\n", Some("1.0.58")),
            ("grok", "1.0.1\n", None),
            ("kimi", "kimi, version 1.9.0\n", None),
            ("kilo", "Usage: kilo <filename>\n", None),
            ("openhands", "A warning\nOpenHands CLI 1.16.0\n", Some("1.16.0")),
        ] {
            assert_eq!(KnownAgent::named(name).unwrap().version_in(printed), version, "{printed}");
        }
    }
}
