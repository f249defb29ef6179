//! A machine that exists only in memory.

use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, BTreeSet},
    io::{ErrorKind, Result},
    path::{Path, PathBuf},
};

use drover_engine::{Host, Space, UserRules, Verdict, World};
use drover_protocol::{Problem, session::Action};

pub const GB: u64 = 1_000_000_000;

pub struct FakeWorld {
    folders: RefCell<BTreeSet<PathBuf>>,
    links: BTreeMap<PathBuf, PathBuf>,
    ids: RefCell<fastrand::Rng>,
    pub programs: BTreeSet<&'static str>,
    /// The files with agent hooks that every project has.
    pub repo_config: Vec<String>,
    pub disk_full: bool,
    /// The free space of each disk, by where it is mounted. Any other disk has plenty.
    pub free_bytes: BTreeMap<PathBuf, u64>,
    pub sandbox_problem: Option<Problem>,
    pub sandbox_probes: Cell<u32>,
    /// If set, each look at a folder first checks that no transaction holds this database.
    pub unlocked: Option<PathBuf>,
}

impl FakeWorld {
    pub fn new() -> Self {
        Self {
            folders: RefCell::default(),
            links: BTreeMap::new(),
            ids: RefCell::new(fastrand::Rng::with_seed(0)),
            programs: ["claude", "codex"].into(),
            repo_config: Vec::new(),
            disk_full: false,
            free_bytes: BTreeMap::new(),
            sandbox_problem: None,
            sandbox_probes: Cell::new(0),
            unlocked: None,
        }
    }

    pub fn put_folder(&mut self, path: impl AsRef<Path>) {
        self.links.remove(path.as_ref());
        self.folders.get_mut().insert(path.as_ref().into());
    }

    pub fn put_link(&mut self, path: &str, target: &str) {
        self.remove(path);
        self.links.insert(path.into(), target.into());
    }

    pub fn remove(&mut self, path: impl AsRef<Path>) {
        self.links.remove(path.as_ref());
        self.folders.get_mut().remove(path.as_ref());
    }
}

impl Host for FakeWorld {
    fn new_id(&self) -> String {
        format!("{:032x}", self.ids.borrow_mut().u128(..))
    }

    fn expand(&self, typed: &str) -> PathBuf {
        typed.replacen('~', "/home", 1).into()
    }

    fn own_program(&self) -> PathBuf {
        "/bin/drover".into()
    }

    fn free_port(&self) -> u16 {
        20_000
    }
}

impl World for FakeWorld {
    fn real_folder(&self, path: &Path) -> Result<PathBuf> {
        if let Some(database) = &self.unlocked {
            let db = rusqlite::Connection::open(database).unwrap();
            db.busy_timeout(std::time::Duration::ZERO).unwrap();
            db.execute_batch("BEGIN IMMEDIATE; ROLLBACK").expect("the disk is read outside a transaction");
        }
        let real = self.links.get(path).map_or(path, PathBuf::as_path);
        self.folders.borrow().get(real).cloned().ok_or(ErrorKind::NotFound.into())
    }

    fn data_folder(&self) -> PathBuf {
        "/data".into()
    }

    fn scratch_root(&self) -> PathBuf {
        "/data/scratch".into()
    }

    fn worktree_root(&self) -> PathBuf {
        "/data/worktrees".into()
    }

    fn in_repository(&self, folder: &Path) -> bool {
        !folder.starts_with("/plain")
    }

    fn checkout_of(&self, _: &Path) -> Option<PathBuf> {
        None
    }

    fn has_base(&self, _: &Path, base: &str) -> bool {
        base != "missing"
    }

    fn make_folder(&self, path: &Path) -> Result<()> {
        if self.disk_full {
            return Err(ErrorKind::StorageFull.into());
        }
        self.folders.borrow_mut().insert(path.into());
        Ok(())
    }

    fn space(&self, folder: &Path) -> Option<Space> {
        let real = self.links.get(folder).map_or(folder, PathBuf::as_path);
        let free = real.ancestors().find_map(|mount| self.free_bytes.get(mount).copied());
        Some(Space { free_bytes: free.unwrap_or(100 * GB), total_bytes: 500 * GB })
    }

    fn probe_sandbox(&self) -> std::result::Result<(), Problem> {
        self.sandbox_probes.set(self.sandbox_probes.get() + 1);
        self.sandbox_problem.clone().map_or(Ok(()), Err)
    }

    fn repo_config(&self, _: &Path) -> Vec<String> {
        self.repo_config.clone()
    }

    fn locate(&self, program: &str) -> Option<PathBuf> {
        self.programs.contains(program).then(|| Path::new("/bin").join(program))
    }

    fn judge(&self, action: &Action, folder: &Path, rules: &UserRules) -> Verdict {
        drover_policy::judge(action, &self.place(folder, true), rules)
    }
}

impl FakeWorld {
    pub fn place<'a>(&'a self, folder: &'a Path, sandboxed: bool) -> drover_policy::Place<'a> {
        let (home, dialect) = (Path::new("/home"), drover_policy::Dialect::Posix);
        drover_policy::Place {
            folder,
            top: folder,
            sandboxed,
            dialect,
            home,
            temp: &[],
            protected: &[],
            disk: self,
        }
    }
}

impl drover_policy::Disk for FakeWorld {
    fn resolve(&self, path: &Path) -> PathBuf {
        path.into()
    }

    fn ignored(&self, _: &Path, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn read(&self, _: &Path) -> Option<String> {
        None
    }
}
