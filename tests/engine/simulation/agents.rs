//! CLIs that work, fail in every way, hang, and take their time to stop.

use FailureReason::*;

use super::*;

const PASSING: [FailureReason; 6] = [Network, Network, Overloaded, Overloaded, UsageLimit, Unreachable];
const LASTING: [FailureReason; 15] = [
    GuardLost,
    AgentLooping,
    SkillBundleUnavailable,
    IterationLimit,
    ApiInvalidRequest,
    ContextOverflow,
    Auth,
    Quota,
    Config,
    Model,
    MissingExecutable,
    UnsupportedVersion,
    Process,
    BadOutput,
    Unknown,
];

impl Sim {
    pub(super) fn agent_acts(&mut self) {
        if self.rig.processes.is_empty() {
            return self.user_acts();
        }
        let process = self.pick(&self.rig.processes.clone());
        let run = &process.launch.run;
        let who = format!("{} on {}, run {},", process.agent, process.task, run.short());
        match self.rng.u32(..100) {
            0..60 if process.told_to_stop => self.end(&who, run, Outcome::Interrupted),
            _ if self.hung.contains(run) => {
                self.act(format!("{who} pings"), |sim| sim.rig.output(run, vec![], false))
            }
            0..2 => self.act(format!("{who} hangs"), |sim| sim.hung.extend([run.clone()])),
            2..18 => {
                let reason = if self.one_in(3) { self.pick(&LASTING) } else { self.pick(&PASSING) };
                let reset_at = self.one_in(2).then_some(self.rig.now + self.rng.i64(-HOUR..5 * HOUR));
                let guard = (reason == FailureReason::GuardLost).then_some(Guard::GeminiHooks);
                self.end(
                    &who,
                    run,
                    Outcome::Failed(Failure { reset_at, guard, ..Failure::new(reason, "words") }),
                );
            }
            18..28 if process.session.is_none() && process.launch.resume.is_some() => {
                self.end(&who, run, Outcome::ResumeRejected { words: "No such session".into() });
            }
            28..48 if process.session.is_none() => {
                self.act(format!("{who} comes up"), |sim| drop(sim.rig.come_up(run)))
            }
            _ if !process.answered => self.answer(run),
            _ if !process.steers.is_empty() && self.rng.bool() => self.act(format!("{who} hears"), |sim| {
                let steers = sim.rig.hear(run);
                sim.messages.heard_in_mid_run(&process, &steers);
                sim.reach("a message heard in mid-run");
            }),
            _ if process.audit => self.auditor_acts(&who, &process),
            _ if self.with_loops && !self.ledger.is_busy(run) && !process.told_to_stop && self.one_in(12) => {
                self.agent_gets_in_a_rut(&process)
            }
            _ if self.with_triggers && !self.ledger.is_busy(run) && self.one_in(6) => {
                self.agent_goes_to_sleep(&who, run)
            }
            _ if self.with_loops && !self.ledger.is_busy(run) && !self.one_in(3) => {
                self.agent_takes_its_turn(&who, &process)
            }
            18..80 if self.ledger.is_busy(run) => self.agent_follows_up(&who, run),
            40..68 => self.agent_tries_something(&who, &process),
            68..76 => self.agent_speaks(&who, run),
            18..26 => self.act(format!("{who} writes"), |sim| sim.rig.write(run, "Working.")),
            26..32 => self.act(format!("{who} calls a tool"), |sim| sim.rig.call_tool(run, "call", "make")),
            32..40 => {
                let (model, tokens) =
                    (self.pick(&["claude-haiku-4-5", "brand-new"]), self.rng.i64(0..100_000));
                self.report_usage(&who, &process, model, tokens);
            }
            _ => self.succeed(run),
        }
    }

    pub(super) fn answer(&mut self, run: &RunId) {
        self.act(format!("run {} answers", run.short()), |sim| {
            sim.rig.answer(run);
            sim.messages.heard_by(sim.rig.process(run));
        });
    }

    pub(super) fn succeed(&mut self, run: &RunId) {
        self.end(&format!("run {}", run.short()), run, Outcome::Success { message: "Done.".into() });
    }

    pub(super) fn end(&mut self, who: &str, run: &RunId, outcome: Outcome) {
        self.act(format!("{who} ends: {outcome:?}"), |sim| {
            sim.promises.note_end(sim.rig.process(run), &outcome, sim.rig.now);
            sim.rig.end(run, outcome);
        });
    }

    pub(super) fn report_usage(
        &mut self,
        who: &str,
        process: &crate::rig::Process,
        model: &str,
        tokens: i64,
    ) {
        self.act(format!("{who} reports {tokens} tokens"), |sim| {
            sim.promises.tokens.insert(process.launch.run.clone(), (process.task, tokens));
            sim.rig.report(&process.launch.run, &[(model, tokens, None)], false);
        });
    }
}
