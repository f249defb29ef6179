//! Keeps the sandbox that the user, the project or an administrator has set. With none set, Codex runs without.
//!
//! A kept sandbox has two leaks to close:
//!
//! - When the sandbox makes an approved command fail, Codex runs it again outside, unasked. It never does so if the
//!   profile denies reading some path. So the run gets a profile that extends the user's and denies one of the
//!   run's own files.
//! - The model may ask to run a command outside, and the request then looks like any other unless it gives a
//!   reason. So each command starts with a check (`hooks::fence`) that stops it outside, unless it was approved.

use std::path::{Path, PathBuf};

use drover_protocol::{
    Guard,
    session::{Failure, Launch},
};
use serde_json::{Map, Value, json};

use super::{hooks, restricted::put};
use crate::{
    adapter::{guard, paths},
    json::Loose,
};

const READ_ONLY: &str = ":read-only";
const WORKSPACE: &str = ":workspace";
const FULL_ACCESS: &str = ":danger-full-access";
const RUN_PROFILE: &str = "drover-run";
/// Codex keeps these read-only at the top of a writable folder.
const PROTECTED: [&str; 4] = [".git", ".codex", ".agents", ".aws"];
const EXTENDS_MAX: usize = 16;

/// A sandbox as one settings file sets it.
#[derive(Clone, PartialEq)]
struct Choice {
    /// A permission profile's name.
    profile: String,
    /// `[sandbox_workspace_write]`, which applies only beside `sandbox_mode`.
    options: Value,
}

impl Choice {
    fn named(profile: &str) -> Self {
        Self { profile: profile.to_owned(), options: Value::Null }
    }

    fn explicit(file: &Value, options: &Value) -> Option<Self> {
        match (file["default_permissions"].filled(), file["sandbox_mode"].text()) {
            (Some(profile), _) => Some(Self::named(profile)),
            (_, "read-only") => Some(Self::named(READ_ONLY)),
            (_, "workspace-write") => Some(Self { options: options.clone(), ..Self::named(WORKSPACE) }),
            (_, "danger-full-access") => Some(Self::named(FULL_ACCESS)),
            _ => None,
        }
    }

    /// Settings that tune the default sandbox count as choosing it.
    fn implied(file: &Value) -> Option<Self> {
        let options = &file["sandbox_workspace_write"];
        let relies_on_it =
            options.is_object() || file["approval_policy"]["granular"]["sandbox_approval"] == false;
        relies_on_it.then(|| Self { options: options.clone(), ..Self::named(WORKSPACE) })
    }

    /// `None` if neither is known to lie within the other.
    fn stricter(mut self, other: Self) -> Option<Self> {
        match (self.profile.as_str(), other.profile.as_str()) {
            (FULL_ACCESS, _) | (WORKSPACE, READ_ONLY) => Some(other),
            (_, FULL_ACCESS) | (READ_ONLY, WORKSPACE) => Some(self),
            (one, another) if one == another => {
                let strict = [
                    ("network_access", false),
                    ("exclude_slash_tmp", true),
                    ("exclude_tmpdir_env_var", true),
                ];
                for (option, value) in strict {
                    if other.options[option] == value {
                        put(&mut self.options, &[option], value.into());
                    }
                }
                Some(self)
            }
            _ => None,
        }
    }
}

/// What Codex has answered about its settings.
#[derive(Default)]
pub struct Answers {
    pub config: Value,
    pub requirements: Value,
    pub profiles: Value,
}

impl Answers {
    fn allows(&self, profile: &str) -> bool {
        !self.profiles["data"]
            .list()
            .iter()
            .any(|listed| listed["id"] == profile && listed["allowed"] == false)
    }

    /// The layers come highest first.
    fn own_choice(&self) -> Option<Choice> {
        let config = &self.config["config"];
        let layers = self.config["layers"].list().iter().filter(|layer| layer["disabledReason"].is_null());
        let mut files = layers.map(|layer| &layer["config"]).chain([config]);
        files
            .find_map(|file| Choice::explicit(file, &config["sandbox_workspace_write"]))
            .or_else(|| self.requirements["defaultPermissions"].filled().map(Choice::named))
            .or_else(|| Choice::implied(config))
    }

    fn within_requirements(&self, choice: Choice) -> Choice {
        if self.allows(&choice.profile) {
            return choice;
        }
        let workspace = (choice.profile == FULL_ACCESS).then_some(WORKSPACE);
        let mut others = workspace.into_iter().chain([READ_ONLY]);
        let allowed = self.requirements["defaultPermissions"].filled().or(others.find(|it| self.allows(it)));
        Choice::named(allowed.unwrap_or(READ_ONLY))
    }
}

/// The sandbox of a run, and the one that the session is left with.
pub struct Sandbox {
    /// The profile that the run uses. `None` for no sandbox.
    profile: Option<String>,
    /// The profiles that only this run has, by their key in the settings.
    added: Map<String, Value>,
    /// As `thread/settings/update` takes it.
    pub users_own: Value,
    /// The setting, for people.
    pub name: String,
    /// Folders, and whether they may be written. The deepest one that holds a path decides.
    access: Vec<(PathBuf, bool)>,
}

impl Default for Sandbox {
    fn default() -> Self {
        let users_own = json!({"permissions": WORKSPACE});
        Self { profile: None, added: Map::new(), users_own, name: String::new(), access: Vec::new() }
    }
}

impl Sandbox {
    pub fn choose(
        answers: &Answers,
        projects: &[Value],
        launch: &Launch,
        private: &Path,
        home: Option<&Path>,
    ) -> Result<Self, Failure> {
        let own = answers.own_choice();
        let mut choice = own.clone().unwrap_or(Choice::named(FULL_ACCESS));
        for file in projects {
            let Some(wanted) =
                Choice::explicit(file, &file["sandbox_workspace_write"]).or(Choice::implied(file))
            else {
                continue;
            };
            match choice.clone().stricter(wanted.clone()) {
                Some(stricter) => choice = stricter,
                None => {
                    let words = format!(
                        "The project sets Codex's permissions to `{}`, and other settings to `{}`. Codex cannot \
                         apply both, so the project's would be lost.",
                        wanted.profile, choice.profile
                    );
                    guard::require_waiver(launch, Guard::CodexSandbox, words)?;
                }
            }
        }
        let choice = answers.within_requirements(choice);
        if choice.profile == FULL_ACCESS {
            let profile = if own.is_some() { FULL_ACCESS } else { WORKSPACE };
            return Ok(Self { users_own: json!({"permissions": profile}), ..Self::default() });
        }

        // A project cannot redefine a profile of the user's.
        let defined = &answers.config["config"]["permissions"];
        let mut added: Map<_, _> = projects
            .iter()
            .flat_map(|file| file["permissions"].fields())
            .filter(|(name, _)| defined[name].is_null())
            .map(|(name, profile)| (name.clone(), profile.clone()))
            .collect();
        // The user's own Codex may not know a profile of the project's, and would then refuse the session.
        let users_own = if added.contains_key(&choice.profile) { &Choice::named(READ_ONLY) } else { &choice };
        // An administrator's list of profiles has no room for one more. The fence then stops the second attempt.
        let mut profile = choice.profile.clone();
        if answers.requirements["allowedPermissionProfiles"].is_null() {
            profile = RUN_PROFILE.to_owned();
            added.insert(profile.clone(), run_profile(&choice, private));
        }
        let definition = |name: &str| added.get(name).unwrap_or(&defined[name]);
        let chain =
            std::iter::successors(Some(definition(&profile)), |it| it["extends"].filled().map(definition));
        let access = chain.take(EXTENDS_MAX).flat_map(|it| unwritable(it, &launch.folder, home)).collect();
        Ok(Self {
            profile: Some(profile),
            added: added.into_iter().map(|(name, it)| (format!("permissions.{name}"), it)).collect(),
            users_own: as_update(users_own),
            name: choice.profile.trim_start_matches(':').to_owned(),
            access,
        })
    }

    pub fn is_on(&self) -> bool {
        self.profile.is_some()
    }

    pub fn add_to_thread(&self, params: &mut Value) {
        // A thread that starts out writable may mark the folder as trusted in the user's config.toml.
        let Some(profile) = &self.profile else {
            params["sandbox"] = json!("read-only");
            return;
        };
        params["permissions"] = json!(profile);
        params["config"]["default_permissions"] = json!(profile);
        self.added.iter().for_each(|(key, profile)| params["config"][key] = profile.clone());
    }

    pub fn add_to_turn(&self, params: &mut Value) {
        match &self.profile {
            Some(profile) => params["permissions"] = json!(profile),
            None => params["sandboxPolicy"] = json!({"type": "dangerFullAccess"}),
        }
    }

    /// `policy` is Codex's summary of the thread's sandbox.
    pub fn note_writable(&mut self, policy: &Value, folder: &Path) {
        if policy["type"] != "workspaceWrite" {
            return;
        }
        let listed = policy["writableRoots"].list().iter().map(|root| Path::new(root.text()));
        let temp = (policy["excludeSlashTmp"] == false).then_some(Path::new("/tmp"));
        for root in listed.chain([folder]).chain(temp) {
            self.access.push((root.to_owned(), true));
            self.access.extend(PROTECTED.map(|name| (root.join(name), false)));
        }
    }

    /// Codex makes an approved edit wherever it is, so the sandbox does not stop one.
    pub fn may_write(&self, path: &Path) -> bool {
        let path = paths::normalize(path);
        let holders = self.access.iter().filter(|(folder, _)| path.starts_with(folder));
        let deepest = holders.max_by_key(|(folder, writable)| (folder.components().count(), !writable));
        !self.is_on() || deepest.is_some_and(|(_, writable)| *writable)
    }
}

fn run_profile(Choice { profile, options }: &Choice, private: &Path) -> Value {
    let (folder, file) = (private.to_string_lossy(), private.join(hooks::PLAN_FILE));
    let mut run = json!({"extends": profile, "filesystem": {folder: "read", file.to_string_lossy(): "deny"}});
    if options["network_access"] == true {
        run["network"]["enabled"] = json!(true);
    }
    for root in options["writable_roots"].list() {
        run["workspace_roots"][root.text()] = json!(true);
    }
    for (option, place) in [("exclude_slash_tmp", ":slash_tmp"), ("exclude_tmpdir_env_var", ":tmpdir")] {
        if options[option] == true {
            run["filesystem"][place] = json!("read");
        }
    }
    run
}

fn as_update(Choice { profile, options }: &Choice) -> Value {
    if options.is_null() {
        return json!({"permissions": profile});
    }
    json!({"sandboxPolicy": {
        "type": "workspaceWrite",
        "writableRoots": options["writable_roots"].list(),
        "networkAccess": options["network_access"] == true,
        "excludeSlashTmp": options["exclude_slash_tmp"] == true,
        "excludeTmpdirEnvVar": options["exclude_tmpdir_env_var"] == true,
    }})
}

/// The paths that a profile names and does not let be written.
fn unwritable(profile: &Value, folder: &Path, home: Option<&Path>) -> Vec<(PathBuf, bool)> {
    let mut paths = Vec::new();
    for (place, access) in profile["filesystem"].fields() {
        let base = match (place.as_str(), place.strip_prefix("~/").zip(home)) {
            (":workspace_roots", _) => folder.to_owned(),
            (_, Some((rest, home))) => home.join(rest),
            _ => PathBuf::from(place),
        };
        if access.filled().is_some_and(|access| access != "write") {
            paths.push(base.clone());
        }
        paths.extend(
            access.fields().filter(|(_, access)| *access != "write").map(|(path, _)| base.join(path)),
        );
    }
    paths.into_iter().map(|path| (path, false)).collect()
}
