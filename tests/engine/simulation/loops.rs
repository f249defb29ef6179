//! The moves of loops, teams, caps and failover. `promises.rs` has their invariants.

use SettingKey::*;

use super::*;

pub const TEAM: &str = "crew";

impl Sim {
    pub(super) fn set_up_loops(&mut self) {
        self.rig.slow_shells = true;
        self.rig.call(AddTeam { name: TEAM.into(), members: members(&["ada", "bob"]) });
    }

    /// With caps that are low enough to be reached.
    pub(super) fn some_loop_settings(&mut self) -> BTreeMap<SettingKey, String> {
        let odds = [
            (UntilDone, "on", 70),
            (CheckCommand, "make test", 50),
            (AuditByAgent, "off", 20),
            (MaxSpendUsd, "1", 15),
            (MaxTokens, "100000", 15),
            (MaxRuntimeMin, "30", 15),
            (MaxIterations, "3", 20),
            (MaxTalkTurns, "1", 40),
            (MaxAcceptChecks, "1", 50),
            (MaxWaitMin, "1", 40),
        ];
        let chosen = odds.into_iter().filter(|(_, _, percent)| self.rng.u32(..100) < *percent);
        chosen.map(|(key, value, _)| (key, value.to_owned())).collect()
    }

    pub(super) fn user_steers_loops(&mut self) {
        let tasks: Vec<_> = self.screen.pages.keys().copied().collect();
        let Some(task) = self.rng.choice(tasks) else { return self.user_acts() };
        let checkable = self.screen.pages.values().find(|page| page.task.allows(TaskAction::Check));
        if let Some(task) = checkable.map(|page| page.task.id)
            && self.one_in(2)
        {
            self.command(CheckTask { task }, |sim, _| {
                sim.held.remove(&task);
            });
            return;
        }
        let capped = self.screen.pages.values().find(|page| page.needs.contains(&InboxKind::Cap));
        let capped = capped.map_or(task, |page| page.task.id);
        let waits_for_consent =
            |task: &&Task| matches!(task.activity.action, Some(NextAction::WaiveGuard { .. }));
        let unguarded =
            self.screen.pages.values().map(|page| &page.task).find(waits_for_consent).map(|task| task.id);
        match self.rng.u32(..100) {
            0..80 if unguarded.is_some() => {
                let task = unguarded.unwrap();
                self.go_on(task, WaiveGuard { task })
            }
            0..25 => self.go_on(capped, RaiseCap { task: capped, value: None }),
            25..50 => {
                let names = self.pick::<&[&str]>(&[&[], &["bob"], &["ada", "bob"], &["bob", "solo", "ada"]]);
                self.seat(names)
            }
            50..62 => {
                let fallback = Some(self.pick(&["ada", "bob", ""]).into());
                let fields = AgentFields { fallback, ..AgentFields::default() };
                let agent = self.pick(&user::AGENTS).into();
                self.command(EditAgent { agent, fields, ..EditAgent::default() }, |_, _| {})
            }
            62..70 => {
                let provider = self.pick(&machine::RUNTIMES).to_owned();
                self.command(LiftHold { provider: provider.clone() }, |sim, _| {
                    sim.promises.held_until.remove(&provider);
                })
            }
            70..78 => {
                let value = self.pick(&["2", "off"]);
                self.cap_the_day(value)
            }
            78..84 => self.command(NewThread { task }, |sim, _| sim.messages.excuse(task)),
            84..92 => {
                self.rig.runs_change_files = self.rng.bool();
                None
            }
            _ => {
                self.act("a person saves a file".into(), |sim| {
                    sim.rig.folder_activity.edit = Some((sim.rig.now + SECOND, "notes.md".into()))
                });
                None
            }
        };
    }

    pub(super) fn seat(&mut self, names: &[&str]) -> Option<Problem> {
        self.command(EditTeam { team: TEAM.into(), name: None, members: Some(members(names)) }, |_, _| {})
    }

    fn cap_the_day(&mut self, value: &str) -> Option<Problem> {
        self.command(
            SetSetting { key: DailySpendUsd, value: Some(value.into()), scope: Scope::Global },
            |_, _| {},
        )
    }

    pub(super) fn mend_loops(&mut self) {
        self.rig.runs_change_files = true;
        assert_eq!((self.seat(&["ada", "bob"]), self.cap_the_day("off")), (None, None));
    }

    pub(super) fn agent_takes_its_turn(&mut self, who: &str, process: &Process) {
        let call = match self.rng.u32(..100) {
            0..42 => claim(),
            42..54 => ToolCall::Wait { reason: "CI is running.".into() },
            54..74 => {
                let text = format!("Over to @{}.", self.pick(&user::AGENTS));
                ToolCall::Post { text, kind: Some(self.pick(&[PostKind::Work, PostKind::Talk])) }
            }
            74..80 if self.screen.pages.len() < 9 => {
                ToolCall::CreateTask { title: "A part".into(), body: None, assignee: None }
            }
            _ => {
                let tokens = self.rng.i64(0..400_000);
                return self.report_usage(who, process, "brand-new", tokens);
            }
        };
        self.call_tool(who, process, call);
        if !self.one_in(5) {
            self.succeed(&process.launch.run);
        }
    }

    pub(super) fn auditor_acts(&mut self, who: &str, process: &Process) {
        let run = &process.launch.run;
        match self.rng.u32(..10) {
            0..3 => {
                let edit =
                    Action::Edit { paths: vec![process.launch.folder.join("a.txt")], diff: String::new() };
                let action = self.pick(&[edit, command(PUSH), command(ledger::EVERYDAY)]);
                self.act(format!("{who} tries {action:?}"), |sim| {
                    sim.ledger.note_verdicts();
                    let request = sim.rig.request(run, action);
                    assert_ne!(sim.rig.allowed(&request), Some(true), "an auditor is allowed a change");
                    assert!(sim.rig.try_tool(run, claim()).is_err(), "an auditor claims done");
                    sim.reach("a change refused to an auditor");
                });
            }
            3 if self.one_in(2) => self.succeed(run),
            3 => {
                self.call_tool(who, process, verdict(true));
                self.log.push(format!("{who} changes a file without asking"));
                self.promises.proofs.entry(process.task).or_default().changed_since = true;
                self.rig.audits_change_files = true;
                self.succeed(run);
                self.rig.audits_change_files = false;
                self.reach("a file changed during an audit");
            }
            4 if self.one_in(2) => {
                let cannot_tell = Some(vec!["Whether it is faster.".into()]);
                self.call_tool(who, process, ToolCall::Verdict { passed: false, gaps: None, cannot_tell });
                self.succeed(run);
            }
            roll => {
                self.call_tool(who, process, verdict(roll > 6));
                if !self.one_in(5) {
                    self.succeed(run);
                }
            }
        }
    }

    pub(super) fn call_tool(&mut self, who: &str, process: &Process, call: ToolCall) {
        self.act(format!("{who} calls {call:?}"), |sim| {
            match sim.rig.try_tool(&process.launch.run, call.clone()) {
                Ok(_) => sim.promises.note_call(process.task, &call),
                Err(problem) => assert!(
                    !matches!(problem.code, ProblemCode::Internal | ProblemCode::Storage),
                    "{problem}"
                ),
            }
        });
    }

    pub(super) fn end_a_check(&mut self, passes: bool) {
        let task = self.being_checked().next().expect("a check under way").task;
        self.act(format!("the check of {task} ends, passed: {passes}"), |sim| {
            sim.promises.proofs.entry(task).or_default().checked = passes;
            sim.rig.end_check(i32::from(!passes));
        });
        if !passes {
            self.reach("a failed check");
        }
    }

    /// Ends the turn in the way that brings the task closest to done.
    pub(super) fn finish_the_work(&mut self, process: &Process) {
        if process.audit {
            self.call_tool("an auditor", process, verdict(true));
        } else if self.screen.pages[&process.task].task.until_done {
            self.call_tool("an agent", process, claim());
        }
        self.succeed(&process.launch.run);
    }
}
