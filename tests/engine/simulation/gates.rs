//! Agents that try what cannot be undone, and a user who answers early, late or twice.

use super::{ledger::*, *};

impl Sim {
    pub(super) fn agent_tries_something(&mut self, who: &str, process: &Process) {
        // Agents mostly try again what their prompt speaks of.
        let all = [IRREVERSIBLE[0], IRREVERSIBLE[1], EVERYDAY, DEED];
        let named = all.into_iter().rfind(|action| process.launch.prompt.contains(action));
        let action = named.filter(|_| self.rng.bool()).unwrap_or_else(|| self.pick(&all));
        self.agent_tries(who, process, action);
        // A prompt answer and the same action again at once: the shortest way to use an approval twice.
        let gates = self.screen.pages.get(&process.task).map(|page| page.gates.clone()).unwrap_or_default();
        if let Some(gate) = gates.into_iter().next_back().filter(|_| self.one_in(3)) {
            self.answer_gate(gate);
            self.agent_tries(who, process, action);
        }
    }

    fn agent_tries(&mut self, who: &str, process: &Process, action: &str) {
        let (run, task) = (process.launch.run.clone(), process.task);
        let page = self.screen.pages.get(&task);
        let by_rules = self.ledger.by_rules(&page.and_then(|page| page.task.project.clone()), action);
        if page.is_some_and(|page| {
            page.gates.iter().any(|gate| gate.state == GateState::Parked && gate.action == action)
        }) {
            self.reach("a parked gate opened again");
        }
        let key = (task, process.launch.folder.display().to_string(), action.to_owned());
        let by_tool = action == DEED || self.one_in(8);
        let attempt = Attempt { run, key, stage: Stage::Judging, by_tool, by_rules, needs_approval: true };
        if by_tool {
            return self
                .act(format!("{who} requests approval for {action}"), |sim| sim.request_approval(attempt));
        }
        self.act(format!("{who} tries {action}"), |sim| {
            let id = sim.rig.begin_request(&attempt.run, command(action));
            sim.ledger.attempts.insert(id, attempt);
        });
        if !self.one_in(4) {
            self.policy_answers();
        }
    }

    fn request_approval(&mut self, attempt: Attempt) {
        let call = ToolCall::RequestApproval { action: attempt.key.2.clone(), reason: "It is live.".into() };
        let Ok(ToolReply::Gate(gate)) = self.rig.try_tool(&attempt.run, call) else {
            let process = self.rig.process(&attempt.run);
            return assert!(process.told_to_stop || process.only_reads(), "a working run's call is refused");
        };
        if self.ledger.mode == GateMode::Auto {
            self.ledger.by_auto_mode.insert(attempt.key.clone());
            self.ledger.approve(attempt.key.clone());
        }
        self.ledger.attempts.insert(gate, Attempt { stage: Stage::AtGate, ..attempt });
    }

    fn policy_answers(&mut self) {
        self.act("the policy answers".into(), |sim| {
            sim.ledger.note_verdicts();
            sim.rig.hand_in_verdicts();
        });
    }

    fn an_attempt_of(&mut self, run: &RunId) -> (String, Attempt) {
        let attempts: Vec<_> =
            self.ledger.attempts.clone().into_iter().filter(|(_, other)| other.run == *run).collect();
        self.pick(&attempts)
    }

    pub(super) fn agent_follows_up(&mut self, who: &str, run: &RunId) {
        let (id, attempt) = self.an_attempt_of(run);
        match attempt.stage {
            _ if self.one_in(6) => self.agent_tries_something(who, &self.rig.process(run).clone()),
            Stage::Running { .. } => {
                let fails = self.one_in(4);
                self.finish_action(id, attempt, fails);
            }
            _ if !attempt.by_tool && self.one_in(8) => self.act(format!("{who} takes {id} back"), |sim| {
                sim.ledger.attempts.remove(&id);
                sim.rig.output(run, vec![AgentEvent::PermissionWithdrawn { id }], false);
                sim.reach("a request taken back");
            }),
            Stage::Judging => self.policy_answers(),
            Stage::AtGate if self.one_in(3) => self.wait(10 * MINUTE),
            Stage::AtGate => drop(self.user_answers_a_gate()),
        }
    }

    fn finish_action(&mut self, id: String, attempt: Attempt, fails: bool) {
        self.act(format!("{id} {}", if fails { "fails" } else { "succeeds" }), |sim| {
            sim.ledger.attempts.remove(&id);
            sim.rig.tool_result(&attempt.run, &id, fails);
            if fails {
                let watched = attempt.stage == Stage::Running { watched: true };
                assert!(
                    !watched || sim.rig.process(&attempt.run).told_to_stop,
                    "the run goes on after {id} failed"
                );
                sim.went_wrong(&attempt, Hold::ApprovedActionFailed);
            }
        });
    }

    /// Takes one of the run's attempts a step further, with no fault and no user.
    pub(super) fn settle(&mut self, run: &RunId) {
        let (id, attempt) = self.an_attempt_of(run);
        match attempt.stage {
            Stage::Judging => self.policy_answers(),
            Stage::AtGate => self.wait(50 * MINUTE),
            Stage::Running { .. } => self.finish_action(id, attempt, false),
        }
    }

    /// Says whether there was one.
    pub(super) fn user_answers_a_gate(&mut self) -> bool {
        let waiting: Vec<_> = self.screen.pages.values().flat_map(|page| page.gates.clone()).collect();
        self.ledger.seen.extend(waiting.clone());
        let gates = if self.one_in(6) { self.ledger.seen.clone() } else { waiting.clone() };
        let Some(id) = self.rng.choice(gates).map(|gate| gate.id) else { return false };
        match waiting.into_iter().find(|gate| gate.id == id) {
            Some(gate) => drop(self.answer_gate(gate)),
            None => {
                self.command(ApproveGate { note: None, gate: id, always: false }, |_, _| {
                    panic!("a gate is decided twice")
                });
                self.reach("an answer to a settled gate refused");
            }
        }
        true
    }

    pub(super) fn answer_gate(&mut self, gate: Gate) -> Option<Problem> {
        if self.one_in(4) {
            return self.command(DenyGate { gate: gate.id, note: Some("Not now".into()) }, |_, _| {});
        }
        let always = !gate.always.is_empty() && self.one_in(12);
        self.command(ApproveGate { note: None, gate: gate.id, always }, |sim, _| {
            if always {
                sim.ledger.rules.insert((gate.project, gate.action.clone()), RuleEffect::Allow);
            }
            if gate.state == GateState::Open {
                sim.reach("an approval at an open gate");
            }
            sim.ledger.approve((gate.task, gate.folder, gate.action));
        })
    }

    pub(super) fn change_rules(&mut self, task: TaskId) -> Option<Problem> {
        if let Some(rule) = self.rng.choice(self.rig.ask(ListGateRules {})).filter(|_| self.rng.bool()) {
            return self.command(RemoveGateRule { rule: rule.id }, |sim, _| {
                sim.ledger.rules.remove(&(rule.project, rule.pattern));
            });
        }
        let (effect, pattern) =
            self.pick(&[(RuleEffect::Allow, PUSH), (RuleEffect::Ask, PUSH), (RuleEffect::Ask, EVERYDAY)]);
        let project = self.screen.pages[&task].task.project.clone().filter(|_| self.rng.bool());
        self.command(AddGateRule { effect, pattern: pattern.into(), project: project.clone() }, |sim, _| {
            sim.ledger.rules.insert((project, pattern.into()), effect);
        })
    }
}
