//! Random days in the engine's life, each replayable from its seed. docs/simulation.md has the method.

mod agents;
mod checks;
mod coverage;
mod drain;
mod gates;
mod jobs;
mod ledger;
mod loops;
mod machine;
mod messages;
mod promises;
mod questions;
mod screen;
mod triggers;
mod user;

use std::{
    collections::{BTreeMap, BTreeSet},
    iter,
    ops::Range,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Mutex,
    thread,
};

use fastrand::Rng;
use ledger::Ledger;
use messages::Messages;
use promises::Promises;
use screen::Screen;

use crate::rig::*;

const SEEDS_VARIABLE: &str = "DROVER_SEEDS";
/// Unless told otherwise, the seeds go on from the first number until every state has been reached.
const QUICK_SEEDS_MIN: u64 = 16;
const QUICK_SEEDS_MAX: u64 = 64;
const STEPS: usize = 400;
const STEPS_SHOWN: usize = 40;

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
    /// The idempotency keys that have made a task.
    keys: BTreeSet<&'static str>,
    /// The tasks that must start no run until the user continues them.
    held: BTreeMap<TaskId, Hold>,
    /// The processes that will do nothing more until they are told to stop.
    hung: BTreeSet<RunId>,
    /// The task whose runs the database refuses to start.
    broken: Option<TaskId>,
    slots: usize,
    /// How many of the rig's launches have been checked.
    launches_checked: usize,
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
            keys: BTreeSet::new(),
            held: BTreeMap::new(),
            hung: BTreeSet::new(),
            broken: None,
            slots: 4,
            launches_checked: 0,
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
        for step in 0..STEPS {
            match self.rng.u32(..user + agents + machine) {
                roll if roll < user && self.with_loops && self.one_in(4) => self.user_steers_loops(),
                roll if roll < user && self.with_triggers && self.one_in(4) => self.user_sets_triggers(),
                roll if roll < user => self.user_acts(),
                roll if roll < user + agents && self.rig.shells().next().is_some() && self.one_in(3) => {
                    let passes = !self.one_in(3);
                    self.end_a_check(passes);
                }
                roll if roll < user + agents => self.agent_acts(),
                _ => self.machine_acts(),
            }
            if step % 50 == 0 {
                self.screen.check_nothing_was_missed(&self.rig);
            }
        }
        self.drain();
        self.screen.check_nothing_was_missed(&self.rig);
    }

    /// Logs one step, takes it, and checks every invariant.
    fn act(&mut self, what: String, step: impl FnOnce(&mut Self)) {
        self.log.push(format!("{} {what}", self.rig.now.utc().format("%d %H:%M:%S")));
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

fn simulate(seed: u64) -> Sim {
    let mut sim = Sim::new(seed);
    if catch_unwind(AssertUnwindSafe(|| sim.live())).is_err() {
        let last_steps = sim.log[sim.log.len().saturating_sub(STEPS_SHOWN)..].join("\n");
        panic!("seed {seed} failed. Its last steps:\n{last_steps}\nReplay it with {SEEDS_VARIABLE}={seed}.");
    }
    sim
}

/// One seed, such as `7`, or a range without its end, such as `0..1000`.
fn chosen_seeds() -> Option<Range<u64>> {
    let typed = std::env::var(SEEDS_VARIABLE).ok()?;
    let number =
        |text: &str| text.trim().parse::<u64>().expect("a seed such as 7, or a range such as 0..1000");
    let seeds = match typed.split_once("..") {
        Some((from, to)) => number(from)..number(to),
        None => number(&typed)..number(&typed) + 1,
    };
    assert!(!seeds.is_empty(), "{SEEDS_VARIABLE} holds no seed");
    Some(seeds)
}

#[test]
fn the_invariants_hold_for_every_seed() {
    let chosen = chosen_seeds();

    let queue = Mutex::new(chosen.clone().unwrap_or(0..QUICK_SEEDS_MAX));
    let tally = Mutex::new((coverage::interesting_states(), 0, 0, 0));
    let work = || {
        let is_needed =
            |seed: &u64| chosen.is_some() || *seed < QUICK_SEEDS_MIN || !tally.lock().unwrap().0.is_empty();
        for seed in iter::from_fn(|| queue.lock().unwrap().next()).take_while(is_needed) {
            let sim = simulate(seed);
            let (missed, seeds, steps, launches) = &mut *tally.lock().unwrap();
            *seeds += 1;
            *steps += sim.log.len();
            *launches += sim.rig.launched.len();
            missed.retain(|state| !sim.reached.contains(state));
        }
    };
    thread::scope(|scope| {
        (0..thread::available_parallelism().unwrap().get()).for_each(|_| drop(scope.spawn(work)))
    });
    let (missed, seeds, steps, launches) = tally.into_inner().unwrap();
    println!("{seeds} seeds, {steps} lines of log, {launches} launches");
    assert!(chosen.is_some() || missed.is_empty(), "the quick seeds never reached {missed:#?}");
}

#[test]
fn a_seed_replays_exactly() {
    let [first, second] = [simulate(1), simulate(1)];
    assert_eq!(first.log, second.log);
    assert_eq!(first.screen, second.screen);
}
