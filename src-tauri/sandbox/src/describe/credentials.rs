//! The user's credentials on the disk. Those that an install needs for its registry stay.

use std::{fs, path::PathBuf};

use super::{Folders, Request, clis, is_part_of_project, machine::START_UP_FILES, variables};
use crate::{Access, Plan};

/// Keys and tokens, keyrings, browsers' profiles and shells' histories, under the home folder.
const HIDDEN: &str = ".ssh .gnupg .aws .azure .kube .minikube .docker .oci .config/gcloud .config/doctl .config/hcloud \
    .config/gh .config/hub .config/glab-cli .config/github-copilot .git-credentials .config/git/credentials .netrc \
    .pypirc .gem/credentials .local/share/gem/credentials .config/containers/auth.json .pgpass .my.cnf .mylogin.cnf \
    .vault-token .terraformrc .terraform.d/credentials.tfrc.json .pulumi/credentials.json .fly/config.yml .s3cfg .boto \
    .config/rclone .config/sops .config/age .config/op .1password .config/stripe .config/netlify .config/.wrangler \
    .wrangler/config .local/share/com.vercel.cli .config/configstore/firebase-tools.json .sentryclirc .databrickscfg \
    .kaggle .cache/huggingface/token .cache/huggingface/stored_tokens .secrets .password-store .pki \
    .local/share/keyrings .local/share/kwalletd .Xauthority .mozilla .thunderbird .config/mozilla .config/google-chrome \
    .config/chromium .config/BraveSoftware .config/microsoft-edge .config/vivaldi .config/Slack .config/Signal .var/app \
    snap/firefox snap/chromium .cache/mozilla .cache/google-chrome .cache/chromium .bash_history .zsh_history \
    .local/share/fish/fish_history .local/share/atuin .psql_history .mysql_history .python_history .node_repl_history";
/// The same, where macOS has them.
const HIDDEN_ON_MACOS: [&str; 12] = [
    ".zsh_sessions",
    "Library/Application Support/BraveSoftware",
    "Library/Application Support/Firefox",
    "Library/Application Support/Google/Chrome",
    "Library/Application Support/Microsoft Edge",
    "Library/Application Support/Signal",
    "Library/Application Support/Slack",
    "Library/Application Support/com.vercel.cli",
    "Library/Cookies",
    "Library/Mail",
    "Library/Messages",
    "Library/Safari",
];
/// The variables that say where else such files are.
const POINTERS: &str = "KUBECONFIG GNUPGHOME GH_CONFIG_DIR DOCKER_CONFIG AWS_SHARED_CREDENTIALS_FILE AWS_CONFIG_FILE \
    AZURE_CONFIG_DIR CLOUDSDK_CONFIG GOOGLE_APPLICATION_CREDENTIALS PASSWORD_STORE_DIR PGPASSFILE NETRC XAUTHORITY";
/// A project's own settings for its registries.
const PROJECT_REGISTRY_FILES: [&str; 3] = [".npmrc", ".yarnrc.yml", "bunfig.toml"];

/// Hides the credentials. Returns the text of the registry settings that stay, which may name variables.
pub fn hide(plan: &mut Plan, request: &Request, folders: &Folders, needs: &clis::Needs) -> String {
    let mut paths: Vec<PathBuf> = HIDDEN.split_whitespace().map(|path| folders.at(path)).collect();
    if cfg!(target_os = "macos") {
        paths.extend(HIDDEN_ON_MACOS.map(|path| folders.at(path)));
    }
    paths.extend(clis::sign_in_files(folders));
    paths.extend(clis::known_sign_in_files(request.program, folders));
    for variable in POINTERS.split_whitespace().filter(|name| !variables::is_wanted(name, request, needs)) {
        let named = request.env.get(variable).into_iter().flat_map(std::env::split_paths);
        paths.extend(named.filter(|path| path.is_absolute() && !folders.home.starts_with(path)));
    }
    for path in paths.into_iter().filter(|path| !needs.has(path) && !path.starts_with("/dev")) {
        if !path.exists() {
            plan.missing_secrets.push(path);
        } else if !is_part_of_project(&path, request, folders) {
            plan.set(path, Access::Hidden);
        }
    }

    let in_project = [request.top, request.folder].into_iter();
    let in_project = in_project.flat_map(|folder| PROJECT_REGISTRY_FILES.map(|name| folder.join(name)));
    let mut kept: String = in_project.filter(|file| file.is_file()).flat_map(fs::read_to_string).collect();
    for (name, value) in
        request.env.iter().filter(|(name, _)| name.eq_ignore_ascii_case("npm_config_registry"))
    {
        kept += &format!("\n{name}={value}\n");
    }
    let npm = folders.named("NPM_CONFIG_USERCONFIG").unwrap_or_else(|| folders.at(".npmrc"));
    kept += &filter(plan, npm, |text| without_unused_npm_tokens(text, &kept));
    for file in [".cargo/credentials.toml", ".cargo/credentials"] {
        filter(plan, folders.at(file), without_crates_io_token);
    }
    kept
}

/// Blanks the hidden variables' values in the shell's start-up files, or each new shell would set them again.
pub fn hide_in_shell_files(plan: &mut Plan, request: &Request, folders: &Folders) {
    let secrets = variables::hidden_secrets(request.env, &plan.env);
    if secrets.is_empty() {
        return;
    }
    for file in START_UP_FILES.split_whitespace().map(|file| folders.at(file)) {
        if !is_part_of_project(&file, request, folders) {
            filter(plan, file, |text| {
                secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, ""))
            });
        }
    }
}

/// Shows the run what `keep` leaves of a file, and returns that.
fn filter(plan: &mut Plan, file: PathBuf, keep: impl FnOnce(&str) -> String) -> String {
    let Ok(text) = fs::read_to_string(&file) else { return String::new() };
    let kept = keep(&text);
    if kept != text {
        plan.set(file, Access::Text(kept.clone()));
    }
    kept
}

/// Drops the tokens for hosts that no `registry` line names, here or in `other_settings`. Those serve only to publish.
fn without_unused_npm_tokens(text: &str, other_settings: &str) -> String {
    let settings = text.lines().chain(other_settings.lines()).filter_map(|line| line.split_once('='));
    let registries: Vec<&str> = settings
        .filter(|(key, _)| key.trim().to_lowercase().ends_with("registry"))
        .map(|(_, url)| url)
        .collect();
    let is_kept =
        |line: &&str| match line.trim_start().strip_prefix("//").and_then(|rest| rest.split_once('/')) {
            Some((host, _)) => registries.iter().any(|url| url.contains(&format!("//{host}"))),
            None => true,
        };
    text.split_inclusive('\n').filter(is_kept).collect()
}

/// Drops the `[registry]` table, whose token serves only to publish. Private registries are under `[registries]`.
fn without_crates_io_token(text: &str) -> String {
    let mut is_kept = true;
    let mut kept = String::new();
    for line in text.split_inclusive('\n') {
        if line.trim_start().starts_with('[') {
            is_kept = !line.trim_start().starts_with("[registry]");
        }
        if is_kept {
            kept += line;
        }
    }
    kept
}
