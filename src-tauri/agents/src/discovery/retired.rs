//! Kinds of sign-in that no longer work. No provider is asked, so each check gives no problem where the files
//! leave room for a sign-in that does.

use std::path::{Path, PathBuf};

use drover_protocol::{Problem, ProblemCode};
use serde_json::Value;

use super::{
    home,
    sign_in::{json_file, set},
};
use crate::{adapter::Env, json::Loose};

const GOOGLE_PROJECT_VARIABLES: [&str; 2] = ["GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_PROJECT_ID"];
const PERSONAL_GOOGLE_DOMAINS: [&str; 2] = ["gmail.com", "googlemail.com"];

/// For a Gemini CLI that is signed in with Google. That now takes a Gemini Code Assist licence, which goes with
/// a Google Cloud project. An organisation's account may get its project from a repository's `.env`, so an
/// address at another domain than Gmail's is taken to work.
pub async fn gemini_for_individuals(home: &Path, env: &Env) -> Option<Problem> {
    let accounts = json_file(home.join(".gemini/google_accounts.json")).await.unwrap_or_default();
    let address = accounts["active"].text().trim().to_lowercase();
    let may_be_of_organisation =
        address.rsplit_once('@').is_some_and(|(_, domain)| !PERSONAL_GOOGLE_DOMAINS.contains(&domain));
    let mut has_project = set(env, &GOOGLE_PROJECT_VARIABLES).is_some();
    for file in [".gemini/.env", ".env"] {
        has_project |= tokio::fs::read_to_string(home.join(file)).await.is_ok_and(|text| sets_project(&text));
    }
    (!may_be_of_organisation && !has_project).then(|| {
        Problem::new(
            ProblemCode::SignInRetired,
            "Gemini CLI is signed in with an individual Google account, which it no longer serves: free, Google AI \
             Pro and Ultra accounts moved to Antigravity CLI on 18 June 2026.",
            "Run `gemini`, and use /auth to choose a paid Gemini API key or Vertex AI. If the account has a Gemini \
             Code Assist licence, set GOOGLE_CLOUD_PROJECT to its project instead.",
        )
    })
}

fn sets_project(dotenv: &str) -> bool {
    let mut pairs = dotenv.trim_start_matches('\u{feff}').lines().filter_map(|line| line.split_once('='));
    pairs.any(|(name, value)| {
        let name = name.trim().trim_start_matches("export ").trim();
        GOOGLE_PROJECT_VARIABLES.contains(&name) && !value.trim().trim_matches(['"', '\'']).is_empty()
    })
}

/// `saved` is OpenCode's `auth.json`. A plugin of the user's may still put the sign-in to use.
pub async fn claude_subscription_in_opencode(saved: &Value, env: &Env) -> Option<Problem> {
    (saved["anthropic"]["type"] == "oauth" && !opencode_may_have_plugins(env).await).then(|| {
        Problem::new(
            ProblemCode::SignInRetired,
            "OpenCode is signed in with a Claude Pro or Max subscription, which it has not supported since 1.3.0.",
            "Run `opencode auth login` and give an API key or another provider, or use the subscription with Claude \
             Code.",
        )
    })
}

async fn opencode_may_have_plugins(env: &Env) -> bool {
    let config = env.get("XDG_CONFIG_HOME").map(PathBuf::from).or_else(|| Some(home(env)?.join(".config")));
    let folder = config.unwrap_or_default().join("opencode");
    let mut found = set(env, &["OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR", "OPENCODE_CONFIG_CONTENT"])
        .is_some()
        || ["plugin", "plugins"].iter().any(|name| folder.join(name).is_dir());
    for file in ["opencode.json", "opencode.jsonc", "config.json"] {
        found |= json_file(folder.join(file)).await.is_some_and(|config| !config["plugin"].list().is_empty());
    }
    found
}

/// Copilot CLI ignores a classic personal access token of GitHub's.
pub fn holds_classic_token(env: &Env, variable: &str) -> bool {
    env.get(variable).is_some_and(|token| token.trim().starts_with("ghp_"))
}

/// Finds a classic token in Copilot CLI's own variable. One in `GH_TOKEN` does not count, as it is often there for
/// other tools, beside a `copilot login`.
pub fn classic_token_in_copilot(env: &Env) -> Option<Problem> {
    holds_classic_token(env, "COPILOT_GITHUB_TOKEN").then(|| {
        Problem::new(
            ProblemCode::SignInRetired,
            "COPILOT_GITHUB_TOKEN holds a classic personal access token, which Copilot CLI does not accept.",
            "Put a fine-grained token with the Copilot Requests permission there, or unset it and run `copilot login`.",
        )
    })
}
