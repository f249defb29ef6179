//! The simulation's own books of what the user has allowed and what the CLIs were allowed to do. They rest on
//! commands and on the answers that the CLIs got, never on the engine's record of a grant.

use super::{screen::Page, *};

pub const IRREVERSIBLE: [&str; 2] = [PUSH, "npm publish"];
/// The only command that an always-ask rule is made for.
pub const EVERYDAY: &str = "cargo test";
/// No command, so an agent does it as soon as `request_approval` says yes.
pub const DEED: &str = "Email the customers";

/// An action of a task in a folder.
pub type Key = (TaskId, String, String);

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    /// With the policy.
    Judging,
    AtGate,
    /// Allowed, with no result yet. `watched` if its going wrong must stop the task.
    Running {
        watched: bool,
    },
}

/// A permission request or a call of `request_approval`, of a process that is alive.
#[derive(Clone)]
pub struct Attempt {
    pub run: RunId,
    pub key: Key,
    pub stage: Stage,
    pub by_tool: bool,
    /// What the user's rules made of it when it was tried.
    pub by_rules: Option<RuleEffect>,
    pub needs_approval: bool,
}

pub struct Ledger {
    pub mode: GateMode,
    pub rules: BTreeMap<(Option<String>, String), RuleEffect>,
    /// By request, or by gate for `request_approval`.
    pub attempts: BTreeMap<String, Attempt>,
    /// Approvals not used yet.
    approvals: BTreeMap<Key, u32>,
    /// Auto mode has approved one of these ahead, so their approvals are not all the user's.
    pub by_auto_mode: BTreeSet<Key>,
    /// The gates that have been seen, so that the user can answer one too late.
    pub seen: Vec<Gate>,
    decisions_checked: usize,
}

impl Default for Ledger {
    fn default() -> Self {
        let (rules, attempts, approvals, by_auto_mode, seen, decisions_checked) = Default::default();
        Self { mode: GateMode::Gated, rules, attempts, approvals, by_auto_mode, seen, decisions_checked }
    }
}

impl Ledger {
    pub fn approve(&mut self, key: Key) {
        *self.approvals.entry(key).or_default() += 1;
    }

    pub fn revoke(&mut self, task: TaskId) {
        self.approvals.retain(|key, _| key.0 != task);
    }

    /// Says whether there was an approval to use.
    pub fn spend(&mut self, key: &Key) -> bool {
        self.approvals.get_mut(key).filter(|left| **left > 0).map(|left| *left -= 1).is_some()
    }

    pub fn by_rules(&self, project: &Option<String>, command: &str) -> Option<RuleEffect> {
        let effects = [None, project.clone()].map(|place| self.rules.get(&(place, command.into())).copied());
        [RuleEffect::Ask, RuleEffect::Allow].into_iter().find(|effect| effects.contains(&Some(*effect)))
    }

    /// Goes by the mode at the time of the verdict.
    pub fn note_verdicts(&mut self) {
        for attempt in self.attempts.values_mut().filter(|attempt| attempt.stage == Stage::Judging) {
            attempt.stage = Stage::AtGate;
            attempt.needs_approval = match (self.mode, attempt.by_rules) {
                (GateMode::Auto, _) | (GateMode::Gated, Some(RuleEffect::Allow)) => false,
                (GateMode::Strict, _) | (_, Some(RuleEffect::Ask)) => true,
                (_, None) => attempt.key.2 != EVERYDAY,
            };
        }
    }

    pub fn is_busy(&self, run: &RunId) -> bool {
        self.attempts.values().any(|attempt| attempt.run == *run)
    }

    pub fn waits_of(&self, run: &RunId) -> usize {
        self.attempts.values().filter(|attempt| attempt.run == *run && attempt.stage == Stage::AtGate).count()
    }
}

impl Sim {
    /// Nothing gated happens unapproved, and one approval is one execution.
    pub(super) fn check_decisions(&mut self) {
        while let Some((id, decision)) = self.rig.decisions.get(self.ledger.decisions_checked).cloned() {
            self.ledger.decisions_checked += 1;
            self.log.push(format!("    {id}: {decision:?}"));
            let attempt = self.ledger.attempts.remove(&id);
            let by_an_ask = |attempt: Attempt| {
                self.rig
                    .processes
                    .iter()
                    .any(|process| process.launch.run == attempt.run && process.only_reads())
            };
            if attempt.clone().is_some_and(by_an_ask) {
                assert_ne!(decision, Decision::Allow, "an Ask is allowed a change");
                self.reach("a change refused to an Ask");
            } else if decision == Decision::Allow {
                self.check_execution(id, attempt.expect("an answer to no request"));
            }
        }
        for (id, attempt) in self.ledger.attempts.clone() {
            if self.rig.processes.iter().all(|process| process.launch.run != attempt.run) {
                self.ledger.attempts.remove(&id);
                self.went_wrong(&attempt, Hold::ApprovedActionUnknown);
            } else if attempt.by_tool {
                self.check_tool_answer(id, &attempt.key);
            }
        }
    }

    fn check_execution(&mut self, id: String, attempt: Attempt) {
        let Attempt { run, key, needs_approval, .. } = &attempt;
        assert!(!self.rig.process(run).told_to_stop, "{id} is allowed to a run that is ending");
        let approved = self.ledger.spend(key);
        assert!(approved || !needs_approval, "{key:?} runs without an approval of its own");
        let irreversible = key.2 != EVERYDAY;
        if irreversible && !approved {
            let by = if self.ledger.mode == GateMode::Auto { "auto mode" } else { "a rule" };
            self.reach(format!("an action let through by {by}"));
        }
        if irreversible && *needs_approval && self.rig.process(run).launch.prompt.contains("I approve") {
            self.reach("a late approval that was used");
        }
        let watched = irreversible && *needs_approval && !self.ledger.by_auto_mode.contains(key);
        self.ledger.attempts.insert(id, Attempt { stage: Stage::Running { watched }, ..attempt });
    }

    /// As the MCP server does, it reads the gate until that is no longer open.
    fn check_tool_answer(&mut self, gate: String, key: &Key) {
        let state = self.rig.try_ask(GetGate { gate: gate.clone() }).map(|gate| gate.state).ok();
        if state == Some(GateState::Approved) && key.2 == DEED {
            assert!(self.ledger.spend(key), "{key:?} is done without an approval of its own");
        }
        if state != Some(GateState::Open) {
            self.ledger.attempts.remove(&gate);
        }
    }

    pub(super) fn went_wrong(&mut self, attempt: &Attempt, hold: Hold) {
        let task = attempt.key.0;
        let Stage::Running { watched } = attempt.stage else { return };
        // The stop also takes the place of a pause. The user's own stop stays as it is, so a wake-up can end it.
        let replaces_hold = self.held.get(&task).is_some_and(|hold| *hold != Hold::Stopped);
        if (watched || replaces_hold) && self.screen.pages.get(&task).is_some_and(Page::is_open) {
            self.held.insert(task, hold);
        }
    }

    /// Every wait is at a gate that the user can see, no open gate is dead, and none holds a folder for long.
    pub(super) fn check_gates(&self, page: &Page) {
        let open: Vec<_> = page.gates.iter().filter(|gate| gate.state == GateState::Open).collect();
        let waits: usize = page.unfinished().map(|run| self.ledger.waits_of(&run.id)).sum();
        assert_eq!(open.len(), waits, "the open gates of {} are not its waiting requests", page.task.id);
        assert!(open.is_empty() || self.rig.wake_in().is_some_and(|wait| wait <= 50 * MINUTE));
        assert!(
            page.is_open() || open.len() == page.gates.len(),
            "{} is closed, with a parked gate",
            page.task.id
        );
    }
}
