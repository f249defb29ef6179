//! Nights with a batch, in which jobs are slow and fail, the engine crashes, and the user steps in at any time. The branch is
//! kept here, apart from the engine's records.

use drover_engine::Input;
use drover_protocol::folder::{Done, Job, NewCommit, ShellEnd};

use super::*;

/// What the quick nights must come across. The days leave these to them.
pub const STATES: [&str; 14] = [
    "AddBatch",
    "PlanBatch",
    "MarkSeen",
    "activity predecessor",
    "activity predecessor_stuck",
    "activity predecessor_dropped",
    "activity checking_base",
    "activity red_base",
    "activity no_base",
    "activity landing",
    "activity strong_warning",
    "activity not_landed",
    "activity items_left",
    "activity item_spend_cap",
];
const NIGHTS_MIN: u64 = 6;
/// Enough for most items to land or get stuck. The rest follow once the faults are mended.
const MOVES: usize = 150;
const DRAIN_STEPS_MAX: usize = 2000;
const ITEM_CAP: f64 = 3.0;

#[derive(Default)]
struct Item {
    after: Vec<TaskId>,
    has_started: bool,
    /// Its agent has worked since it last landed.
    has_work: bool,
    /// Its work has a strong warning.
    is_flagged: bool,
    /// It conflicts with whatever it is put on, until the faults are mended.
    always_conflicts: bool,
    /// The user has told it to land.
    is_accepted: bool,
    /// How often it had gone back to its agent at the user's last word.
    hand_backs_heard: u32,
    last_commit: Option<String>,
}

struct Night {
    rig: Rig,
    rng: Rng,
    batch: TaskId,
    items: BTreeMap<TaskId, Item>,
    /// Every commit that is on the batch's branch or has been merged from it.
    commits: Vec<(TaskId, String)>,
    merged: usize,
    is_open: bool,
    budget: f64,
    has_raised_item_caps: bool,
    is_mended: bool,
    owed: BTreeSet<JobId>,
    launches_checked: usize,
    jobs_checked: usize,
    reached: BTreeSet<String>,
}

impl Night {
    fn new(seed: u64) -> Self {
        let (mut rig, mut rng) = (Rig::new(), Rng::with_seed(seed));
        rig.set(SettingKey::MaxConcurrentRuns, &rng.u32(1..4).to_string());
        let ask = rig.draft("/a");
        let plan = rig.call(PlanBatch { goal: "Tidy up".into(), ask }).id;
        rig.complete(plan);
        rig.slow_jobs = true;
        let line = |at: usize| {
            format!(
                "- Item {at}{}\n",
                if at > 0 && rng.bool() { format!(" (after {})", rng.usize(1..=at)) } else { String::new() }
            )
        };
        let list: String = (0..5).map(line).collect();
        let budget = f64::from(rng.u32(6..30));
        let (spend, cap) = (budget.to_string(), ITEM_CAP.to_string());
        let audit = if seed.is_multiple_of(2) { "on" } else { "off" };
        let settings = [
            (SettingKey::MaxSpendUsd, &spend[..]),
            (SettingKey::MaxItemSpendUsd, &cap),
            (SettingKey::AuditByAgent, audit),
        ];
        let (batch, ids) = rig.add_batch(&list, &settings);
        let item = |id: TaskId| {
            let (is_flagged, always_conflicts) = (rng.u32(..5) == 0, rng.u32(..5) == 0);
            (id, Item { after: rig.task(id).after, is_flagged, always_conflicts, ..Item::default() })
        };
        let items = ids.into_iter().map(item).collect();
        let (commits, merged, is_open, has_raised_item_caps, is_mended, owed, jobs_checked, reached) =
            Default::default();
        let launches_checked = rig.launched.len();
        Self {
            rig,
            rng,
            batch,
            items,
            commits,
            merged,
            is_open,
            budget,
            has_raised_item_caps,
            is_mended,
            owed,
            launches_checked,
            jobs_checked,
            reached,
        }
    }

    fn step(&mut self) {
        match self.rng.u32(..100) {
            0..58 => self.end_a_job(),
            58..88 => self.play_an_agent(),
            88..95 => self.steer(),
            95..98 => self.rig.advance(self.rng.i64(1..30) * MINUTE),
            _ => self.crash(),
        }
    }

    /// A job may have done its work, though the engine never hears of it.
    fn crash(&mut self) {
        for id in Vec::from_iter(self.rig.jobs.keys().copied()) {
            if self.rig.jobs[&id].terms().is_some() && self.rng.bool() {
                drop(self.carry_out(id));
            }
        }
        self.rig.crash();
        self.owed.clear();
        self.rig.start_after(MINUTE);
    }

    fn goes_wrong(&mut self, times: u32) -> bool {
        !self.is_mended && self.rng.u32(..times) == 0
    }

    fn end_a_job(&mut self) {
        let Some(&id) = self.rng.choice(self.rig.jobs.keys()) else { return };
        // One that a crash may have finished cannot fail at what is done already.
        let may_fail =
            matches!(self.rig.jobs[&id], Job::OpenBatch { .. } | Job::HandOver { .. } | Job::Open { .. });
        let result = if may_fail && self.rig.jobs_told_to_stop.contains(&id) {
            Err(Problem::new(ProblemCode::Stopped, "It was stopped.", ""))
        } else if may_fail && self.goes_wrong(20) {
            Err(Problem::new(ProblemCode::Storage, "The disk is full.", "Free some space."))
        } else {
            self.carry_out(id)
        };
        self.rig.end_job(id, result);
    }

    fn carry_out(&mut self, id: JobId) -> Result<Done, Problem> {
        match self.rig.jobs[&id].clone() {
            Job::OpenBatch { .. } => {
                self.is_open = true;
                let failure = self.goes_wrong(3).then(|| "1 failed".to_owned());
                Ok(Done::BatchOpened { base: "main".into(), tree: TREE.into(), failure })
            }
            Job::Merge { terms, .. } if terms.item.is_some() => self.land(id, &terms.item.unwrap()),
            Job::Merge { .. } => {
                self.merged = self.commits.len();
                Ok(self.rig.success(id))
            }
            Job::TakeOut { items, .. } => {
                let unmerged = self.commits.split_off(self.merged);
                self.commits.extend(unmerged.into_iter().filter(|(item, _)| !items.contains(item)));
                items.iter().for_each(|item| self.items.get_mut(item).unwrap().last_commit = None);
                Ok(self.rig.success(id))
            }
            Job::Shell(_) if self.goes_wrong(8) => Ok(shell_end(ShellEnd::Exited(1))),
            _ => Ok(self.rig.success(id)),
        }
    }

    fn land(&mut self, job: JobId, terms: &folder::ItemTerms) -> Result<Done, Problem> {
        let (fails, is_stopped) = (self.goes_wrong(5), self.rig.jobs_told_to_stop.contains(&job));
        let item = self.items.get_mut(&terms.task).unwrap();
        if item.has_work {
            if is_stopped {
                return Err(Problem::new(ProblemCode::Stopped, "It was stopped.", ""));
            }
            if item.is_flagged && !terms.allow(&[skipped_test()]) {
                return Ok(Done::Warned(vec![skipped_test()]));
            }
            assert!(
                !item.is_flagged || item.is_accepted,
                "{} lands with a warning that nobody accepted",
                terms.task
            );
            if fails || item.always_conflicts && !self.is_mended {
                return match self.rng.u32(..3) {
                    0 => Ok(conflict()),
                    1 => Ok(red_check()),
                    _ => Err(Problem::new(ProblemCode::HookRefused, "The hook refused.", "")),
                };
            }
            let commit = format!("c{}-{}", job.0, self.rng.u64(..));
            (item.has_work, item.last_commit) = (false, Some(commit.clone()));
            self.commits.push((terms.task, commit));
        }
        let commit = item.last_commit.clone().map(|id| NewCommit { id, ..NewCommit::default() });
        Ok(Done::Landed { commit, left_out: Vec::new(), warnings: None, passed: None })
    }

    fn play_an_agent(&mut self) {
        let Some(process) = self.rng.choice(&self.rig.processes).cloned() else { return };
        let run = &process.launch.run;
        if process.told_to_stop {
            return self.rig.end(run, Outcome::Interrupted);
        }
        if !self.rig.gates(process.task).is_empty() {
            return;
        }
        self.rig.answer(run);
        match if self.is_mended { 99 } else { self.rng.u32(..30) } {
            0 => self.rig.fail(run, FailureReason::Overloaded),
            1 => self.rig.fail(run, FailureReason::UsageLimit),
            2 if !process.audit => drop(self.rig.try_to(run, "git push origin main")),
            3 => drop(self.rig.complete(run)),
            4..9 => self.rig.report(run, &[("m", 1, Some(2.0))], false),
            _ => {
                let _ = self.rig.try_tool(run, if process.audit { verdict(true) } else { claim() });
                self.rig.complete(run);
            }
        }
    }

    fn steer(&mut self) {
        let item = *self.rng.choice(self.items.keys()).unwrap();
        let task = if self.rng.u32(..3) == 0 { self.batch } else { item };
        self.hear_the_user(task);
        match self.rng.u32(..16) {
            0 => drop(self.rig.try_call(StopTask { task })),
            1 => drop(self.rig.try_call(PauseTask { task })),
            2..5 => drop(self.rig.try_call(ResumeTask { task })),
            5 if task == item => drop(self.rig.try_call(SendMessage::new(item, "More."))),
            6 => self.merge(task),
            7 | 8 if task == item => {
                let with_dependants = Some(self.rng.bool());
                self.begin(DiscardTask { task, with_dependants });
            }
            9 => self.rig.call(MarkSeen {}),
            _ => self.do_as_advised(task),
        }
    }

    fn hear_the_user(&mut self, task: TaskId) {
        for shown in self.reports().iter().filter(|shown| shown.task.id == task || task == self.batch) {
            self.items.get_mut(&shown.task.id).unwrap().hand_backs_heard = shown.hand_backs;
        }
    }

    fn reports(&self) -> Vec<ItemReport> {
        let report = self.rig.ask(GetReport { task: self.batch }).batch.unwrap();
        [report.needs_you, report.landed, report.not_landed].concat()
    }

    fn begin<C: Call>(&mut self, call: C) {
        let Request::Command(command) = call.into() else { panic!() };
        if self.rig.step(Input::Command(command)).is_ok() {
            self.owed.extend(self.rig.asked.take());
        }
    }

    fn merge(&mut self, task: TaskId) {
        self.items.entry(task).and_modify(|item| item.is_accepted = true);
        self.begin(MergeTask { task, ..MergeTask::default() });
    }

    fn do_as_advised(&mut self, task: TaskId) {
        let activity = self.rig.activity(task);
        match activity.action.filter(|_| !activity.state.is_active()) {
            Some(NextAction::Resume) => drop(self.rig.try_call(ResumeTask { task })),
            Some(NextAction::Start) => drop(self.rig.try_call(StartTask { task, fresh: false })),
            Some(NextAction::Rerun { run }) => drop(self.rig.try_call(Rerun { run: run.0, fresh: false })),
            Some(NextAction::RaiseCap { key, .. }) => {
                self.has_raised_item_caps |= key == SettingKey::MaxItemSpendUsd;
                self.budget = if key == SettingKey::MaxSpendUsd { f64::MAX } else { self.budget };
                self.rig.call(RaiseCap { task, value: Some("off".into()) });
            }
            Some(NextAction::Decide { .. }) => drop(self.rig.deny(task, "No.")),
            Some(NextAction::AcceptWarnings | NextAction::Review) => self.merge(task),
            Some(other) => panic!("{task} advises {other:?}"),
            None => {}
        }
    }

    fn has_landed(&self, task: TaskId) -> bool {
        self.commits.iter().any(|(item, _)| *item == task)
    }

    fn check(&mut self) {
        self.owed.retain(|job| !self.rig.replies.contains_key(job));
        // Many moves find nothing to do.
        let has_news = !std::mem::take(&mut self.rig.changes).is_empty();
        if !has_news
            && self.jobs_checked == self.rig.jobs_started.len()
            && self.launches_checked == self.rig.launched.len()
        {
            return;
        }
        let detail = self.rig.ask(GetTask { task: self.batch });
        for process in &self.rig.launched[self.launches_checked..] {
            let shown = detail.sub_tasks.iter().find(|item| item.id == process.task).unwrap();
            assert!(self.is_open, "{} starts with no branch", shown.id);
            assert!(detail.task.spend.cost_usd < self.budget, "{} starts over the budget", shown.id);
            assert!(
                self.has_raised_item_caps || shown.spend.cost_usd < ITEM_CAP,
                "{} starts over its cap",
                shown.id
            );
            self.items.get_mut(&shown.id).unwrap().has_work |= !process.audit;
        }
        self.launches_checked = self.rig.launched.len();
        let started = self.rig.jobs_started[self.jobs_checked..].to_vec();
        for job in started {
            self.check_job(&job, &detail.sub_tasks);
        }
        self.jobs_checked = self.rig.jobs_started.len();
        assert!(
            self.rig.jobs.values().filter(|job| job.terms().is_some()).count() <= 1,
            "two jobs share the branch"
        );

        for task in detail.sub_tasks.iter().chain([&detail.task]) {
            let (activity, is_open) = (&task.activity, !task.status.is_closed());
            self.reached.insert(format!("activity {}", activity.reason.code()));
            let is_explained = activity.action.is_some()
                || activity.advice.is_some()
                || activity.reason == Cause::Closed.into();
            assert!(
                !is_open || activity.state.is_active() || is_explained,
                "{} gives no way on: {activity:?}",
                task.id
            );
        }
        let is_moving = detail.sub_tasks.iter().any(|item| item.prospect == Prospect::Moving);
        assert_eq!(detail.task.activity.state.is_active(), is_moving, "{:?}", detail.task.activity);
        assert!(
            !is_moving || self.rig.has_active_work() || !self.rig.jobs.is_empty(),
            "nothing is coming: {:#?}",
            detail.sub_tasks
        );
    }

    fn check_job(&mut self, job: &Job, shown: &[Task]) {
        assert!(job.terms().is_none_or(|terms| terms.check.is_some()), "the branch moves with no check");
        if matches!(job, Job::HandOver { .. }) {
            let is_within =
                |shown: &ItemReport| shown.hand_backs <= self.items[&shown.task.id].hand_backs_heard + 3;
            assert!(self.reports().iter().all(is_within), "an item goes back to its agent too often");
        }
        let Job::Open { work_folder } = job else { return };
        let id: TaskId = work_folder.path.file_name().unwrap().to_str().unwrap().parse().unwrap();
        let item = &self.items[&id];
        // A link that the user has given up by Resume is no longer shown.
        let links = &shown.iter().find(|shown| shown.id == id).unwrap().after;
        let is_empty = |before: &Item| before.has_started && !before.has_work;
        let is_ready = |before: &TaskId| {
            self.has_landed(*before) || !links.contains(before) || is_empty(&self.items[before])
        };
        assert!(
            item.has_started || item.after.iter().all(is_ready),
            "{id} starts before its predecessor has landed"
        );
        self.items.get_mut(&id).unwrap().has_started = true;
    }

    /// With the faults mended and the user following the advice, every item lands or has been dropped.
    fn drain(&mut self) {
        self.is_mended = true;
        for _ in 0..DRAIN_STEPS_MAX {
            if !self.rig.jobs.is_empty() {
                self.end_a_job();
                self.check();
                continue;
            }
            let detail = self.rig.ask(GetTask { task: self.batch });
            let is_stuck = |item: &&Task| {
                !item.status.is_closed() && !item.activity.state.is_active() && item.activity.action.is_some()
            };
            if let Some(item) = detail.sub_tasks.iter().find(is_stuck) {
                self.hear_the_user(item.id);
                self.do_as_advised(item.id);
            } else if !self.rig.processes.is_empty() {
                self.play_an_agent();
            } else if detail.task.activity.state.is_active() {
                self.rig.advance(self.rig.wake_in().expect("active work with nothing to wake it").max(1));
            } else if detail.task.status.is_closed()
                && detail.sub_tasks.iter().any(|item| !item.status.is_closed())
            {
                self.rig.move_to(self.batch, TaskStatus::Todo);
            } else {
                return self.check_the_morning();
            }
            self.check();
        }
        panic!("the night does not end: {:#?}", self.rig.ask(GetTask { task: self.batch }).sub_tasks);
    }

    fn histories(&self) -> String {
        let events = |task: &TaskId| {
            let events = self.rig.ask(GetHistory { task: *task, after: None });
            String::from_iter(events.iter().map(|event| format!("{task} {}\n", event.message)))
        };
        self.items.keys().chain([&self.batch]).map(events).collect()
    }

    fn check_the_morning(&self) {
        assert_eq!(self.owed, BTreeSet::new(), "a command is never answered");
        let report = self.rig.ask(GetReport { task: self.batch }).batch.unwrap();
        assert!(
            report.needs_you.is_empty()
                && report.not_landed.iter().all(|item| item.task.prospect == Prospect::Dropped)
        );
        let commits = |item: &ItemReport| {
            Vec::from_iter(item.commits.iter().map(|it| (item.task.id, it.commit.clone())))
        };
        let recorded = Vec::from_iter(report.landed.iter().flat_map(commits));
        assert_eq!(BTreeSet::from_iter(&recorded).len(), recorded.len(), "a commit is recorded twice");
        assert_eq!(
            BTreeSet::from_iter(&recorded),
            BTreeSet::from_iter(&self.commits),
            "the records are not the branch"
        );
    }
}

#[test]
fn a_batch_lands_each_item_once_whatever_the_night_brings() {
    let chosen = seeds::chosen();
    let tally = Mutex::new((BTreeSet::from(STATES), 0, 0));
    let live = |seed| {
        let mut night = Night::new(seed);
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            for _ in 0..MOVES {
                night.step();
                night.check();
            }
            night.drain();
        }));
        assert!(outcome.is_ok(), "seed {seed} failed. Its items' histories:\n{}", night.histories());
        let (missed, nights, commits) = &mut *tally.lock().unwrap();
        missed.retain(|state| !night.reached.contains(*state) && !night.rig.commands_taken.contains(*state));
        (*nights, *commits) = (*nights + 1, *commits + night.commits.len());
    };
    let is_needed =
        |seed: &u64| chosen.is_some() || *seed < NIGHTS_MIN || !tally.lock().unwrap().0.is_empty();
    seeds::share_out(chosen.clone().unwrap_or(0..QUICK_SEEDS_MAX), is_needed, live);
    let (missed, nights, commits) = tally.into_inner().unwrap();
    println!("{nights} nights with a batch, {commits} commits");
    assert!(chosen.is_some() || missed.is_empty(), "the quick nights never reached {missed:?}");
}
