//! Keeps the disk out of the transaction.
//!
//! A step asks `Disk`, which only knows what has been read beforehand. If it lacks an answer, the step is rolled
//! back, the answer is read with no transaction open, and the step runs again. What the last step asked about is
//! read ahead of the next, so most steps run once.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    io,
    path::{Path, PathBuf},
    rc::Rc,
};

use drover_protocol::{Problem, session::Action};

use crate::{Result, Space, UserRules, Verdict, io::World};

/// What one read of a folder finds.
pub struct FolderFacts {
    /// Its path with every link resolved, if it is a folder that can be read.
    pub real: io::Result<PathBuf>,
    pub in_repository: bool,
    /// The top of the checkout that it is in.
    pub checkout: Option<PathBuf>,
    /// Its files that can give agent CLIs hooks or MCP servers.
    pub repo_config: Vec<String>,
}

/// Drover's own folders. The two in which it makes folders for tasks are real paths.
pub struct Roots {
    pub data: PathBuf,
    pub scratch: PathBuf,
    pub worktrees: PathBuf,
}

enum Question {
    Folder(PathBuf),
    Base(PathBuf, String),
    Program(String),
    MakeFolder(PathBuf),
    Space(PathBuf),
    Sandbox,
    Judge { action: Action, folder: PathBuf, rules: UserRules },
}

/// The answers that one step has been given.
#[derive(Default)]
pub struct Disk {
    folders: BTreeMap<PathBuf, Rc<FolderFacts>>,
    spaces: BTreeMap<PathBuf, Option<Space>>,
    bases: BTreeMap<(PathBuf, String), bool>,
    programs: BTreeMap<String, Option<PathBuf>>,
    made: BTreeMap<PathBuf, io::Result<()>>,
    /// A step judges at most one command.
    verdict: Option<Verdict>,
    sandbox: Option<Result<()>>,
    folders_used: RefCell<BTreeSet<PathBuf>>,
    unanswered: RefCell<Vec<Question>>,
}

impl Disk {
    /// Starts with these folders read.
    pub fn with_folders(world: &dyn World, folders: &BTreeSet<PathBuf>) -> Self {
        let mut disk = Self::default();
        disk.unanswered.get_mut().extend(folders.iter().cloned().map(Question::Folder));
        disk.answer(world);
        disk
    }

    /// Measures the disks of Drover's own folders, which every start of a run asks about.
    pub fn measure(&mut self, world: &dyn World, Roots { data, scratch, worktrees }: &Roots) {
        self.spaces.extend([data, scratch, worktrees].map(|root| (root.clone(), world.space(root))));
    }

    /// Says whether the step has asked for something that must be read before it can go on.
    pub fn lacks_answers(&self) -> bool {
        !self.unanswered.borrow().is_empty()
    }

    /// Reads what the step has asked for. No transaction may be open.
    pub fn answer(&mut self, world: &dyn World) {
        for question in self.unanswered.take() {
            match question {
                Question::Folder(path) => {
                    let real = world.real_folder(&path);
                    let found = real.as_ref().unwrap_or(&path);
                    let in_repository = world.in_repository(found);
                    let checkout = world.checkout_of(found);
                    let repo_config = world.repo_config(found);
                    self.spaces.insert(path.clone(), world.space(found));
                    self.folders
                        .insert(path, Rc::new(FolderFacts { real, in_repository, checkout, repo_config }));
                }
                Question::Base(folder, base) => {
                    let exists = world.has_base(&folder, &base);
                    self.bases.insert((folder, base), exists);
                }
                Question::Program(name) => {
                    let found = world.locate(&name);
                    self.programs.insert(name, found);
                }
                Question::MakeFolder(path) => {
                    let made = world.make_folder(&path);
                    self.made.insert(path, made);
                }
                Question::Space(folder) => {
                    let space = world.space(&folder);
                    self.spaces.insert(folder, space);
                }
                Question::Sandbox => self.sandbox = Some(world.probe_sandbox()),
                Question::Judge { action, folder, rules } => {
                    self.verdict = Some(world.judge(&action, &folder, &rules))
                }
            }
        }
    }

    pub fn into_folders_used(self) -> BTreeSet<PathBuf> {
        self.folders_used.into_inner()
    }

    fn ask(&self, question: Question) -> Problem {
        self.unanswered.borrow_mut().push(question);
        Problem::internal("the disk has not been read yet")
    }

    pub fn folder(&self, path: &Path) -> Result<Rc<FolderFacts>> {
        self.folders_used.borrow_mut().insert(path.to_owned());
        self.folders.get(path).cloned().ok_or_else(|| self.ask(Question::Folder(path.to_owned())))
    }

    /// Returns the space on each folder's disk. It asks for all at once, so that the step runs again only once.
    pub fn spaces(&self, folders: &[PathBuf]) -> Result<Vec<Option<Space>>> {
        Vec::from_iter(folders.iter().map(|folder| self.space(folder))).into_iter().collect()
    }

    pub fn space(&self, folder: &Path) -> Result<Option<Space>> {
        self.spaces.get(folder).copied().ok_or_else(|| self.ask(Question::Space(folder.to_owned())))
    }

    pub fn has_base(&self, folder: &Path, base: &str) -> Result<bool> {
        let known = self.bases.get(&(folder.to_owned(), base.to_owned()));
        known.copied().ok_or_else(|| self.ask(Question::Base(folder.to_owned(), base.to_owned())))
    }

    /// Probes the sandbox. Returns why it cannot work, if it cannot.
    pub fn sandbox_problem(&self) -> Result<Option<Problem>> {
        self.sandbox.clone().map(Result::err).ok_or_else(|| self.ask(Question::Sandbox))
    }

    /// Finds an executable without starting anything.
    pub fn program(&self, name: &str) -> Result<Option<PathBuf>> {
        self.programs.get(name).cloned().ok_or_else(|| self.ask(Question::Program(name.to_owned())))
    }

    /// Asks for several executables at once, so that the step runs again only once for them all.
    pub fn need_programs<'a>(&self, names: impl Iterator<Item = &'a str>) -> Result<()> {
        let found = Vec::from_iter(names.map(|name| self.program(name)));
        found.into_iter().try_for_each(|found| found.map(drop))
    }

    pub fn make_folder(&self, path: &Path) -> Result<&io::Result<()>> {
        self.made.get(path).ok_or_else(|| self.ask(Question::MakeFolder(path.to_owned())))
    }

    /// Returns the gate policy's verdict, for the rare command that has to be refused on the spot.
    pub fn judge(&self, action: Action, folder: PathBuf, rules: UserRules) -> Result<Verdict> {
        self.verdict.clone().ok_or_else(|| self.ask(Question::Judge { action, folder, rules }))
    }
}
