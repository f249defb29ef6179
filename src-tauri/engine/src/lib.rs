//! Drover's engine. It is synchronous: an input and the time go in, one transaction is committed, and
//! effects come out for the host to carry out. All its state is in the database, so a step after a crash
//! is like any other.

// These are the layers, lowest first. Each uses only those above it in this list, as `tests/e2e/layout.rs` checks.
mod io;

mod disk;

mod find;

mod view;

mod indexing;

mod context;

mod records;

mod runs;

mod reconcile;

mod pipeline;

mod handlers;

mod schedule;

mod step;

mod unstored_stop;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

pub use drover_model::{AutomationId, FolderActivity, JobId, RuntimeId, WakeupId};
pub use drover_policy::{Concern, UserRules, Verdict};
use drover_protocol::{Millis, Problem, SECOND, wire::Variables};
pub use drover_rules::evidence::of_check as check_outcome;
pub use drover_rules::{
    automation::{Glob, digest},
    disk::{Floor, Space},
    github::{address as github_address, quote as github_quote},
    notification,
    pull_request::EVIDENCE_IS_OLD,
    settings::Wakefulness,
    skill,
    tools::approval_answer,
    wakeup::{TRY_TIME, check_command},
    when,
};
pub use drover_store::erase_deleted_from_backup;
use drover_store::{Db, Durability};
pub use io::*;
pub use unstored_stop::StopTarget;
pub use view::{Reader, TreesSeen};

use crate::{
    context::Context,
    disk::{Disk, Roots},
};

type Result<T, E = Problem> = std::result::Result<T, E>;

/// The longest that the host may wait before the next `Input::Tick`.
pub const HEARTBEAT: Millis = 15 * SECOND;

pub struct Engine {
    db: Db,
    /// The awake clock's reading when the host's steady clock was at zero.
    awake_base: Millis,
    /// When the last step was committed.
    previous: Option<Now>,
    quitting: bool,
    /// Read in the first step.
    roots: Option<Roots>,
    /// The folders that the last step asked about, which the next is likely to ask about too.
    folders_in_use: BTreeSet<PathBuf>,
}

impl Engine {
    /// Opens the database. The caller must hold the data folder's lock. The first input is `Started` or `CrashLoop`.
    pub fn open(database: &Path) -> Result<Self> {
        let db = Db::open(database)?;
        Ok(Self {
            awake_base: db.awake()?,
            db,
            previous: None,
            quitting: false,
            roots: None,
            folders_in_use: BTreeSet::new(),
        })
    }

    /// Closes the database. On an error nothing is lost: the database's log stays beside it.
    pub fn close(self) -> Result<()> {
        Ok(self.db.close()?)
    }

    /// Rewrites a database that cannot shrink, as format 1's could not. Does nothing to any other.
    pub fn make_shrinkable(&self) -> Result<()> {
        Ok(self.db.make_shrinkable()?)
    }

    /// Gives a little of the database's unused space back to the disk, and says whether there is more.
    pub fn shrink(&self) -> Result<bool> {
        Ok(self.db.shrink()?)
    }

    /// Adds a little to the search index, and says whether there may be more to add.
    pub fn index_some(&self) -> Result<bool> {
        indexing::next_slice(&self.db)
    }

    /// Returns every agent's own variables, an archived one's too, for the host to hide their secrets.
    pub fn agent_variables(&self) -> Result<Vec<Variables>> {
        Ok(self.db.agents()?.into_iter().map(|agent| agent.env.0).collect())
    }

    /// Applies one input in one transaction. On an error nothing has changed and there is nothing to carry out.
    pub fn step(&mut self, world: &dyn World, now: Now, input: Input) -> Result<Step> {
        let _span = tracing::info_span!("step", input = input.name()).entered();
        let only_output = input.is_only_output();
        // Even an everyday command can use up a grant, which a power cut must not bring back.
        let may_use_grant = matches!(input, Input::Judged { .. }) && self.db.has_grants()?;
        let durability = if only_output && !may_use_grant { Durability::Crash } else { Durability::PowerCut };
        let slept = self.previous.map_or(0, |before| (now.wall - before.wall) - (now.steady - before.steady));
        let roots = self.roots.get_or_insert_with(|| Roots {
            data: world.data_folder(),
            scratch: world.scratch_root(),
            worktrees: world.worktree_root(),
        });
        let mut disk =
            if only_output { Disk::default() } else { Disk::with_folders(world, &self.folders_in_use) };
        if !only_output && !matches!(input, Input::Tick) {
            disk.measure(world, roots);
        }
        let (step, quitting, ended) = loop {
            let mut cx = Context {
                db: &self.db,
                host: world,
                disk: &disk,
                roots,
                now: now.wall,
                awake: self.awake_base + now.steady,
                quitting: self.quitting,
                rescheduling: false,
                terminal: None,
                effects: Vec::new(),
                changes: BTreeSet::new(),
                ended: Vec::new(),
                touched: BTreeSet::new(),
                activities: BTreeMap::new(),
                faulty: BTreeSet::new(),
            };
            let result = self.db.write(durability, || {
                handlers::note_sleep(&mut cx, slept)?;
                let step = step::run(&mut cx, input.clone())?;
                if disk.lacks_answers() {
                    Err(Problem::internal("the disk has not been read yet"))
                } else {
                    Ok(step)
                }
            });
            if !disk.lacks_answers() {
                break (result?, cx.quitting, cx.ended);
            }
            disk.answer(world);
        };
        for run in ended {
            let _span = tracing::info_span!("run", id = %run.uuid, task = %run.task).entered();
            let reason = run.ending().and_then(|ending| ending.reason()).map(|reason| reason.code());
            tracing::info!(state = %run.phase.state(), reason, "run ended");
        }
        tracing::debug!(effects = step.effects.len(), changes = step.changes.len(), "committed");
        if !only_output {
            self.folders_in_use = disk.into_folders_used();
        }
        self.previous = Some(now);
        self.quitting = quitting;
        Ok(step)
    }
}
