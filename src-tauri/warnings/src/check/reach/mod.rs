//! Follows the check's command to the scripts, package scripts, targets and tools that it runs.
//!
//! It reads the files as the work has left them. That is enough, because whatever the check no longer reaches was cut
//! off by a change to something that it still does.

mod package;
mod targets;

use std::collections::{HashMap, HashSet};

use super::shell;
use crate::code::{self, Code};
use crate::{Work, paths};

/// How many steps may lie between the check and what it reaches.
const DEPTH_MAX: usize = 12;
/// How many files may be read on the way.
const READS_MAX: usize = 200;
const INTERPRETERS: &[&str] = &[
    "sh", "bash", "zsh", "dash", "source", ".", "python", "python3", "node", "tsx", "ts-node", "deno", "bun",
    "ruby", "perl", "pwsh",
];
/// These run the command that follows them.
const WRAPPERS: &[&str] = &[
    "env",
    "exec",
    "time",
    "timeout",
    "nice",
    "sudo",
    "command",
    "if",
    "then",
    "else",
    "do",
    "!",
    "{",
    "npx",
    "cross-env",
    "uv",
    "poetry",
    "pipenv",
    "pdm",
    "run",
    "xvfb-run",
    "nyc",
    "c8",
    "coverage",
];
/// The word after one of these is a file that the command loads.
const FILE_FLAGS: &[&str] =
    &["-c", "--config", "--config-file", "--rcfile", "-r", "--require", "--import", "-p", "--project"];

#[derive(Default)]
pub struct Reach {
    pub has_check: bool,
    /// The files that it runs or loads. Some may not exist.
    pub scripts: HashSet<String>,
    /// The path of a `package.json` and a script's name.
    package_scripts: HashSet<(String, String)>,
    /// Scripts that it runs in the packages of a workspace.
    workspace_scripts: HashSet<String>,
    pub makefiles: HashMap<String, ReachedRules>,
    /// The last part of every word in its commands.
    tools: HashSet<String>,
    /// Where its commands run.
    pub folders: HashSet<String>,
}

#[derive(Default)]
pub struct ReachedRules {
    pub is_justfile: bool,
    pub targets: HashSet<String>,
    pub variables: HashSet<String>,
}

struct Walk<'w> {
    work: &'w Work<'w>,
    reach: Reach,
    reads: usize,
    depth: usize,
}

impl Reach {
    pub fn of(work: &Work) -> Self {
        let mut walk = Walk { work, reach: Self::default(), reads: 0, depth: 0 };
        walk.reach.has_check = work.check.is_some();
        walk.text(work.check.unwrap_or_default(), work.check_folder, work.check_folder);
        walk.reach
    }

    pub fn runs(&self, tool: &str) -> bool {
        self.tools.contains(tool)
    }

    pub fn runs_package_script(&self, path: &str, name: &str) -> bool {
        self.workspace_scripts.contains(name)
            || self.package_scripts.contains(&(path.to_owned(), name.to_owned()))
    }
}

impl Walk<'_> {
    fn read(&mut self, path: &str) -> Option<String> {
        self.reads += 1;
        if self.reads > READS_MAX { None } else { (self.work.read)(path) }
    }

    /// Follows shell text that runs in `folder`, and is written in a file in `home`.
    fn text(&mut self, text: &str, folder: &str, home: &str) {
        if self.depth == DEPTH_MAX {
            return;
        }
        self.depth += 1;
        let mut current = folder.to_owned();
        for words in shell::commands(text) {
            let words: Vec<&str> = words.iter().map(String::as_str).collect();
            self.reach.tools.extend(words.iter().map(|word| paths::name(word).to_owned()));
            let is_prefix = |word: &&str| {
                WRAPPERS.contains(word)
                    || word.contains('=')
                    || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
            };
            let start = words.iter().take_while(|word| is_prefix(word)).count();
            match &words[start..] {
                ["cd" | "pushd", target, ..] => current = as_folder(&resolve(&current, home, target)),
                [program, arguments @ ..] => {
                    self.command(program, arguments, &current, home);
                    // A `cd` may have been in a subshell, or on another line of a recipe.
                    if current != folder && program.contains('/') {
                        self.script(&resolve(folder, home, program), folder);
                    }
                }
                [] => {}
            }
        }
        self.depth -= 1;
    }

    fn command(&mut self, program: &str, arguments: &[&str], folder: &str, home: &str) {
        self.reach.folders.insert(folder.to_owned());
        let name = paths::name(program);
        match name {
            "npm" | "pnpm" | "yarn" | "bun" | "turbo" | "lerna" | "run-s" | "run-p" | "npm-run-all" => {
                self.package_manager(name, arguments, folder);
            }
            "make" | "gmake" | "just" => self.make(name == "just", arguments, folder),
            _ => {}
        }
        if program.contains('/') || matches!(paths::extension(program), "sh" | "py" | "js") {
            self.script(&resolve(folder, home, program), folder);
        }
        let is_interpreter = INTERPRETERS.contains(&name) || name.starts_with("python3.");
        let mut wants_script = is_interpreter;
        let mut flag = "";
        for argument in arguments {
            let (flag_here, value) =
                argument.split_once('=').filter(|_| argument.starts_with('-')).unwrap_or((flag, argument));
            flag = argument;
            if flag_here == "-m" && wants_script {
                self.script(&resolve(folder, home, &format!("{}.py", value.replace('.', "/"))), folder);
                wants_script = false;
            } else if matches!(flag_here, "-c" | "-lc" | "-ec") && wants_script {
                self.text(value, folder, home);
                wants_script = false;
            } else if FILE_FLAGS.contains(&flag_here)
                && value.contains('.')
                && !matches!(name, "grep" | "cp" | "rm" | "wc" | "test" | "[")
            {
                self.reach.scripts.insert(resolve(folder, home, value));
            } else if wants_script && !argument.starts_with('-') && !matches!(value, "run" | "pipefail") {
                self.script(&resolve(folder, home, value), folder);
                wants_script = false;
            }
        }
    }

    fn script(&mut self, path: &str, folder: &str) {
        // A check may well run the program that it checks.
        let is_about_checks =
            ["test", "check", "verify", "lint"].iter().any(|word| path.to_lowercase().contains(word));
        let is_product = paths::is_under(path, &["src", "lib", "dist", "build", "target", "node_modules"])
            && !is_about_checks;
        if is_product || !self.reach.scripts.insert(path.to_owned()) {
            return;
        }
        let Some(text) = self.read(path) else { return };
        let home = paths::folder(path);
        let Some(language) = paths::language(path) else { return self.text(&text, folder, home) };
        // What a test file names is what it tests.
        if paths::is_named_as_test(path) {
            return;
        }
        // A program's commands are in the strings that it passes to a call such as `subprocess.run`.
        let code = Code::new(&text, language);
        let runners =
            "run|call|check_call|check_output|Popen|system|exec|execSync|execFileSync|spawn|spawnSync (";
        for at in (0..code.len()).filter(|at| code.is(*at, runners)) {
            let arguments = code.texts(code.inside(at + 1)).take(code::LOOK_AHEAD_MAX);
            let strings: Vec<&str> =
                arguments.filter(|text| code::is_string(text)).map(code::unquoted).collect();
            self.text(&strings.join(" "), folder, home);
        }
    }

    /// Finds a file in a folder or above it. If there is none, it gives an empty one, as the work may have deleted it.
    fn nearest(&mut self, folder: &str, names: &[&str]) -> Option<(String, String)> {
        let mut above = folder;
        loop {
            for name in names {
                let path = format!("{above}{name}");
                if let Some(text) = self.read(&path) {
                    return Some((path, text));
                }
            }
            if above.is_empty() {
                return Some((format!("{folder}{}", names.first()?), String::new()));
            }
            above = paths::folder(above.trim_end_matches('/'));
        }
    }
}

/// Resolves a path in a command. One that starts with a variable is taken to start from the file's own folder.
fn resolve(folder: &str, home: &str, path: &str) -> String {
    if !path.starts_with('$') {
        return paths::join(folder, path);
    }
    let (variable, rest) = path.split_once('/').unwrap_or((path, ""));
    paths::join(if variable.contains("ROOT") || variable.contains("PWD") { folder } else { home }, rest)
}

fn as_folder(path: &str) -> String {
    if path.is_empty() { String::new() } else { format!("{path}/") }
}
