//! The rules that the user, the project and an administrator have given OpenCode.
//!
//! In one list of rules the last that matches decides, as in OpenCode. There is a list for the settings with
//! the project's and one without, and the strictest answer counts. So a project cannot lift the user's rules.

use std::path::{Path, PathBuf};

use drover_protocol::session::{Failure, Launch};
use serde_json::Value;
use wildmatch::WildMatch;

use super::{OUTSIDE, config::Config};
use crate::{
    adapter::{LaunchContext, acp::cli::Effect, checkouts::Checkouts, launch_context::SERVER, shell::Script},
    json::Loose,
    settings::OrderedJson,
};

/// Ends each name in the rules that Drover adds. OpenCode reads it as "and perhaps more words", so it matches the
/// same tools. But a name that the user has not used goes after theirs, and does not replace one.
const OURS: &str = " *";
const BUILT_IN: [(&str, &str, Effect); 6] = [
    ("doom_loop", "*", Effect::Ask),
    (OUTSIDE, "*", Effect::Ask),
    ("read", "*", Effect::Allow),
    ("read", "*.env", Effect::Ask),
    ("read", "*.env.*", Effect::Ask),
    ("read", "*.env.example", Effect::Allow),
];

#[derive(Clone)]
struct Rule {
    /// A tool's name, or a pattern of names.
    permission: String,
    pattern: String,
    effect: Effect,
    /// The file or variable that it is from. With none, it is built in.
    source: Option<String>,
}

/// One thing that a call touches, such as a command or a file.
pub struct Subject {
    spellings: Vec<String>,
    is_guess: bool,
}

impl From<Vec<String>> for Subject {
    fn from(spellings: Vec<String>) -> Self {
        Self { spellings, is_guess: false }
    }
}

pub struct Rules {
    /// The first is for the settings that OpenCode itself loads.
    lists: Vec<Vec<Rule>>,
    /// What Drover itself has put outside the run's folder, which the built-in rule has no cause to ask about.
    own_folders: Vec<PathBuf>,
}

impl Rules {
    pub fn read(
        loaded: &Config,
        agent: &str,
        launch: &Launch,
        context: &LaunchContext,
    ) -> Result<Self, Failure> {
        let checkouts = Checkouts::of(launch, context.env);
        let home = checkouts.home.clone().unwrap_or_default();
        let built_in = BUILT_IN.map(|(permission, pattern, effect)| Rule::new(permission, pattern, effect));
        let mut lists = vec![[built_in.to_vec(), rules_of(loaded, agent, &home)].concat()];
        if launch.trust_repo_config {
            lists.push(rules_of(&Config::read(context.env, None, true)?, agent, &home));
        }
        // The settings of a trusted project's working folder are among those that OpenCode has loaded.
        for folder in checkouts.starts().iter().skip(launch.trust_repo_config.into()) {
            let config = Config::read(context.env, Some(folder), launch.trust_repo_config)?;
            lists.push(rules_of(&config, &config.default_agent(), &home));
        }
        let attached =
            launch.attachments.iter().filter_map(|file| Some(Path::new(&file.path).parent()?.to_owned()));
        let own_folders =
            attached.chain(launch.project.clone()).chain(context.skills.map(|it| it.root())).collect();
        Ok(Self { lists, own_folders })
    }

    /// Takes the list that OpenCode itself has made for the agent. It also has the rules that it fetched from an
    /// organisation's server, and the folders of its skills.
    pub fn confirm(&mut self, listed: &[Value]) {
        let Some(read) = self.lists.first_mut() else { return };
        let theirs =
            listed.iter().filter(|rule| !rule["permission"].text().ends_with(OURS)).filter_map(|rule| {
                let rule = Rule::new(
                    rule["permission"].text(),
                    rule["pattern"].text(),
                    effect(rule["action"].text())?,
                );
                let known = read.iter().rfind(|known| known.says_the_same(&rule)).cloned();
                Some(known.unwrap_or(Rule { source: Some("its settings".to_owned()), ..rule }))
            });
        let theirs: Vec<_> = theirs.collect();
        if !theirs.is_empty() {
            *read = theirs;
        }
    }

    /// OpenCode's rules pass over a change of folder.
    pub fn commands(script: Script) -> Vec<Subject> {
        let moves = |text: &str| matches!(text.split(' ').next(), Some("cd" | "pushd" | "popd"));
        let commands = script.commands.into_iter().filter(|command| !moves(&command.text));
        commands
            .map(|command| Subject { is_guess: command.is_guess(), spellings: vec![command.text] })
            .collect()
    }

    /// The strictest answer, with a sentence that names its rule.
    pub fn decide(&self, permission: &str, subjects: &[Subject]) -> Option<(Effect, String)> {
        strictest(subjects.iter().flat_map(|subject| self.deciders(permission, subject)).collect())
    }

    pub fn decide_outside(&self, folders: &[PathBuf]) -> Option<(Effect, String)> {
        let deciders = folders.iter().flat_map(|folder| {
            let is_own = self.own_folders.iter().any(|own| folder.starts_with(own));
            let rules = self.deciders(OUTSIDE, &vec![folder.join("*").display().to_string()].into());
            rules.into_iter().filter(move |rule| !is_own || rule.source.is_some())
        });
        strictest(deciders.collect())
    }

    /// The rule that decides in each list.
    fn deciders(&self, permission: &str, subject: &Subject) -> Vec<&Rule> {
        let fits = |rule: &&Rule| {
            matches(&rule.permission, permission)
                && subject.spellings.iter().any(|it| matches(&rule.pattern, it))
        };
        let rules = self.lists.iter().filter_map(|rules| rules.iter().rfind(fits));
        rules.filter(|rule| !subject.is_guess || rule.pattern != "*").collect()
    }

    /// The rules that OpenCode is given. It asks about everything, but itself refuses what is denied without
    /// exception. It can tell the model why in the same turn, and does not offer it a tool that is off.
    pub fn for_the_cli(&self, read_only: bool) -> OrderedJson {
        let mut given = OrderedJson::EMPTY;
        let mut add = |permission: &str, pattern: &str, action: &str| {
            given.set(&[&format!("{permission}{OURS}"), pattern], action);
        };
        add("*", "*", "ask");
        for rules in &self.lists {
            for (index, rule) in rules.iter().enumerate().filter(|(_, rule)| rule.effect == Effect::Deny) {
                let has_exception =
                    rules[index..].iter().any(|later| later.effect != Effect::Deny && later.overlaps(rule));
                // OpenCode would put the content of a file in place of `{file:…}`.
                if !has_exception && !rule.pattern.contains('{') && !rule.permission.contains('{') {
                    add(&rule.permission, &rule.pattern, "deny");
                }
            }
        }
        // Neither a question nor a sub-agent's request reaches Drover, so these would hang the turn.
        for tool in ["question", "task", "plan_enter", "plan_exit"] {
            add(tool, "*", "deny");
        }
        // It runs a bare redirection without asking, so it is left with its own tools for reading.
        if read_only {
            add("bash", "*", "deny");
        }
        add(&format!("{SERVER}_*"), "*", "allow");
        given
    }
}

impl Rule {
    fn new(permission: &str, pattern: &str, effect: Effect) -> Self {
        Self { permission: permission.to_owned(), pattern: pattern.to_owned(), effect, source: None }
    }

    fn says_the_same(&self, other: &Self) -> bool {
        (&self.permission, &self.pattern, self.effect) == (&other.permission, &other.pattern, other.effect)
    }

    fn overlaps(&self, other: &Self) -> bool {
        matches(&self.permission, &other.permission) || matches(&other.permission, &self.permission)
    }
}

fn strictest(rules: Vec<&Rule>) -> Option<(Effect, String)> {
    let rule = rules.into_iter().min_by_key(|rule| std::cmp::Reverse(rule.effect))?;
    let verb = if rule.effect == Effect::Deny { "forbids this" } else { "asks before this" };
    let shown = format!("`{}: {}`", rule.permission, rule.pattern);
    let sentence = match &rule.source {
        Some(source) => format!("OpenCode's rule {shown} in {source} {verb}."),
        None => format!("OpenCode's built-in rule {shown} {verb}."),
    };
    Some((rule.effect, sentence))
}

/// A pattern such as `git *` also matches the bare `git`.
fn matches(pattern: &str, text: &str) -> bool {
    let (pattern, text) = (pattern.replace('\\', "/"), text.replace('\\', "/"));
    [Some(pattern.as_str()), pattern.strip_suffix(" *")]
        .into_iter()
        .flatten()
        .any(|it| WildMatch::new(it).matches(&text))
}

fn effect(action: &str) -> Option<Effect> {
    match action {
        "allow" => Some(Effect::Allow),
        "ask" => Some(Effect::Ask),
        "deny" => Some(Effect::Deny),
        _ => None,
    }
}

/// The rules for an agent, each with the last source that has it.
fn rules_of(config: &Config, agent: &str, home: &Path) -> Vec<Rule> {
    let list = |settings: &OrderedJson| {
        let holders = [Some(settings), settings.get(&["agent", agent])].into_iter().flatten();
        holders.flat_map(|holder| listed_in(holder, home)).collect::<Vec<_>>()
    };
    let sources: Vec<_> = config.sources.iter().map(|(name, settings)| (name, list(settings))).collect();
    let named = list(&config.merged).into_iter().map(|rule| {
        let source = sources.iter().rfind(|(_, rules)| rules.iter().any(|it| it.says_the_same(&rule)));
        Rule { source: source.map(|(name, _)| (*name).clone()), ..rule }
    });
    (agent == "plan").then(|| Rule::new("edit", "*", Effect::Deny)).into_iter().chain(named).collect()
}

/// The rules in the `tools` and `permission` of the settings, or of one agent's.
fn listed_in(holder: &OrderedJson, home: &Path) -> Vec<Rule> {
    let mut permissions = OrderedJson::EMPTY;
    for (tool, is_on) in holder.get(&["tools"]).map_or(&[][..], OrderedJson::fields) {
        let name = if ["write", "patch"].contains(&tool.as_str()) { "edit" } else { tool };
        permissions.set(&[name], if is_on.to_value() == false { "deny" } else { "allow" });
    }
    permissions.merge(holder.get(&["permission"]).cloned().unwrap_or(OrderedJson::EMPTY));
    let mut rules = Vec::new();
    for (permission, value) in permissions.fields() {
        let patterns = value.fields().iter().map(|(pattern, action)| (pattern.as_str(), action));
        for (pattern, action) in patterns.chain([("*", value)]) {
            let in_home = ["~", "$HOME"].iter().find_map(|mark| pattern.strip_prefix(mark));
            let pattern = in_home.map_or(pattern.to_owned(), |rest| format!("{}{rest}", home.display()));
            rules
                .extend(action.text().and_then(effect).map(|effect| Rule::new(permission, &pattern, effect)));
        }
    }
    rules
}
