//! A disk that fills up, a sandbox that stops working, and commands that meet its wall.

use std::path::Path;

use drover_engine::World;

use super::*;

/// The default floor on the rig's disks.
const FLOOR_BYTES: u64 = GB;
const PAGES_MAX: usize = 10;

impl Sim {
    /// Each fault is mended after a few moves, as it holds up nearly everything.
    fn live_with_it(&mut self) {
        for _ in 0..self.rng.u32(2..10) {
            match self.rng.u32(..12) {
                0 => self.crash(),
                1..5 => self.user_acts(),
                _ => self.agent_acts(),
            }
        }
    }

    pub(super) fn disk_fills(&mut self) {
        let mount = self.pick(&["/a", "/b", "/data", "/data"]);
        let is_a_hog = self.one_in(3);
        for _ in 0..if is_a_hog { 3 } else { 1 } {
            self.act(format!("the disk of {mount} fills up"), |sim| {
                sim.rig.leave_free(mount, FLOOR_BYTES / 2)
            });
            while let Some(process) = self.rig.processes.iter().find(|process| process.told_to_stop).cloned()
            {
                self.end("a stopped run", &process.launch.run, Outcome::Interrupted);
            }
            if !is_a_hog {
                self.live_with_it();
            }
            self.act("there is room again".into(), |sim| {
                sim.rig.world.free_bytes.clear();
                sim.rig.tick();
            });
        }
    }

    pub(super) fn sandbox_breaks(&mut self) {
        self.rig.break_sandbox();
        self.command(ProbeRuntimes {}, |_, _| {});
        self.live_with_it();
        let waits = |task: &&Task| task.activity.action == Some(NextAction::RunWithoutSandbox);
        if let Some(task) = self.screen.pages.values().map(|page| &page.task).find(waits).map(|task| task.id)
        {
            assert_eq!(self.go_on(task, RunWithoutSandbox { task }), None);
        }
        self.rig.world.sandbox_problem = None;
        self.command(ProbeRuntimes {}, |_, _| {});
        self.command(SetSetting { key: SettingKey::Sandbox, value: None, scope: Scope::Global }, |_, _| {});
    }

    pub(super) fn set_up_meets_a_wall(&mut self) {
        if self.screen.pages.len() >= PAGES_MAX {
            return;
        }
        let set_up = |value| SetSetting { key: SettingKey::SetupCommand, value, scope: Scope::Global };
        self.command(set_up(Some(format!("needs /opt/sdk-{}", self.steps))), |_, _| {});
        let task = AddTask {
            title: Some("Work".into()),
            place: Some(Place::Project { project: "/b".into() }),
            assignee: agent("ada"),
            settings: Some([(SettingKey::Workspace, "worktree".into())].into()),
            ..AddTask::default()
        };
        self.command(task, |_, _| {});
        self.live_with_it();
        self.user_opens_a_path();
        self.command(set_up(None), |_, _| {});
    }

    pub(super) fn check_meets_a_wall(&mut self) {
        let task = self.being_checked().next().expect("a check under way").task;
        let (id, _) = self.rig.shells().next().unwrap();
        let path = self.pick(&["/run/docker.sock", "~/.gradle", "/opt/a", "/opt/b"]);
        self.act(format!("the check of {task} needs {path}"), |sim| {
            sim.promises.proofs.entry(task).or_default().checked = false;
            sim.rig.end_job(id, Ok(at_wall(path)));
        });
        if self.rng.bool() {
            self.user_opens_a_path();
        }
    }

    fn user_opens_a_path(&mut self) {
        let waits = |task: &&Task| matches!(task.activity.action, Some(NextAction::OpenInSandbox { .. }));
        if let Some(task) = self.screen.pages.values().map(|page| &page.task).find(waits).map(|task| task.id)
        {
            self.go_on(task, OpenInSandbox { task });
        }
    }

    fn is_on_low_disk(&self, process: &Process) -> bool {
        let is_low = |folder: &Path| self.rig.world.space(folder).unwrap().free_bytes < FLOOR_BYTES;
        is_low(Path::new("/data")) || (!process.only_reads() && is_low(&process.launch.folder))
    }

    /// Nothing starts on a low disk or in a sandbox that cannot work, and a run says truly which it has.
    pub(super) fn check_start(&self, process: &Process, run: &Run) {
        let (task, is_contained) = (process.task, process.launch.sandbox.is_some());
        assert!(!self.is_on_low_disk(process), "{task} started on a low disk");
        assert!(
            !is_contained || self.rig.world.sandbox_problem.is_none(),
            "{task} started in a broken sandbox"
        );
        assert_eq!(run.sandbox, Some(is_contained), "{task} has the wrong sandbox on record");
    }

    /// Only an approved action keeps a run going on a low disk.
    pub(super) fn check_disks(&self) {
        for process in self.rig.processes.iter().chain(self.being_checked()) {
            let may_go_on = process.told_to_stop || self.ledger.is_busy(&process.launch.run);
            assert!(may_go_on || !self.is_on_low_disk(process), "{} works on a low disk", process.task);
        }
    }

    /// Gives each run that is only a check a process like that of the work it checks, so that it counts as one.
    pub(super) fn note_late_checks(&mut self) {
        for (_, shell) in self.rig.shells() {
            if self.rig.launched.iter().chain(&self.late_checks).any(|known| known.launch.run == shell.run) {
                continue;
            }
            let run = self.rig.ask(GetRun { run: shell.run.0.clone() });
            assert_eq!(run.trigger, Trigger::Check, "{} has a check with no work before it", run.task);
            assert!(!self.held.contains_key(&run.task), "{} is checked though it must wait", run.task);
            let work = self.rig.launched.iter().rfind(|work| work.task == run.task && !work.audit).unwrap();
            let (folder, sandbox) = (shell.folder.clone(), shell.sandbox.clone());
            let launch = Launch { run: run.id.clone(), folder, sandbox, ..work.launch.clone() };
            let process = Process { agent: run.agent.clone(), launch, ..work.clone() };
            self.check_start(&process, &run);
            self.late_checks.push(process);
        }
    }

    /// Whatever the day has done to the agents and the settings, a trial passes and leaves nothing.
    pub(super) fn try_a_runtime(&mut self) {
        let rig = &mut self.rig;
        let lists = |rig: &Rig| (rig.ask(ListTasks::default()), rig.ask(ListAgents {}), rig.inbox());
        rig.call(LiftHold { provider: "claude".into() });
        let before = lists(rig);
        let task = rig.call(TryRuntime { runtime: "claude".into() }).task;
        crate::trials::follow_the_prompt(rig, task);
        rig.complete(task);
        assert_eq!((rig.ask(ListTrials {})[0].state, lists(rig)), (TrialState::Passed, before));
    }
}
