//! Gemini CLI's settings files, and the other places that its rules come from.

use std::path::{Path, PathBuf};

use drover_protocol::session::{Failure, Launch};
use serde_json::Value;

use crate::{
    adapter::{LaunchContext, checkouts::Checkouts},
    json::Loose,
    settings::{self, folder},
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
    /// The run's folder, and then the user's own checkout if that is another. Gemini CLI looks in no folder above.
    pub project_folders: Vec<PathBuf>,
    /// The folder of each of the user's extensions.
    pub extensions: Vec<PathBuf>,
}

impl Files {
    pub fn read(launch: &Launch, context: &LaunchContext) -> Result<Self, Failure> {
        let home = settings::path_in(context.env, "GEMINI_CLI_HOME").or_else(|| settings::home(context.env));
        let system = settings::path_in(context.env, "GEMINI_CLI_SYSTEM_SETTINGS_PATH")
            .unwrap_or_else(|| Path::new(SYSTEM_FOLDER).join("settings.json"));
        let defaults = settings::path_in(context.env, "GEMINI_CLI_SYSTEM_DEFAULTS_PATH")
            .unwrap_or_else(|| system.with_file_name("system-defaults.json"));
        let mut places = vec![(defaults, Owner::User)];
        places.extend(home.iter().map(|home| (home.join(SETTINGS), Owner::User)));
        let project_folders = Checkouts::of(launch, context.env).starts();
        let folders = project_folders.iter().zip([Owner::Folder, Owner::Checkout]);
        let folders = folders.filter(|(folder, _)| Some(*folder) != home.as_ref());
        places.extend(folders.map(|(folder, owner)| (folder.join(SETTINGS), owner)));
        places.push((system, Owner::User));
        let mut all = Vec::new();
        for (path, owner) in places {
            let is_loaded = owner == Owner::User || owner == Owner::Folder && launch.trust_repo_config;
            let settings = settings::read_json(&path)?;
            if !settings.is_null() {
                all.push(File { path, settings, owner, is_loaded });
            }
        }
        let home = home.map(|home| home.join(".gemini"));
        let extensions = match &home {
            Some(home) => folder::entries(&home.join("extensions"))?,
            None => Vec::new(),
        };
        Ok(Self { home, all, project_folders, extensions })
    }

    pub fn of_folder(&self) -> Option<&Value> {
        self.all.iter().find(|file| file.owner == Owner::Folder).map(|file| &file.settings)
    }

    /// The value that Gemini CLI will use.
    pub fn setting(&self, pointer: &str) -> &Value {
        let mut loaded = self.all.iter().rev().filter(|file| file.is_loaded);
        loaded.find_map(|file| file.settings.pointer(pointer)).unwrap_or(&Value::Null)
    }

    pub fn system_policies(&self) -> PathBuf {
        Path::new(SYSTEM_FOLDER).join("policies")
    }

    pub fn has_system_policies(&self) -> bool {
        let files = folder::entries(&self.system_policies()).unwrap_or_default();
        files.iter().any(|file| file.extension().is_some_and(|extension| extension == "toml"))
    }

    pub fn admin_policy_paths(&self, launch: &Launch, context: &LaunchContext) -> Vec<PathBuf> {
        self.users_paths("adminPolicyPaths", "--admin-policy", launch, context)
    }

    /// The user's folder of policies is read only if they name no others.
    pub fn user_policy_paths(&self, launch: &Launch, context: &LaunchContext) -> Vec<PathBuf> {
        let named = self.users_paths("policyPaths", "--policy", launch, context);
        if named.is_empty() { self.home.iter().map(|home| home.join("policies")).collect() } else { named }
    }

    fn users_paths(&self, key: &str, flag: &str, launch: &Launch, context: &LaunchContext) -> Vec<PathBuf> {
        let files = self.all.iter().filter(|file| file.owner == Owner::User);
        let typed = files.flat_map(|file| file.settings[key].list()).filter_map(Loose::filled);
        let typed = typed.chain(settings::flag_values(&launch.args, flag));
        typed.map(|path| self.resolve(path, &launch.folder, context)).collect()
    }

    /// A path in a setting may start with `~` and hold variables.
    pub fn resolve(&self, typed: &str, folder: &Path, context: &LaunchContext) -> PathBuf {
        let part = |part: &str| {
            let name = part.strip_prefix('$').map(|name| name.trim_matches(['{', '}']));
            name.and_then(|name| context.env.get(name)).map_or(part, String::as_str).to_owned()
        };
        let path = PathBuf::from(typed.split('/').map(part).collect::<Vec<_>>().join("/"));
        match (path.strip_prefix("~"), self.home.as_deref().and_then(Path::parent)) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => folder.join(path),
        }
    }
}
