//! What must be true after every step. Folders and slots are judged by the processes that the engine
//! launched, and by none of its own rules.

use std::path::Path;

use super::{screen::Page, *};

pub fn overlap(a: impl AsRef<Path>, b: impl AsRef<Path>) -> bool {
    a.as_ref().components().zip(b.as_ref().components()).all(|(a, b)| a == b)
}

impl Sim {
    pub(super) fn check(&mut self) {
        let has_fired = self.rig.changes.contains(&Change::Automations);
        let changed = self.screen.refresh(&mut self.rig);
        self.check_decisions();
        self.note_late_checks();
        self.check_disks();
        while let Some(process) = self.rig.launched.get(self.launches_checked).cloned() {
            self.check_launch(&process);
            self.launches_checked += 1;
        }
        for (index, a) in self.rig.processes.iter().enumerate() {
            for b in &self.rig.processes[..index] {
                assert!(
                    a.only_reads() || b.only_reads() || !overlap(&a.launch.folder, &b.launch.folder),
                    "{} and {} share a folder",
                    a.task,
                    b.task
                );
            }
            assert!(a.told_to_stop || !self.screen.deleted.contains(&a.task), "deleted {} works on", a.task);
        }
        if has_fired
            || changed
                .iter()
                .filter_map(|task| self.screen.pages.get(task))
                .any(|page| page.task.automation.is_some())
        {
            self.check_firings();
        }
        self.check_terminals();
        self.messages.check_files(&self.rig.attachments, &self.screen.deleted);
        let mut reached = Vec::new();
        for page in self.screen.pages.values() {
            self.check_runs(page);
            self.check_reason(page);
            self.check_gates(page);
            self.check_proof(page);
            self.check_pull_request(page);
            questions::check_needs(page);
            self.messages.check_thread(page, &self.rig.processes);
            if changed.contains(&page.task.id) {
                reached.extend(self.states_of(page));
            }
        }
        self.reached.extend(reached);
        self.promises.note_step(&self.screen, self.rig.now);
    }

    fn check_launch(&mut self, process: &Process) {
        let Process { task, agent, launch, .. } = process;
        self.log.push(format!(
            "    launched {} for {agent} on {task} in {:?}",
            launch.run.short(),
            launch.folder
        ));
        let page = self.screen.pages.get(task).expect("no launch for a deleted task");
        let run = page.runs.iter().find(|run| run.id == launch.run).unwrap();
        self.messages.check_prompt(process, run.trigger);
        self.check_skills(process);
        self.reached.extend(coverage::states_at_launch(process, &self.rig.processes));
        let earlier = &self.rig.launched[..self.launches_checked];
        if earlier.iter().any(|other| other.launch.run == launch.run) {
            return self.reach("a fresh start after a rejected resume");
        }
        assert!(!self.held.contains_key(task), "{task} started though it must wait for the user");
        assert!(page.is_open(), "{task} started though it is closed");
        assert!(launch.read_only || !page.task.planning, "{task} may edit before its plan is accepted");
        assert!(self.in_slots(process.only_reads()).count() <= self.slots, "more runs than slots");
        assert!(
            agent != "solo" || self.processes_of("solo", process.only_reads()) <= 1,
            "solo is over its limit"
        );
        assert!(page.task.practice || self.is_online(&run.runtime), "{task} started on an offline runtime");
        self.check_start(process, run);
        self.check_promises(process, run.trigger);
    }

    /// A run keeps its slot during its check. Asks have slots of their own.
    pub(super) fn in_slots(&self, asks: bool) -> impl Iterator<Item = &Process> {
        let working =
            self.rig.processes.iter().filter(|process| self.ledger.waits_of(&process.launch.run) == 0);
        working.chain(self.being_checked()).filter(move |process| process.only_reads() == asks)
    }

    pub(super) fn being_checked(&self) -> impl Iterator<Item = &Process> {
        let process = |run: &RunId| {
            self.rig.launched.iter().chain(&self.late_checks).rfind(|process| process.launch.run == *run)
        };
        self.rig.shells().filter_map(move |(_, shell)| process(&shell.run))
    }

    fn processes_of(&self, agent: &str, asks: bool) -> usize {
        self.in_slots(asks).filter(|process| process.agent == agent).count()
    }

    fn is_online(&self, runtime: &str) -> bool {
        self.rig.ask(ListRuntimes {}).iter().any(|known| known.name == runtime && known.online)
    }

    fn check_runs(&self, page: &Page) {
        let task = page.task.id;
        let started = page.unfinished().filter(|run| run.state.is_started());
        let started: BTreeSet<_> = started.map(|run| (&run.id, run.stopping)).collect();
        let processes =
            self.rig.processes.iter().chain(self.being_checked()).filter(|process| process.task == task);
        let processes: BTreeSet<_> =
            processes.map(|process| (&process.launch.run, process.told_to_stop)).collect();
        assert_eq!(started, processes, "the started runs of {task} are not its processes");

        let mut places = BTreeSet::new();
        for run in page.unfinished() {
            assert!(
                places.insert((&run.agent, run.state.is_started())),
                "{task} has two such runs of an agent"
            );
            assert!(page.is_open() || run.state.is_started(), "{task} is closed, with a run to come");
            assert!(
                run.attempt <= 3 || page.task.until_done || self.promises.loops.contains(&task),
                "{task} is retried too often"
            );
        }
        for run in page.runs.iter().filter(|run| run.state == RunState::Failed) {
            assert!(run.failure_reason.is_some() && run.error.is_some() && run.advice.is_some(), "{run:?}");
        }
        let unanswered = page.waits_for_an_answer();
        let in_progress = page.task.status == TaskStatus::InProgress;
        assert!(
            !in_progress || !places.is_empty() || unanswered || !page.wakeups.is_empty(),
            "{task} is left in progress"
        );
        assert!(page.is_open() || page.wakeups.is_empty(), "{task} is closed, with a wake-up to come");
    }

    /// A task either has something coming that will move it, or names the action that will. Either way the
    /// reason that it gives is true.
    fn check_reason(&self, page: &Page) {
        let Task { id, activity, .. } = &page.task;
        let any =
            |state, also: &dyn Fn(&Run) -> bool| page.unfinished().any(|run| run.state == state && also(run));
        let wakes_by = |at: Time| self.rig.wake_in().is_some_and(|wait| self.rig.now + wait <= at);
        let is_true = match (activity.state, activity.reason.code()) {
            (ActivityState::Gated, reason) => page.gates.iter().any(|gate| {
                activity.action == Some(NextAction::Decide { gate: gate.id.clone() })
                    && (reason == "parked") == (gate.state == GateState::Parked)
            }),
            _ if !page.gates.is_empty() => false,
            (ActivityState::AwaitingUser, _) => page.unfinished().all(|run| run.state.is_pending()),
            // The engine keeps trying, and gives up on the task in the end.
            (state, _) if state.is_active() && self.broken == Some(*id) && self.rig.wake_in().is_some() => {
                true
            }
            (ActivityState::Running, "stopping") => page.unfinished().any(|run| run.stopping),
            (ActivityState::Running, "starting") => {
                any(RunState::Dispatched, &|_| wakes_by(self.rig.now + 5 * MINUTE))
            }
            (ActivityState::Running, "checking") => self.being_checked().any(|process| process.task == *id),
            (ActivityState::Paused, "daily_spend_cap") if activity.resume_at.is_some() => {
                activity.resume_at.is_some_and(wakes_by)
            }
            (ActivityState::Running, "working" | "auditing") => {
                any(RunState::Running, &|_| wakes_by(self.rig.now + 3 * HOUR))
            }
            (ActivityState::Running, "queued") => any(RunState::Queued, &|run| !self.has_slot(run)),
            (ActivityState::Waiting, "directory_busy") => {
                any(RunState::WaitingLocalDirectory, &|run| self.folder_is_taken(run))
            }
            (ActivityState::Waiting, "runtime_offline") => any(RunState::Queued, &|run| {
                !self.is_online(&run.runtime) && wakes_by(self.rig.now + 3 * HOUR)
            }),
            (ActivityState::Waiting, "scheduled") if page.unfinished().next().is_none() => {
                let due = page
                    .wakeups
                    .iter()
                    .map(|wakeup| wakeup.next_at.unwrap_or(wakeup.expires_at).min(wakeup.expires_at));
                due.min().is_some_and(wakes_by)
            }
            (ActivityState::Waiting | ActivityState::RateLimited, _) => any(RunState::Deferred, &|run| {
                run.start_at == activity.resume_at && run.start_at.is_some_and(wakes_by)
            }),
            (ActivityState::Paused, "taken_over") if page.task.taken_over => {
                page.unfinished().all(|run| run.state.is_pending() || run.stopping)
            }
            (ActivityState::Paused, _)
            | (
                ActivityState::Error,
                "step_errors" | "crash_loop" | "approved_action_failed" | "approved_action_unknown",
            ) => activity.action.is_some() && page.unfinished().all(|run| run.state.is_pending()),
            _ => page.unfinished().next().is_none() && (activity.action.is_some() || !page.is_open()),
        };
        let runs: Vec<_> = page.unfinished().collect();
        assert!(
            is_true && !activity.message.is_empty(),
            "{id} gives no true reason: {activity:?}\n{runs:#?}"
        );
    }

    fn has_slot(&self, run: &Run) -> bool {
        let task = &self.screen.pages[&run.task].task;
        let asks = (task.read_only || task.planning) && !run.audit;
        // With no folder lock to keep them apart, the runs of an Ask wait for each other.
        let mut own =
            self.rig.processes.iter().chain(self.being_checked()).filter(|other| other.task == run.task);
        self.in_slots(asks).count() < self.slots
            && (run.agent != "solo" || self.processes_of("solo", asks) == 0)
            && !own.any(|other| asks || other.only_reads())
    }

    /// By a process, by the user in a terminal, or by another run in line for it.
    fn folder_is_taken(&self, run: &Run) -> bool {
        let wanted = self.folder_of(run);
        let mut pending =
            self.screen.pages.values().flat_map(Page::unfinished).filter(|run| run.state.is_pending());
        self.rig
            .processes
            .iter()
            .chain(self.being_checked())
            .any(|process| !process.only_reads() && overlap(&process.launch.folder, &wanted))
            || self.folders_taken_over().any(|folder| overlap(folder, &wanted))
            || pending.any(|other| {
                other.id != run.id && other.workdir.is_some() && overlap(self.folder_of(other), &wanted)
            })
    }

    pub(super) fn folder_of(&self, run: &Run) -> std::path::PathBuf {
        let folder = Path::new(run.workdir.as_ref().unwrap());
        drover_engine::World::real_folder(&self.rig.world, folder).unwrap_or(folder.into())
    }
}
