//! OpenCode's settings, merged from its files and variables in the order in which it merges them.

use std::path::{Path, PathBuf};

use drover_protocol::session::Failure;

use super::CONTENT;
use crate::{
    adapter::{Env, repository},
    settings::{self, OrderedJson, folder, front_matter},
};

const FILES: [&str; 2] = ["opencode.json", "opencode.jsonc"];
const MANAGED_FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/opencode"
} else if cfg!(windows) {
    r"C:\ProgramData\opencode"
} else {
    "/etc/opencode"
};
/// The fields of a Markdown file that matter here. Others need not be valid YAML, and often are not.
const FRONT_MATTER: [&str; 7] = ["agent", "disable", "hidden", "mode", "name", "permission", "tools"];

pub struct Config {
    pub merged: OrderedJson,
    /// Each file or variable by itself, with its name.
    pub sources: Vec<(String, OrderedJson)>,
}

impl Config {
    /// The user's and the administrator's settings, and those of the project in `folder`. Variables are put into
    /// a project's files only if it `is_trusted`, since the model is shown the rule that refuses it.
    pub fn read(env: &Env, folder: Option<&Path>, is_trusted: bool) -> Result<Self, Failure> {
        let home = settings::home(env);
        let global =
            settings::path_in(env, "XDG_CONFIG_HOME").or_else(|| Some(home.as_ref()?.join(".config")));
        let global = global.map(|folder| folder.join("opencode"));
        let project = folder.map(repository::folders).unwrap_or_default();
        let project_env = is_trusted.then_some(env);
        let mut config = Self { merged: OrderedJson::EMPTY, sources: Vec::new() };

        config.add_files(global.iter().map(|folder| folder.join("config.json")), Some(env))?;
        config.add_files(global.iter().flat_map(|folder| files_in(folder)), Some(env))?;
        config.add_files(settings::path_in(env, "OPENCODE_CONFIG"), Some(env))?;
        config.add_files(project.iter().flat_map(|folder| files_in(folder)), project_env)?;
        global.iter().try_for_each(|folder| config.add_markdown(folder))?;
        let of_project = project.iter().rev().map(|folder| (folder.join(".opencode"), project_env));
        let of_user = home.map(|home| home.join(".opencode")).into_iter();
        let of_user = of_user.chain(settings::path_in(env, "OPENCODE_CONFIG_DIR"));
        for (folder, env) in of_project.chain(of_user.map(|folder| (folder, Some(env)))) {
            config.add_files(files_in(&folder), env)?;
            config.add_markdown(&folder)?;
        }
        let variable =
            |name: &str| OrderedJson::parse(&fill(env.get(name).map_or("", String::as_str), Some(env)), name);
        config.add(CONTENT.to_owned(), variable(CONTENT)?);
        let managed = settings::path_in(env, "OPENCODE_TEST_MANAGED_CONFIG_DIR");
        config.add_files(files_in(managed.as_deref().unwrap_or(Path::new(MANAGED_FOLDER))), Some(env))?;
        let name = "OPENCODE_PERMISSION";
        config.add(name.to_owned(), OrderedJson::Object(vec![("permission".to_owned(), variable(name)?)]));
        Ok(config)
    }

    fn add(&mut self, name: String, mut source: OrderedJson) {
        // `mode` is an older name for `agent`.
        if let Some(modes @ OrderedJson::Object(_)) = source.get(&["mode"]).cloned() {
            source.merge_at(&["agent"], modes);
        }
        // One word stands for a rule about every tool.
        let agents = source.get(&["agent"]).map_or(&[][..], OrderedJson::fields);
        let agents: Vec<_> = agents.iter().map(|(name, _)| name.clone()).collect();
        let paths = agents.iter().map(|agent| vec!["agent", agent, "permission"]).chain([vec!["permission"]]);
        for path in paths {
            if let Some(word @ OrderedJson::Plain(_)) = source.get(&path).cloned() {
                source.merge_at(&path, OrderedJson::Object(vec![("*".to_owned(), word)]));
            }
        }
        self.merged.merge(source.clone());
        self.sources.push((name, source));
    }

    fn add_files(
        &mut self,
        paths: impl IntoIterator<Item = PathBuf>,
        env: Option<&Env>,
    ) -> Result<(), Failure> {
        for path in paths {
            if let Some(text) = settings::read_text(&path)? {
                self.add(path.display().to_string(), OrderedJson::parse(&fill(&text, env), path.display())?);
            }
        }
        Ok(())
    }

    /// Agents and commands may each be a Markdown file.
    fn add_markdown(&mut self, folder: &Path) -> Result<(), Failure> {
        for (key, singular) in [("agent", "agent"), ("agent", "mode"), ("command", "command")] {
            for top in [folder.join(singular), folder.join(format!("{singular}s"))] {
                for path in folder::search(&top, "md") {
                    let path = path?;
                    let fields = read_markdown(&path)?;
                    let from_path = path.strip_prefix(&top).unwrap_or(&path).with_extension("");
                    let name = fields.get(&["name"]).and_then(OrderedJson::text).map(str::to_owned);
                    let mut source = OrderedJson::EMPTY;
                    source.merge_at(&[key, &name.unwrap_or(from_path.display().to_string())], fields);
                    self.add(path.display().to_string(), source);
                }
            }
        }
        Ok(())
    }

    pub fn default_agent(&self) -> String {
        let agents = self.merged.get(&["agent"]).map_or(&[][..], OrderedJson::fields);
        let can_lead = |name: &&str| {
            let agent = self.merged.get(&["agent", name]).map(OrderedJson::to_value).unwrap_or_default();
            agent["disable"] != true && agent["hidden"] != true && agent["mode"] != "subagent"
        };
        let mut names = ["build", "plan"].into_iter().chain(agents.iter().map(|(name, _)| name.as_str()));
        let chosen = self.merged.get(&["default_agent"]).and_then(OrderedJson::text);
        chosen.or_else(|| names.find(can_lead)).unwrap_or("build").to_owned()
    }

    pub fn command(&self, name: &str) -> Option<&OrderedJson> {
        self.merged.get(&["command", name])
    }
}

fn files_in(folder: &Path) -> [PathBuf; 2] {
    FILES.map(|name| folder.join(name))
}

/// Puts in the value of each `{env:NAME}`.
fn fill(text: &str, env: Option<&Env>) -> String {
    let mut parts = text.split("{env:");
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |text, part| {
        let (name, rest) = part.split_once('}').unwrap_or(("", part));
        text + env.and_then(|env| env.get(name)).map_or("", String::as_str) + rest
    })
}

/// The fields of a Markdown file that matter here, with its text as the `template`.
fn read_markdown(path: &Path) -> Result<OrderedJson, Failure> {
    let (fields, body) = front_matter::split(&settings::read_text(path)?.unwrap_or_default());
    let mut read = OrderedJson::EMPTY;
    for field in fields.iter().filter(|field| FRONT_MATTER.contains(&field.name.as_str())) {
        let unreadable =
            |cause| settings::unreadable(format!("`{}` in {}", field.name, path.display()), cause);
        read.merge_at(&[&field.name], field.parse().map_err(unreadable)?);
    }
    read.set(&["template"], body.trim());
    Ok(read)
}
