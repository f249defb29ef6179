//! What one action was found to do.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    rc::Rc,
};

use drover_protocol::{Risk, session::Action};

use crate::{
    Concern, Dialect, Place,
    paths::{Roots, Touch},
    rules::{Subject, real_path},
    sandbox::Part,
    shell::Shell,
    syntax::{MAX_DEPTH, Node},
    text::{cite, is_marker},
    tools,
};

/// The work one action may cost, in bytes handled. Loops and functions can multiply a short text.
const BUDGET: usize = 16 << 20;
/// What one step costs, in the same unit.
pub const STEP: usize = 1 << 10;

pub struct Finding {
    pub concern: Concern,
    /// An allow rule for any of these covers it. The first is the most exact.
    pub subjects: Vec<Subject>,
}

pub struct Review<'a> {
    pub place: &'a Place<'a>,
    pub roots: Roots,
    pub findings: Vec<Finding>,
    /// Every command run, path read or changed and page fetched, for the always-ask rules.
    pub subjects: Vec<Subject>,
    pub read_only: bool,
    /// Every program started, and the position of the one that is being judged.
    pub parts: Vec<Part>,
    pub current_part: Option<usize>,
    /// The shell has read a variable or a file that the sandbox may hide, so any unknown text may be a credential.
    pub has_read_private: bool,
    /// The first file that the command runs as code and that the agent can write.
    pub own_script: Option<String>,
    /// What the command has itself written so far, in case it goes on to run it.
    pub written: HashMap<PathBuf, String>,
    /// The links it has made so far.
    pub links: HashMap<PathBuf, String>,
    pub functions: HashMap<String, Vec<Rc<Node>>>,
    pub git_aliases: HashMap<String, String>,
    pub ignored: HashMap<PathBuf, Rc<[PathBuf]>>,
    pub depth: usize,
    /// In a script from the disk, of which only the branches that its arguments pick are followed.
    pub in_stored_script: bool,
    pub budget: usize,
}

impl<'a> Review<'a> {
    pub fn of(action: &Action, place: &'a Place<'a>) -> Self {
        let mut review = Self {
            place,
            roots: Roots::of(place),
            findings: Vec::new(),
            subjects: Vec::new(),
            read_only: true,
            parts: Vec::new(),
            current_part: None,
            has_read_private: false,
            own_script: None,
            written: HashMap::new(),
            links: HashMap::new(),
            functions: HashMap::new(),
            git_aliases: HashMap::new(),
            ignored: HashMap::new(),
            depth: 0,
            in_stored_script: false,
            budget: BUDGET,
        };
        match action {
            Action::Read { paths, .. } => {
                let real = paths.iter().map(|path| real_path(place, &path.to_string_lossy()));
                review.subjects.extend(real.map(Subject::Read));
            }
            Action::Fetch { url } => review.subjects.push(Subject::Fetch(url.clone())),
            Action::Command { .. } if place.dialect == Dialect::Windows => {
                review.not_understood(
                    "Drover cannot read commands on Windows, so it asks about each.".to_owned(),
                );
            }
            Action::Command { command, .. } if command.contains(|c| c == '\0' || is_marker(c)) => {
                review.not_understood("The command holds characters that are not text.".to_owned());
            }
            Action::Command { command, cwd } => {
                review.script(command, &Shell::new(place, cwd.as_deref().unwrap_or(Path::new(""))), "");
            }
            Action::Edit { paths, .. } if paths.is_empty() => {
                review.not_understood("The edit does not say which files it changes.".to_owned());
            }
            Action::Edit { paths, .. } => {
                let shell = Shell::new(place, Path::new(""));
                for path in paths {
                    review.touch(&shell, &path.to_string_lossy(), Touch::Edit, None);
                }
            }
            Action::Tool { name, input } => tools::review(&mut review, name, input),
        }
        if review.budget == 0 {
            review.not_understood("The command is too long or too deeply nested to follow.".to_owned());
        }
        review
    }

    pub fn find(&mut self, risk: Risk, why: String, mut subjects: Vec<Subject>) {
        // A rule cannot vouch for what nobody has seen.
        if matches!(risk, Risk::NotUnderstood | Risk::DownloadIntoShell) {
            subjects.clear();
        }
        self.read_only = false;
        self.findings.push(Finding { concern: Concern { risk, why }, subjects });
    }

    pub fn not_understood(&mut self, why: String) {
        self.find(Risk::NotUnderstood, why, Vec::new());
    }

    pub fn unreadable(&mut self, text: &str) {
        self.not_understood(format!("Drover cannot read {} as a shell command.", cite(text)));
    }

    /// Whether the work may go on. When it may not, the action is asked about.
    pub fn spend(&mut self, cost: usize) -> bool {
        if self.budget > cost && self.depth <= MAX_DEPTH {
            self.budget -= cost;
        } else {
            self.budget = 0;
        }
        self.budget > 0
    }

    /// Does one level's work, unless the budget or the depth is used up.
    pub fn deeper<T: Default>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let result = if self.spend(STEP / 8) { work(self) } else { T::default() };
        self.depth -= 1;
        result
    }
}
