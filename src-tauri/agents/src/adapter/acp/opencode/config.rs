//! OpenCode's settings, merged from its files and variables in the order in which it merges them.

use std::path::{Path, PathBuf};

use drover_protocol::session::Failure;
use yaml_rust2::{Yaml, YamlLoader};

use super::CONTENT;
use crate::adapter::{
    Site,
    acp::settings::{self, Json},
    repository,
};

const FILES: [&str; 2] = ["opencode.json", "opencode.jsonc"];
const MANAGED_FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/opencode"
} else if cfg!(windows) {
    r"C:\ProgramData\opencode"
} else {
    "/etc/opencode"
};
/// How deep the folders of agents and commands are searched. A link may lead back to its own folder.
const DEPTH_MAX: usize = 4;
/// The fields of a Markdown file that matter here. Others need not be valid YAML, and often are not.
const FRONT_MATTER: [&str; 7] = ["agent", "disable", "hidden", "mode", "name", "permission", "tools"];

pub struct Config {
    pub merged: Json,
    /// Each file or variable by itself, with its name.
    pub sources: Vec<(String, Json)>,
}

impl Config {
    /// The user's and the administrator's settings, and those of the project in `folder`. Variables are put into
    /// a project's files only if it `is_trusted`, since the model is shown the rule that refuses it.
    pub fn read(site: &Site, folder: Option<&Path>, is_trusted: bool) -> Result<Self, Failure> {
        let home = settings::home(site);
        let global =
            settings::path_in(site, "XDG_CONFIG_HOME").or_else(|| Some(home.as_ref()?.join(".config")));
        let global = global.map(|folder| folder.join("opencode"));
        let project = folder.map(repository::folders).unwrap_or_default();
        let project_site = is_trusted.then_some(site);
        let mut config = Self { merged: Json::EMPTY, sources: Vec::new() };

        config.add_files(global.iter().map(|folder| folder.join("config.json")), Some(site))?;
        config.add_files(global.iter().flat_map(|folder| files_in(folder)), Some(site))?;
        config.add_files(settings::path_in(site, "OPENCODE_CONFIG"), Some(site))?;
        config.add_files(project.iter().flat_map(|folder| files_in(folder)), project_site)?;
        global.iter().try_for_each(|folder| config.add_markdown(folder))?;
        let of_project = project.iter().rev().map(|folder| (folder.join(".opencode"), project_site));
        let of_user = home.map(|home| home.join(".opencode")).into_iter();
        let of_user = of_user.chain(settings::path_in(site, "OPENCODE_CONFIG_DIR"));
        for (folder, site) in of_project.chain(of_user.map(|folder| (folder, Some(site)))) {
            config.add_files(files_in(&folder), site)?;
            config.add_markdown(&folder)?;
        }
        let variable =
            |name: &str| Json::parse(&fill(site.env.get(name).map_or("", String::as_str), Some(site)), name);
        config.add(CONTENT.to_owned(), variable(CONTENT)?);
        let managed = settings::path_in(site, "OPENCODE_TEST_MANAGED_CONFIG_DIR");
        config.add_files(files_in(managed.as_deref().unwrap_or(Path::new(MANAGED_FOLDER))), Some(site))?;
        let name = "OPENCODE_PERMISSION";
        config.add(name.to_owned(), Json::Object(vec![("permission".to_owned(), variable(name)?)]));
        Ok(config)
    }

    fn add(&mut self, name: String, mut source: Json) {
        // `mode` is an older name for `agent`.
        if let Some(modes @ Json::Object(_)) = source.get(&["mode"]).cloned() {
            source.merge_at(&["agent"], modes);
        }
        // One word stands for a rule about every tool.
        let agents = source.get(&["agent"]).map_or(&[][..], Json::fields);
        let agents: Vec<_> = agents.iter().map(|(name, _)| name.clone()).collect();
        let paths = agents.iter().map(|agent| vec!["agent", agent, "permission"]).chain([vec!["permission"]]);
        for path in paths {
            if let Some(word @ Json::Plain(_)) = source.get(&path).cloned() {
                source.merge_at(&path, Json::Object(vec![("*".to_owned(), word)]));
            }
        }
        self.merged.merge(source.clone());
        self.sources.push((name, source));
    }

    fn add_files(
        &mut self,
        paths: impl IntoIterator<Item = PathBuf>,
        site: Option<&Site>,
    ) -> Result<(), Failure> {
        for path in paths {
            if let Some(text) = settings::read_text(&path)? {
                self.add(path.display().to_string(), Json::parse(&fill(&text, site), path.display())?);
            }
        }
        Ok(())
    }

    /// Agents and commands may each be a Markdown file.
    fn add_markdown(&mut self, folder: &Path) -> Result<(), Failure> {
        for (key, singular) in [("agent", "agent"), ("agent", "mode"), ("command", "command")] {
            for top in [folder.join(singular), folder.join(format!("{singular}s"))] {
                for path in markdown_files(&top, DEPTH_MAX) {
                    let text = settings::read_text(&path)?.unwrap_or_default();
                    let (mut fields, body) =
                        front_matter(&text).map_err(|error| settings::unreadable(path.display(), error))?;
                    fields.set(&["template"], body.trim());
                    let from_path = path.strip_prefix(&top).unwrap_or(&path).with_extension("");
                    let name = fields.get(&["name"]).and_then(Json::text).map(str::to_owned);
                    let mut source = Json::EMPTY;
                    source.merge_at(&[key, &name.unwrap_or(from_path.display().to_string())], fields);
                    self.add(path.display().to_string(), source);
                }
            }
        }
        Ok(())
    }

    pub fn default_agent(&self) -> String {
        let agents = self.merged.get(&["agent"]).map_or(&[][..], Json::fields);
        let can_lead = |name: &&str| {
            let agent = self.merged.get(&["agent", name]).map(Json::to_value).unwrap_or_default();
            agent["disable"] != true && agent["hidden"] != true && agent["mode"] != "subagent"
        };
        let mut names = ["build", "plan"].into_iter().chain(agents.iter().map(|(name, _)| name.as_str()));
        let chosen = self.merged.get(&["default_agent"]).and_then(Json::text);
        chosen.or_else(|| names.find(can_lead)).unwrap_or("build").to_owned()
    }

    pub fn command(&self, name: &str) -> Option<&Json> {
        self.merged.get(&["command", name])
    }
}

fn files_in(folder: &Path) -> [PathBuf; 2] {
    FILES.map(|name| folder.join(name))
}

/// Puts in the value of each `{env:NAME}`.
fn fill(text: &str, site: Option<&Site>) -> String {
    let mut parts = text.split("{env:");
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |text, part| {
        let (name, rest) = part.split_once('}').unwrap_or(("", part));
        text + site.and_then(|site| site.env.get(name)).map_or("", String::as_str) + rest
    })
}

fn markdown_files(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let below = |path: PathBuf| match path.is_dir() {
        true if depth > 0 => markdown_files(&path, depth - 1),
        _ => {
            Vec::from_iter(path.extension().is_some_and(|extension| extension == "md").then(|| path.clone()))
        }
    };
    settings::entries(folder).into_iter().flat_map(below).collect()
}

/// The fields between the two lines of dashes, and the text after them.
fn front_matter(text: &str) -> Result<(Json, &str), yaml_rust2::ScanError> {
    let parts = text.trim_start().strip_prefix("---").and_then(|rest| rest.split_once("\n---"));
    let Some((head, body)) = parts else { return Ok((Json::EMPTY, text)) };
    let mut is_wanted = false;
    let wanted = |line: &&str| {
        if line.starts_with(|c: char| c.is_alphabetic() || c == '"') {
            is_wanted = line
                .split(':')
                .next()
                .is_some_and(|key| FRONT_MATTER.contains(&key.trim_matches([' ', '"'])));
        }
        is_wanted
    };
    let yaml = YamlLoader::load_from_str(&head.lines().filter(wanted).collect::<Vec<_>>().join("\n"))?;
    Ok((yaml.first().map_or(Json::EMPTY, to_json), body))
}

fn to_json(yaml: &Yaml) -> Json {
    match yaml {
        Yaml::Hash(fields) => {
            let field = |(name, value): (&Yaml, _)| Some((name.as_str()?.to_owned(), to_json(value)));
            Json::Object(fields.iter().filter_map(field).collect())
        }
        Yaml::Boolean(value) => Json::Plain((*value).into()),
        other => Json::Plain(other.as_str().into()),
    }
}
