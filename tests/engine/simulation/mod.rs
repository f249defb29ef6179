//! Random days in the engine's life, each replayable from its seed. docs/simulation.md has the method.

mod agents;
mod batches;
mod beside;
mod catalog;
mod checks;
mod containment;
mod coverage;
mod drain;
mod gates;
mod jobs;
mod ledger;
mod loops;
mod machine;
mod messages;
mod promises;
mod pull_requests;
mod questions;
mod ruts;
mod screen;
mod seeds;
mod triggers;
mod user;

use std::{
    collections::{BTreeMap, BTreeSet},
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Mutex,
};

use fastrand::Rng;
use ledger::Ledger;
use messages::Messages;
use promises::Promises;
use screen::Screen;

use crate::rig::*;

/// Unless told otherwise, the seeds go on from the first number until every state has been reached.
const QUICK_SEEDS_MIN: u64 = 16;
const QUICK_SEEDS_MAX: u64 = 64;
const MOVES_VARIABLE: &str = "DROVER_MOVES";
const MOVES: usize = 400;
const STEPS_SHOWN: usize = 40;

/// Why a task must start no run until the user continues it.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Hold {
    Stopped,
    Paused,
    TakenOver,
    ApprovedActionFailed,
    ApprovedActionUnknown,
}

struct Sim {
    rig: Rig,
    rng: Rng,
    screen: Screen,
    messages: Messages,
    ledger: Ledger,
    promises: Promises,
    /// Every other seed has loops, teams and caps. The rest leave more room for what single passes do.
    with_loops: bool,
    /// Half of each kind have automations, wake-ups and chats.
    with_triggers: bool,
    /// Half of those again have Asks, worktrees, takeovers, reviews and a catalog that changes.
    with_beside: bool,
    /// Each agent with each of its skills.
    skills: BTreeSet<(String, String)>,
    pull_requests: BTreeMap<TaskId, String>,
    /// The idempotency keys that have made a task.
    keys: BTreeSet<&'static str>,
    /// The tasks that must start no run until the user continues them.
    held: BTreeMap<TaskId, Hold>,
    /// The processes that will do nothing more until they are told to stop.
    hung: BTreeSet<RunId>,
    /// The task whose runs the database refuses to start.
    broken: Option<TaskId>,
    slots: usize,
    /// Stand-ins for the runs that only check, which launch nothing.
    late_checks: Vec<Process>,
    /// How many of the rig's launches have been checked.
    launches_checked: usize,
    steps: usize,
    log: Vec<String>,
    reached: BTreeSet<String>,
}

impl Sim {
    fn new(seed: u64) -> Self {
        let mut sim = Self {
            rig: Rig::new(),
            rng: Rng::with_seed(seed),
            screen: Screen::default(),
            messages: Messages::default(),
            ledger: Ledger::default(),
            promises: Promises::default(),
            with_loops: seed % 2 == 1,
            with_triggers: seed % 4 >= 2,
            with_beside: seed % 8 >= 4,
            skills: BTreeSet::new(),
            pull_requests: BTreeMap::new(),
            keys: BTreeSet::new(),
            held: BTreeMap::new(),
            hung: BTreeSet::new(),
            broken: None,
            slots: 4,
            late_checks: Vec::new(),
            launches_checked: 0,
            steps: 0,
            log: Vec::new(),
            reached: BTreeSet::new(),
        };
        sim.set_up();
        sim.set_up_loops();
        sim
    }

    fn live(&mut self) {
        // Each seed has a temper of its own, as an even mix would rarely let anything pile up.
        let (user, agents, machine) = (self.rng.u32(2..8), self.rng.u32(4..14), self.rng.u32(1..4));
        for step in 0..moves() {
            match self.rng.u32(..user + agents + machine) {
                roll if roll < user && self.with_loops && self.one_in(4) => self.user_steers_loops(),
                roll if roll < user && self.with_triggers && self.one_in(4) => self.user_sets_triggers(),
                roll if roll < user && self.with_beside && self.one_in(4) => self.user_works_beside(),
                roll if roll < user && self.with_beside && self.one_in(5) => self.user_edits_the_catalog(),
                roll if roll < user => self.user_acts(),
                roll if roll < user + agents && self.rig.shells().next().is_some() && self.one_in(3) => {
                    match self.rng.u32(..8) {
                        0 | 1 => self.check_meets_a_wall(),
                        roll => self.end_a_check(roll > 3),
                    }
                }
                roll if roll < user + agents => self.agent_acts(),
                _ => self.machine_acts(),
            }
            if step % 50 == 49 {
                self.screen.check_nothing_was_missed(&self.rig);
            }
        }
        self.drain();
        if self.with_beside {
            self.take_the_tour();
        }
        self.check_totals();
        self.screen.check_nothing_was_missed(&self.rig);
        self.try_a_runtime();
    }

    /// Logs one step, takes it, and checks every invariant.
    fn act(&mut self, what: String, step: impl FnOnce(&mut Self)) {
        self.log.push(format!("{} {what}", self.rig.now.utc().format("%d %H:%M:%S")));
        self.steps += 1;
        step(self);
        self.check();
    }

    fn reach(&mut self, state: impl ToString) {
        self.reached.insert(state.to_string());
    }

    fn one_in(&mut self, times: u32) -> bool {
        self.rng.u32(..times) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }
}

/// A shorter day begins with the same moves as a longer one.
fn moves() -> usize {
    std::env::var(MOVES_VARIABLE).map_or(MOVES, |typed| typed.parse().expect("a number of moves"))
}

fn simulate(seed: u64) -> Sim {
    let mut sim = Sim::new(seed);
    if catch_unwind(AssertUnwindSafe(|| sim.live())).is_err() {
        let is_replay = seeds::chosen() == Some(seed..seed + 1);
        let last_steps =
            sim.log[if is_replay { 0 } else { sim.log.len().saturating_sub(STEPS_SHOWN) }..].join("\n");
        panic!("seed {seed} failed. Its last steps:\n{last_steps}");
    }
    sim
}

#[test]
fn the_invariants_hold_for_every_seed() {
    let chosen = seeds::chosen();
    let tally = Mutex::new((coverage::interesting_states(), 0, 0, 0));
    let is_needed =
        |seed: &u64| chosen.is_some() || *seed < QUICK_SEEDS_MIN || !tally.lock().unwrap().0.is_empty();
    seeds::share_out(chosen.clone().unwrap_or(0..QUICK_SEEDS_MAX), is_needed, |seed| {
        let sim = simulate(seed);
        let (missed, seeds, steps, launches) = &mut *tally.lock().unwrap();
        *seeds += 1;
        *steps += sim.steps;
        *launches += sim.rig.launched.len();
        missed.retain(|state| !sim.reached.contains(state) && !sim.rig.commands_taken.contains(state));
        if chosen.is_none() && seed >= QUICK_SEEDS_MIN / 2 {
            println!("After seed {seed}, these have not been reached: {missed:?}");
        }
    });
    let (missed, seeds, steps, launches) = tally.into_inner().unwrap();
    let states = coverage::interesting_states().len();
    println!(
        "{seeds} seeds, {steps} checked steps, {launches} launches, {} of {states} states",
        states - missed.len()
    );
    assert!(chosen.is_some() || missed.is_empty(), "the quick seeds never reached {missed:#?}");
}

#[test]
fn a_seed_replays_exactly() {
    let [first, second] = [simulate(7), simulate(7)];
    assert_eq!(first.log, second.log);
    assert_eq!(first.screen, second.screen);
}
