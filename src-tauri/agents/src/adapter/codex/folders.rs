//! Where Codex's settings are.

use std::path::{Path, PathBuf};

use drover_protocol::session::{Failure, Launch};
use serde_json::Value;

use crate::{
    adapter::{Env, checkouts::Checkouts, guard::ProjectHooks},
    settings,
};

const CONFIG_FILE: &str = "config.toml";
const HOOKS_FILE: &str = "hooks.json";

/// The folders that hold Codex's settings.
pub struct Folders {
    /// An administrator's.
    pub system: PathBuf,
    user: Option<PathBuf>,
    /// Each `.codex` from the repository's root down to the working folder.
    working: Vec<PathBuf>,
    /// The same in the user's own checkout, if that is another place.
    checkout: Vec<PathBuf>,
}

impl Folders {
    pub fn new(launch: &Launch, env: &Env) -> Self {
        let checkouts = Checkouts::of(launch, env);
        let user =
            settings::path_in(env, "CODEX_HOME").or_else(|| Some(checkouts.home.as_ref()?.join(".codex")));
        let system = match settings::path_in(env, "ProgramData").filter(|_| cfg!(windows)) {
            Some(data) => data.join("OpenAI/Codex"),
            None => "/etc/codex".into(),
        };
        let of_project = |folder: &Path| Some(folder.join(".codex")).filter(|it| Some(it) != user.as_ref());
        let working = checkouts.working.iter().map(PathBuf::as_path).filter_map(of_project).collect();
        let checkout = checkouts.own_only().filter_map(of_project).collect();
        Self { system, user, working, checkout }
    }

    /// Each folder, and whether Codex loads its rules itself.
    pub fn with_rules(&self, trusted: bool) -> impl Iterator<Item = (&PathBuf, bool)> {
        let own = [&self.system].into_iter().chain(&self.user).map(|folder| (folder, true));
        let working = self.working.iter().map(move |folder| (folder, trusted));
        own.chain(working).chain(self.checkout.iter().map(|folder| (folder, false)))
    }

    /// The project's `config.toml` files, the working folder's last.
    pub fn project_configs(&self) -> Result<Vec<Value>, Failure> {
        let folders = self.checkout.iter().chain(&self.working);
        folders.map(|folder| settings::read_toml(&folder.join(CONFIG_FILE))).collect()
    }

    pub fn project_hooks(&self) -> Result<Vec<ProjectHooks>, Failure> {
        let mut files = Vec::new();
        for folder in self.working.iter().chain(&self.checkout) {
            let can_load = self.working.contains(folder);
            let (config, hooks) = (folder.join(CONFIG_FILE), folder.join(HOOKS_FILE));
            files.push(ProjectHooks::new(config.clone(), &settings::read_toml(&config)?, can_load));
            files.push(ProjectHooks::new(hooks.clone(), &settings::read_json(&hooks)?, can_load));
        }
        Ok(files)
    }
}
