//! Gemini CLI's settings files, and the settings in them that Drover has no way to keep.

use std::path::{Path, PathBuf};

use drover_protocol::{
    FailureReason, Guard,
    session::{Failure, Launch},
};
use serde_json::Value;

use crate::{
    adapter::{Site, acp::settings},
    json::Loose,
};

pub const SETTINGS: &str = ".gemini/settings.json";
const SYSTEM_FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/GeminiCli"
} else if cfg!(windows) {
    r"C:\ProgramData\gemini-cli"
} else {
    "/etc/gemini-cli"
};

#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    /// The user or an administrator.
    User,
    /// The repository, in the run's folder.
    Folder,
    /// The repository, in the user's own checkout.
    Checkout,
}

pub struct File {
    pub path: PathBuf,
    pub settings: Value,
    pub owner: Owner,
    /// Gemini CLI itself will obey it.
    pub is_loaded: bool,
}

pub struct Files {
    /// The user's `.gemini` folder.
    pub home: Option<PathBuf>,
    /// Those that exist. A later one overrides an earlier one.
    pub all: Vec<File>,
}

impl Files {
    pub fn read(launch: &Launch, site: &Site) -> Result<Self, Failure> {
        let home = settings::path_in(site, "GEMINI_CLI_HOME").or_else(|| settings::home(site));
        let system = settings::path_in(site, "GEMINI_CLI_SYSTEM_SETTINGS_PATH")
            .unwrap_or_else(|| Path::new(SYSTEM_FOLDER).join("settings.json"));
        let defaults = settings::path_in(site, "GEMINI_CLI_SYSTEM_DEFAULTS_PATH")
            .unwrap_or_else(|| system.with_file_name("system-defaults.json"));
        let mut places = vec![(defaults, Owner::User)];
        places.extend(home.iter().map(|home| (home.join(SETTINGS), Owner::User)));
        let folders = settings::project_folders(launch).into_iter().zip([Owner::Folder, Owner::Checkout]);
        let folders = folders.filter(|(folder, _)| Some(*folder) != home.as_deref());
        places.extend(folders.map(|(folder, owner)| (folder.join(SETTINGS), owner)));
        places.push((system, Owner::User));
        let mut all = Vec::new();
        for (path, owner) in places {
            let is_loaded = owner == Owner::User || owner == Owner::Folder && launch.trust_repo_config;
            let settings = settings::read_json(&path)?;
            all.extend((!settings.is_null()).then_some(File { path, settings, owner, is_loaded }));
        }
        Ok(Self { home: home.map(|home| home.join(".gemini")), all })
    }

    pub fn of_folder(&self) -> Option<&Value> {
        self.all.iter().find(|file| file.owner == Owner::Folder).map(|file| &file.settings)
    }

    /// The value that Gemini CLI will use.
    pub fn setting(&self, pointer: &str) -> &Value {
        let mut loaded = self.all.iter().rev().filter(|file| file.is_loaded);
        loaded.find_map(|file| file.settings.pointer(pointer)).unwrap_or(&Value::Null)
    }

    pub fn extensions(&self) -> Vec<PathBuf> {
        self.home.iter().flat_map(|home| settings::entries(&home.join("extensions"))).collect()
    }

    pub fn system_policies(&self) -> PathBuf {
        Path::new(SYSTEM_FOLDER).join("policies")
    }

    pub fn has_system_policies(&self) -> bool {
        settings::entries(&self.system_policies()).iter().any(|file| is_toml(file))
    }

    pub fn admin_policy_paths(&self, launch: &Launch, site: &Site) -> Vec<PathBuf> {
        self.users_paths("adminPolicyPaths", "--admin-policy", launch, site)
    }

    /// The user's folder of policies is read only if they name no others.
    pub fn user_policy_paths(&self, launch: &Launch, site: &Site) -> Vec<PathBuf> {
        let named = self.users_paths("policyPaths", "--policy", launch, site);
        if named.is_empty() { self.home.iter().map(|home| home.join("policies")).collect() } else { named }
    }

    fn users_paths(&self, key: &str, flag: &str, launch: &Launch, site: &Site) -> Vec<PathBuf> {
        let files = self.all.iter().filter(|file| file.owner == Owner::User);
        let typed = files.flat_map(|file| file.settings[key].list()).filter_map(Loose::filled);
        let typed = typed.chain(settings::flag_values(&launch.args, flag));
        typed.map(|path| self.resolve(path, &launch.folder, site)).collect()
    }

    /// A path in a setting may start with `~` and hold variables.
    pub fn resolve(&self, typed: &str, folder: &Path, site: &Site) -> PathBuf {
        let part = |part: &str| {
            let name = part.strip_prefix('$').map(|name| name.trim_matches(['{', '}']));
            name.and_then(|name| site.env.get(name)).map_or(part, String::as_str).to_owned()
        };
        let path = PathBuf::from(typed.split('/').map(part).collect::<Vec<_>>().join("/"));
        match (path.strip_prefix("~"), self.home.as_deref().and_then(Path::parent)) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => folder.join(path),
        }
    }

    /// Whether it would start itself again inside a container or the like, where it cannot speak ACP.
    pub fn wants_container(&self, site: &Site) -> bool {
        let is_on = |value: &Value| value == true || value["enabled"] == true || is_yes(value.text());
        match site.env.get("GEMINI_SANDBOX").filter(|value| !value.trim().is_empty()) {
            _ if site.env.contains_key("SANDBOX") => false,
            Some(value) => is_yes(value),
            None => {
                let in_project =
                    |file: &File| file.owner != Owner::User && is_on(&file.settings["tools"]["sandbox"]);
                is_on(self.setting("/tools/sandbox")) || self.all.iter().any(in_project)
            }
        }
    }

    /// Fails if the run would lose a protection, or could spend money, that the user has not agreed to.
    pub fn check(&self, launch: &Launch, site: &Site) -> Result<(), Failure> {
        let losses =
            [(Guard::GeminiSandbox, self.lost_sandbox(site)), (Guard::GeminiHooks, self.lost_hooks(launch)?)];
        for (guard, words) in losses {
            if let Some(words) = words.filter(|_| !launch.waived_guards.contains(&guard)) {
                return Err(Failure::guard_lost(guard, words));
            }
        }
        let has_credits = self.setting("/security/auth/selectedType") == "oauth-personal";
        if has_credits && self.setting("/billing/overageStrategy") == "always" && !launch.paid_overage {
            let words = "Gemini CLI is set to go on with paid AI credits at its limit, and does not say when it \
                         does. Turn on paid_overage, or set billing.overageStrategy to \"ask\" in Gemini CLI.";
            return Err(Failure::new(FailureReason::Config, words));
        }
        Ok(())
    }

    fn lost_sandbox(&self, site: &Site) -> Option<String> {
        if self.wants_container(site) {
            let words = "Gemini CLI is set to run inside a sandbox (tools.sandbox or GEMINI_SANDBOX), where \
                         Drover cannot talk to it. It would run without that sandbox.";
            return Some(words.to_owned());
        }
        let pointer = "/security/toolSandboxing";
        let file = self
            .all
            .iter()
            .find(|file| !file.is_loaded && file.settings.pointer(pointer) == Some(&true.into()));
        file.filter(|_| self.setting(pointer) != true).map(|file| {
            format!(
                "{} turns on Gemini CLI's sandbox for commands, but Gemini CLI reads that file only in a trusted \
                 project, and only in the folder that it works in. Commands would run without the sandbox.",
                file.path.display()
            )
        })
    }

    /// An untrusted project's hooks are meant to stay off, so they are no loss.
    fn lost_hooks(&self, launch: &Launch) -> Result<Option<String>, Failure> {
        let disabled: Vec<_> =
            self.all.iter().flat_map(|file| file.settings["hooksConfig"]["disabled"].list()).collect();
        let has_hook = |settings: &Value| {
            let mut hooks =
                settings["hooks"]["BeforeTool"].list().iter().flat_map(|group| group["hooks"].list());
            hooks.any(|hook| !disabled.contains(&hook.get("name").unwrap_or(&hook["command"])))
        };
        let mut files = self.all.iter().filter(|file| file.owner == Owner::User || launch.trust_repo_config);
        let mut place = files.find(|file| has_hook(&file.settings)).map(|file| file.path.clone());
        for path in self.extensions().into_iter().map(|extension| extension.join("hooks/hooks.json")) {
            if place.is_none() && has_hook(&settings::read_json(&path)?) {
                place = Some(path);
            }
        }
        Ok(place.filter(|_| self.setting("/hooksConfig/enabled") != false).map(|path| {
            format!(
                "Gemini CLI does not run BeforeTool hooks when another program drives it, so the one in {} \
                 could not block anything.",
                path.display()
            )
        }))
    }
}

pub fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "toml")
}

fn is_yes(text: &str) -> bool {
    !["", "0", "false"].contains(&text.trim().to_lowercase().as_str())
}

/// Whether a repository's settings could start a program if Gemini CLI were to load them.
pub fn may_run_commands(settings: &Value) -> bool {
    let has_only = |value: &Value, keys: &str| {
        value.is_null()
            || value
                .as_object()
                .is_some_and(|it| it.keys().all(|key| keys.split(' ').any(|known| known == key)))
    };
    let harmless =
        "$schema adminPolicyPaths context general mcp mcpServers model output policyPaths tools ui";
    !(has_only(settings, harmless)
        && has_only(&settings["tools"], "allowed confirmationRequired core exclude")
        && has_only(&settings["mcp"], "allowed excluded"))
}
