//! No run starts over a cap or on a held provider, and no loop is verified without proof. The books rest on what
//! the CLIs and the checks reported.

use super::{screen::Page, *};

/// What has come in since an agent last began to work on the task.
#[derive(Debug, Default, Clone, Copy)]
pub struct Proof {
    claimed: bool,
    pub checked: bool,
    audited: bool,
    /// The files are no longer those that were claimed.
    pub changed_since: bool,
}

#[derive(Default)]
pub struct Promises {
    /// What each task was added with.
    pub settings: BTreeMap<TaskId, BTreeMap<SettingKey, String>>,
    pub proofs: BTreeMap<TaskId, Proof>,
    pub tokens: BTreeMap<RunId, (TaskId, i64)>,
    /// By runtime, for usage limits that the user has not lifted.
    pub held_until: BTreeMap<String, Time>,
    /// The tasks that have ever been loops.
    pub loops: BTreeSet<TaskId>,
}

impl Promises {
    pub fn note_call(&mut self, task: TaskId, call: &ToolCall) {
        let proof = self.proofs.entry(task).or_default();
        match call {
            ToolCall::ClaimDone { .. } => proof.claimed = true,
            ToolCall::Verdict { passed, .. } => proof.audited = *passed,
            _ => {}
        }
    }

    pub fn note_end(&mut self, process: &Process, outcome: &Outcome, now: Time) {
        if let Outcome::Failed(Failure { reason: FailureReason::UsageLimit, reset_at, .. }) = outcome
            && !process.told_to_stop
        {
            let until = self.held_until.entry(process.runtime.clone()).or_insert(now);
            *until = reset_at.unwrap_or(now + HOUR).max(*until);
        }
    }

    pub fn note_step(&mut self, screen: &Screen, now: Time) {
        self.held_until.retain(|_, until| *until > now);
        self.loops.extend(screen.pages.values().filter(|page| page.task.until_done).map(|page| page.task.id));
    }
}

impl Sim {
    pub(super) fn check_promises(&mut self, process: &Process, trigger: Trigger) {
        let Process { task, runtime, audit, launch, .. } = process;
        let limited = self.promises.held_until.get(runtime).is_some_and(|until| *until > self.rig.now);
        assert!(!limited && self.rig.hold_on(runtime).is_none(), "{task} started on a held provider");
        let own = self.promises.tokens.values().filter(|(other, _)| other == task);
        let tokens = own.map(|(_, tokens)| *tokens as f64).sum::<f64>();
        for CapUse { key, used, limit, .. } in self.rig.ask(GetTask { task: *task }).caps {
            let within = match key {
                SettingKey::MaxTokens => used.max(tokens) < limit,
                // A retry or an audit finishes an iteration that has been counted.
                SettingKey::MaxIterations | SettingKey::MaxAcceptChecks => {
                    used <= limit || *audit || trigger == Trigger::Retry
                }
                _ => used < limit,
            };
            assert!(within, "{task} started at {used} of {key} {limit}");
        }
        let proof = self.promises.proofs.entry(*task).or_default();
        if *audit {
            assert!(launch.resume.is_none(), "the auditor of {task} resumes a session");
            assert!(proof.claimed, "{task} is audited with no claim");
            proof.audited = false;
        } else {
            *proof = Proof::default();
        }
    }

    /// Each token counts once, also those of deleted tasks, and every task can still be reported on.
    pub(super) fn check_totals(&self) {
        let reported: i64 = self.promises.tokens.values().map(|(_, tokens)| tokens).sum();
        assert_eq!(self.rig.ask(GetUsage::default()).total.tokens.input, reported, "the usage totals");
        for &task in self.screen.pages.keys() {
            assert_eq!(self.rig.try_ask(GetReport { task }).err(), None);
        }
    }

    pub(super) fn check_proof(&self, page: &Page) {
        let Task { id, activity, .. } = &page.task;
        if activity.reason != Cause::Verified.into() {
            return;
        }
        let proof = self.promises.proofs.get(id).copied().unwrap_or_default();
        let proven = self.promises.settings.get(id).is_none_or(|settings| {
            (proof.checked || !settings.contains_key(&SettingKey::CheckCommand))
                && (proof.audited || settings.contains_key(&SettingKey::AuditByAgent))
        });
        assert!(proof.claimed && proven && !proof.changed_since, "{id} is verified on {proof:?}");
    }
}
