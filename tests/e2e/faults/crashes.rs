//! `kill -9` of the engine at random moments under load. A seed decides the commands and when each kill comes.
//! What the processes have done by then is up to the machine, so a seed does not replay exactly.

mod drain;
mod scene;
#[path = "../../engine/simulation/seeds.rs"]
mod seeds;
mod user;

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    sync::{
        Mutex,
        atomic::{AtomicBool, AtomicU32, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};

use drover_protocol::*;
use drover_service::{Client, Home};
use drover_tests::{Process, Running, Sandbox, is_alive, kill, wait_until};
use fastrand::Rng;
use user::Book;

use super::{assert_sound, column};

const ROUNDS: usize = 10;
const QUICK_ROUNDS: usize = 4;

/// What the kills have cut off, as the database tells it.
const CUT_OFF: &str = "
    SELECT 'runs cut off while ' || lower(iif(stage LIKE '{%', 'Saving', stage ->> '$')) FROM runs
        WHERE state IN ('dispatched', 'running')
    UNION ALL SELECT 'jobs cut off: ' || (job ->> 'kind') FROM jobs WHERE started
    UNION ALL SELECT 'gates open at a kill' FROM gates WHERE state = 'open'";

struct Day<'a> {
    sandbox: Sandbox,
    rng: Rng,
    book: Book,
    /// The runs that kills have cut off, and the processes that were seen just before or after them.
    cut_off: BTreeSet<String>,
    survivors: Vec<Process>,
    counts: &'a Mutex<BTreeMap<String, usize>>,
}

/// Also when the test fails, or the thread that waits for it would never end.
struct RaisedOnDrop<'a>(&'a AtomicBool);

impl Drop for RaisedOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

impl Day<'_> {
    fn count(&self, what: &str, more: usize) {
        *self.counts.lock().unwrap().entry(what.to_owned()).or_default() += more;
    }

    fn round(&mut self, is_first: bool) {
        // Otherwise the next engine starts at once, as a supervisor's does, and meets what the last one left.
        if self.rng.bool() {
            wait_until("every process to end with no engine", || self.sandbox.processes().is_empty());
        }
        if !is_first && self.rng.u32(..5) == 0 {
            self.kill_during_recovery();
        } else {
            self.kill_under_load();
        }
        self.survivors.extend(self.sandbox.processes());
        self.count("kills", 1);
        self.check_what_is_stored();
    }

    fn kill_during_recovery(&mut self) {
        let daemon = self.sandbox.drover(["daemon"]).spawn();
        thread::sleep(Duration::from_millis(self.rng.u64(..300)));
        kill(daemon.pid());
        self.count("kills during start-up and recovery", 1);
    }

    fn kill_under_load(&mut self) {
        let daemon = self.recover();
        let (moves_wanted, delay) = (self.rng.u32(4..30), Duration::from_micros(self.rng.u64(..100_000)));
        let (moves, over, begun) = (AtomicU32::new(0), AtomicBool::new(false), scene::begun(&self.sandbox));
        let (sandbox, book, mut rng) = (&self.sandbox, &mut self.book, self.rng.fork());
        thread::scope(|scope| {
            let user = scope.spawn(|| {
                while !over.load(Relaxed) {
                    book.act(&sandbox.client(), &mut rng);
                    // Ever slower, so that on a busy machine the commands do not crowd out the work.
                    thread::sleep(Duration::from_millis(
                        rng.u64(..=4 * u64::from(moves.fetch_add(1, Relaxed))),
                    ));
                }
            });
            let _over = RaisedOnDrop(&over);
            let is_loaded = || moves.load(Relaxed) >= moves_wanted && scene::begun(sandbox) > begun;
            wait_until("agents to be at work", || is_loaded() || user.is_finished());
            self.survivors = sandbox.processes();
            thread::sleep(delay);
            kill(daemon.pid());
        });
    }

    /// Starts an engine, which must leave no ghost run and no orphan.
    fn recover(&mut self) -> Running {
        let (daemon, client) = (self.sandbox.daemon(), self.sandbox.client());
        for run in std::mem::take(&mut self.cut_off) {
            let is_over = || client.ask(GetRun { run: run.clone() }).unwrap().state.is_final();
            wait_until(&format!("the ghost run {run} to end"), is_over);
        }
        self.count("processes seen to end with their engine", self.survivors.len());
        for orphan in std::mem::take(&mut self.survivors) {
            wait_until(&format!("the orphan {orphan:?} to end"), || !is_alive(orphan.pid));
        }
        daemon
    }

    /// On a copy, so that the next engine finds the files as the kill left them.
    fn check_what_is_stored(&mut self) {
        let copy = tempfile::tempdir().unwrap();
        for name in ["drover.db", "drover.db-wal"] {
            fs::copy(self.sandbox.data().join(name), copy.path().join(name)).unwrap();
        }
        let path = copy.path().join("drover.db");
        assert_sound(&path);
        self.book.check_nothing_is_lost(&Client::new(Home::at(copy.path().into())));
        scene::assert_no_clash(&self.sandbox);

        let database = rusqlite::Connection::open(path).unwrap();
        self.cut_off
            .extend(column(&database, "SELECT uuid FROM runs WHERE state IN ('dispatched', 'running')"));
        column(&database, CUT_OFF).iter().for_each(|what| self.count(what, 1));
    }
}

#[test]
fn no_kill_loses_a_command_leaves_a_process_or_holds_up_the_work() {
    let (chosen, counts) = (seeds::chosen(), Mutex::default());
    let rounds = if chosen.is_some() { ROUNDS } else { QUICK_ROUNDS };
    let live = |seed| {
        let (book, cut_off, survivors) = Default::default();
        let mut day = Day {
            sandbox: scene::set(),
            rng: Rng::with_seed(seed),
            book,
            cut_off,
            survivors,
            counts: &counts,
        };
        (0..rounds).for_each(|round| day.round(round == 0));
        day.drain();
    };
    seeds::share_out(chosen.unwrap_or(0..1), |_| true, live);
    counts.into_inner().unwrap().iter().for_each(|(what, count)| println!("{count:6} {what}"));
}
