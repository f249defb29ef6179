//! What a shell knows at one point of a command: its folder and its variables.

mod builtins;
mod walk;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    rc::Rc,
};

use crate::{
    Place,
    expand::at_home,
    paths::normal,
    text::{NAME, SEPARATOR, UNKNOWN, among, is_gap, is_identifier},
};

#[derive(Debug, Clone, PartialEq)]
struct Variable {
    value: Rc<str>,
    scope: Scope,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Scope {
    /// From the environment that the agent was started in.
    Inherited,
    Local,
    /// Given to programs by the command itself.
    Exported,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Shell {
    pub cwd: String,
    variables: Rc<BTreeMap<String, Variable>>,
    /// The folders that `popd` goes back to.
    stack: Vec<String>,
    /// A file that a test has just found missing.
    absent: Option<PathBuf>,
    /// In a container or on another machine: the only paths there that are this machine's, and where.
    pub mounts: Option<Rc<[(String, String)]>>,
}

impl Shell {
    pub fn new(place: &Place, cwd: &Path) -> Self {
        let cwd = place.folder.join(cwd).to_string_lossy().into_owned();
        let (home, folder) = (place.home.to_string_lossy(), place.folder.to_string_lossy());
        let temp = place.temp.first().map_or(UNKNOWN.into(), |temp| temp.to_string_lossy());
        let inherited = [
            ("HOME", &*home),
            ("TMPDIR", &temp),
            ("CLAUDE_PROJECT_DIR", &folder),
            ("IFS", " "),
            ("USER", NAME),
            ("SHELL", "sh"),
            ("CC", "cc"),
            ("CXX", "c++"),
            ("PYTHON", "python"),
        ];
        let variable = |value: &str| Variable { value: value.into(), scope: Scope::Inherited };
        let variables = inherited.map(|(name, value)| (name.to_owned(), variable(value)));
        Self { cwd, variables: Rc::new(variables.into()), stack: Vec::new(), absent: None, mounts: None }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        match name {
            "PWD" => Some(&self.cwd),
            "*" => self.get("@"),
            _ => self.variables.get(name).map(|variable| &*variable.value),
        }
    }

    fn set(&mut self, name: &str, value: &str) {
        let is_local = self.variables.get(name).is_none_or(|variable| variable.scope == Scope::Local);
        let scope = if is_local && name != "PATH" { Scope::Local } else { Scope::Exported };
        Rc::make_mut(&mut self.variables).insert(name.to_owned(), Variable { value: value.into(), scope });
    }

    pub fn export(&mut self, name: &str, value: &str) {
        let variable = Variable { value: value.into(), scope: Scope::Exported };
        Rc::make_mut(&mut self.variables).insert(name.to_owned(), variable);
    }

    /// Applies `NAME=value`, if the word is one.
    pub fn assign(&mut self, word: &str, export: bool) -> bool {
        let Some((name, value)) = word.split_once('=').filter(|_| is_assignment(word)) else { return false };
        let (name, value) = match (name.strip_suffix('+'), name.split_once('[')) {
            (_, Some((array, _))) => (array, UNKNOWN.to_owned()),
            (Some(name), _) => (name, format!("{}{value}", self.get(name).unwrap_or(UNKNOWN))),
            _ => (name, at_home(value, self)),
        };
        if export {
            self.export(name, &value)
        } else {
            self.set(name, &value)
        }
        true
    }

    /// What the command has put in a program's environment, but for settings that only change its output.
    pub fn exported(&self) -> impl Iterator<Item = (&str, &str)> {
        let cosmetic =
            "CI NO_COLOR FORCE_COLOR TERM LANG LC_ALL TZ COLUMNS IFS GIT_TERMINAL_PROMPT GIT_OPTIONAL_LOCKS";
        self.variables
            .iter()
            .filter(move |(name, variable)| variable.scope == Scope::Exported && !among(name, cosmetic))
            .filter(|(name, variable)| !(name.ends_with("PAGER") && matches!(&*variable.value, "" | "cat")))
            .map(|(name, variable)| (&**name, &*variable.value))
    }

    /// Sets `$1`, `$2`, … and `$@`.
    fn set_arguments(&mut self, arguments: &[String]) {
        for index in 0..9 {
            self.set(&(index + 1).to_string(), arguments.get(index).map_or("", String::as_str));
        }
        self.set("@", &arguments.join(SEPARATOR));
    }

    fn arguments(&self) -> Vec<String> {
        self.get("@").unwrap_or(UNKNOWN).split(SEPARATOR).map(str::to_owned).collect()
    }

    /// A new shell started from this one. `arguments` begins with `$0`.
    pub fn child(&self, arguments: &[String]) -> Self {
        let mut child = self.clone();
        Rc::make_mut(&mut child.variables).retain(|_, variable| variable.scope != Scope::Local);
        child.set("0", arguments.first().map_or("sh", String::as_str));
        child.set_arguments(arguments.get(1..).unwrap_or_default());
        child
    }

    pub fn absolute(&self, path: &str) -> String {
        let path = at_home(path, self);
        if path.starts_with(|c| c == '/' || is_gap(c)) { path } else { format!("{}/{path}", self.cwd) }
    }

    pub fn enter(&mut self, directory: &str) {
        self.cwd = match self.key(directory).to_string_lossy() {
            path if path.starts_with('/') && path.len() < 4096 => path.into_owned(),
            _ => UNKNOWN.to_owned(),
        };
    }

    /// One spelling for all the ways to name a file.
    pub fn key(&self, path: &str) -> PathBuf {
        let path = self.absolute(path);
        if path.starts_with('/') { normal(Path::new(&path)) } else { path.into() }
    }

    /// The absolute path here, or `None` if it is a container's or another machine's own.
    pub fn on_this_machine(&self, path: &str) -> Option<String> {
        let path = self.absolute(path);
        let Some(mounts) = &self.mounts else { return Some(path) };
        mounts.iter().find_map(|(inside, outside)| {
            Some(format!("{outside}/{}", Path::new(&path).strip_prefix(inside).ok()?.display()))
        })
    }

    pub fn knows_absent(&self, path: &Path) -> bool {
        self.absent.as_deref() == Some(path)
    }

    /// Roughly the bytes that copying or comparing it costs.
    pub fn weight(&self) -> usize {
        let variables =
            self.variables.iter().map(|(name, variable)| 16 + name.len() + variable.value.len() / 8);
        variables.sum::<usize>() + self.stack.iter().map(String::len).sum::<usize>() + self.cwd.len()
    }

    /// Forgets whatever differs in the other shell.
    fn blur(&mut self, other: &Self) {
        if self.cwd != other.cwd || self.stack != other.stack {
            (self.cwd, self.stack) = (UNKNOWN.to_owned(), Vec::new());
        }
        self.absent = None;
        let mine = self.variables.clone();
        for (name, variable) in mine.iter().chain(other.variables.iter()) {
            if mine.get(name) != other.variables.get(name) {
                let blurred = Variable { value: UNKNOWN.into(), scope: variable.scope };
                Rc::make_mut(&mut self.variables).insert(name.clone(), blurred);
            }
        }
    }
}

pub fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        is_identifier(name.trim_end_matches('+').split('[').next().unwrap_or_default())
    })
}
