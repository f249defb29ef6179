//! The variables that a run has in its sandbox.

use super::{Request, clis::Needs};
use crate::{CAN_MOUNT, Env};

/// These lead to the user's credentials, sessions or desktop.
const POINTERS: &str = "SSH_AUTH_SOCK SSH_AGENT_PID SSH_ASKPASS GIT_ASKPASS SUDO_ASKPASS GPG_AGENT_INFO GNUPGHOME KRB5CCNAME \
    GNOME_KEYRING_CONTROL DBUS_SESSION_BUS_ADDRESS DISPLAY WAYLAND_DISPLAY XAUTHORITY SESSION_MANAGER TMUX STY \
    VSCODE_IPC_HOOK_CLI VSCODE_GIT_IPC_HANDLE KUBECONFIG DOCKER_HOST DOCKER_CONTEXT DOCKER_CONFIG DOCKER_CERT_PATH \
    CONTAINER_HOST GH_CONFIG_DIR AWS_PROFILE AWS_CONFIG_FILE AWS_WEB_IDENTITY_TOKEN_FILE CLOUDSDK_CONFIG";
/// A variable holds a credential if its name starts with a service's and has one of these words.
const SECRET_WORDS: [&str; 9] =
    ["KEY", "TOKEN", "SECRET", "PASSWORD", "CREDENTIALS", "AUTH", "SESSION", "PAT", "PASSPHRASE"];
/// The services on which a credential lets a program act as the user, apart from those of models.
const SERVICES: &str = "AWS AZURE ARM GOOGLE GCP GCLOUD CLOUDSDK OCI ALIBABA IBMCLOUD DIGITALOCEAN DO HCLOUD LINODE VULTR SCW \
    CLOUDFLARE CF GH GITHUB GITLAB GL GLAB BITBUCKET GITEA HOMEBREW NPM NODE_AUTH PYPI TWINE UV_PUBLISH POETRY_PYPI \
    CARGO_REGISTRY GEM_HOST RUBYGEMS NUGET DOCKER DOCKERHUB HEROKU VERCEL NETLIFY FLY RAILWAY RENDER FIREBASE \
    SUPABASE_ACCESS EXPO PULUMI TF TFE VAULT CONSUL NOMAD DOPPLER OP BW SOPS GPG SSH SLACK DISCORD TELEGRAM TWILIO \
    SENDGRID MAILGUN SENTRY_AUTH DATADOG DD PAGERDUTY JIRA ATLASSIAN LINEAR NOTION CIRCLE CIRCLECI BUILDKITE SNYK \
    DATABRICKS SNOWFLAKE KAGGLE WANDB TAILSCALE NGROK CLAUDE CODEX COPILOT OPENCODE";
/// How the names of model providers' keys start.
pub const MODEL_PROVIDERS: &[&str] = &[
    "ANTHROPIC_",
    "OPENAI_",
    "AZURE_OPENAI_",
    "GEMINI_",
    "GOOGLE_API_KEY",
    "GOOGLE_GENERATIVE_AI_",
    "OPENROUTER_",
    "GROQ_",
    "MISTRAL_",
    "DEEPSEEK_",
    "XAI_",
    "TOGETHER_",
    "FIREWORKS_",
    "CEREBRAS_",
    "DASHSCOPE_",
    "MOONSHOT_",
    "HF_",
];
/// A shorter value could match other text in a file.
const SECRET_BYTES_MIN: usize = 8;
/// Git cannot sign with the keys hidden, and a clean-up in the background would be cut off with the run. Unlike git's
/// numbered variables, this one survives a CLI that drops every name with `KEY` in it.
const GIT_SETTINGS: &str = "'commit.gpgsign=false' 'tag.gpgsign=false' 'gc.auto=0' 'maintenance.auto=false'";

/// Returns the run's variables. `registry_settings` is text that may name more variables to keep.
pub fn for_run(request: &Request, needs: &Needs, registry_settings: &str) -> Env {
    let mut env = request.env.clone();
    env.retain(|name, _| {
        let is_hidden = is_credential(name) || POINTERS.split_whitespace().any(|pointer| pointer == name);
        !is_hidden || is_wanted(name, request, needs) || names(registry_settings, name)
    });
    let temp = if CAN_MOUNT { "/tmp".to_owned() } else { request.temp.display().to_string() };
    for name in ["TMPDIR", "TMP", "TEMP"] {
        if name == "TMPDIR" || env.contains_key(name) {
            env.insert(name.to_owned(), temp.clone());
        }
    }
    // Chromium does not start unless it can write beside its profiles, which are hidden.
    env.insert("CHROME_CONFIG_HOME".to_owned(), format!("{temp}/.chrome"));
    let git_settings = env.entry("GIT_CONFIG_PARAMETERS".to_owned()).or_default();
    *git_settings = format!("{git_settings} {GIT_SETTINGS}").trim_start().to_owned();
    // pnpm cannot link from one mount to another, and would answer that with a store in the project.
    if CAN_MOUNT
        && request.top.join("pnpm-lock.yaml").exists()
        && let Some(home) = request.env.get("HOME")
    {
        let store =
            env.get("PNPM_HOME").cloned().unwrap_or_else(|| format!("{home}/.local/share/pnpm")) + "/store";
        for name in ["npm_config_store_dir", "pnpm_config_store_dir"] {
            env.entry(name.to_owned()).or_insert_with(|| store.clone());
        }
    }
    env
}

/// Says whether the CLI signs in with the variable, or the user has asked for it.
pub fn is_wanted(name: &str, request: &Request, needs: &Needs) -> bool {
    needs.variables.iter().any(|start| name.starts_with(start))
        || request.program.own_env.contains_key(name)
        || request.containment.opened.iter().any(|opened| opened == name)
        || is_credential(name) && names(&needs.settings_text, name)
}

/// Lists the values of the credentials that `all` has and `kept` lacks.
pub fn hidden_secrets<'a>(all: &'a Env, kept: &Env) -> Vec<&'a str> {
    let hidden = all.iter().filter(|(name, _)| is_credential(name) && !kept.contains_key(*name));
    let values = hidden.map(|(_, value)| value.as_str());
    values
        .filter(|value| value.len() >= SECRET_BYTES_MIN && !kept.values().any(|other| other == value))
        .collect()
}

fn is_credential(name: &str) -> bool {
    let of_service = |service: &str| name.strip_prefix(service).is_some_and(|rest| rest.starts_with('_'));
    let is_known = SERVICES.split_whitespace().any(of_service)
        || MODEL_PROVIDERS.iter().any(|start| name.starts_with(start));
    // These are npm's settings for a registry.
    let is_setting = name.starts_with("NPM_CONFIG_");
    is_known && !is_setting && name.split('_').any(|word| SECRET_WORDS.contains(&word))
}

/// Says whether settings ask for a variable's value, as `${NAME}`, `{env:NAME}` and `env_key = "NAME"` do. A JSON key of
/// that name sets it instead.
fn names(settings: &str, variable: &str) -> bool {
    settings.match_indices(variable).any(|(at, _)| {
        let (before, after) = (&settings[..at], &settings[at + variable.len()..]);
        let is_whole = !after.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
        is_whole && before.ends_with(['$', '{', ':', '"', '\'']) && !after.starts_with("\":")
    })
}
