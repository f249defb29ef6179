//! Days in which folder operations are slow, fail, and are cut off by crashes. The rig itself checks that no
//! job or process ever shares a folder.

use drover_protocol::folder::{Done, Job, ShellEnd};

use super::*;

const JOB_SEEDS_MIN: u64 = 4;
const JOB_KINDS: usize = 14;
const DRAIN_STEPS_MAX: usize = 300;
const TASKS: usize = 6;

struct Day {
    rig: Rig,
    rng: Rng,
    tasks: Vec<TaskId>,
    /// The commands that are still owed a reply.
    owed: BTreeSet<JobId>,
    /// Every undo point that there has been.
    undo_points: BTreeSet<String>,
    jobs_checked: usize,
}

impl Day {
    fn step(&mut self) {
        let task = self.tasks[self.rng.usize(..TASKS)];
        match self.rng.u32(..100) {
            0..40 => self.end_a_job(),
            40..58 => self.end_a_run(),
            58..74 => self.steer(task),
            74..94 => self.review(task),
            94..97 => self.rig.advance(self.rng.i64(..).rem_euclid(9 * 24 * HOUR)),
            _ => {
                self.rig.crash();
                self.owed.clear();
                if self.rng.u32(..4) == 0 {
                    self.rig.give_up();
                }
                self.rig.start_after(MINUTE);
            }
        }
    }

    fn end_a_job(&mut self) {
        let Some(&id) = self.rng.choice(self.rig.jobs.keys()) else { return };
        let result = match (self.rng.u32(..10), self.rig.jobs[&id].clone()) {
            (0, _) => Err(Problem::new(ProblemCode::Storage, "The disk is full.", "Free some space.")),
            (1..3, Job::Shell(_)) => Ok(shell_end(ShellEnd::TimedOut)),
            (1..3, Job::Merge { .. }) => {
                Ok(Done::Merged { outcome: MergeOutcome::Conflict { paths: vec!["a".into()] }, passed: None })
            }
            (1..3, Job::Remove { .. } | Job::Discard { .. }) => {
                Ok(Done::Removed { outcome: Removal::Kept { unsaved: Vec::new() }, saved: None, tip: None })
            }
            (1..6, Job::Trim { spare, .. }) => {
                Ok(Done::Trimmed { dropped: spare.into_iter().map(|(_, name)| name).collect(), over: true })
            }
            _ => Ok(self.rig.success(id)),
        };
        self.rig.end_job(id, result);
    }

    fn end_a_run(&mut self) {
        let Some(process) = self.rng.choice(self.rig.processes.clone()) else { return };
        match self.rng.u32(..4) {
            _ if process.told_to_stop => self.rig.end(&process.launch.run, Outcome::Interrupted),
            0 => self.rig.fail(&process.launch.run, FailureReason::Network),
            _ => drop(self.rig.complete(&process.launch.run)),
        }
    }

    fn steer(&mut self, task: TaskId) {
        let fields = |status| TaskFields { status: Some(status), ..TaskFields::default() };
        let result = match self.rng.u32(..8) {
            0..3 => {
                let timing = self.rng.choice(Timing::ALL).copied();
                self.rig.try_call(SendMessage { timing, ..SendMessage::new(task, "More") }).map(drop)
            }
            3 => self.rig.try_call(StartTask { task, fresh: true }).map(drop),
            4 => self.rig.try_call(StopTask { task }).map(drop),
            5 => self.rig.try_call(EditTask { task, fields: fields(TaskStatus::InReview) }).map(drop),
            _ => self.rig.try_call(EditTask { task, fields: fields(TaskStatus::Done) }).map(drop),
        };
        result.unwrap_or_else(|problem| assert_eq!(problem.code, ProblemCode::Refused, "{problem}"));
    }

    fn review(&mut self, task: TaskId) {
        let asked = match (self.rng.u32(..17), self.rng.choice(self.rig.checkpoints(task))) {
            (0..3, Some(checkpoint)) => self.rig.begin(RestoreCheckpoint { checkpoint: checkpoint.id }),
            (0..6, _) => self.rig.begin(MergeTask {
                task,
                message: None,
                style: None,
                into: None,
                ..MergeTask::default()
            }),
            (6..8, _) => self.rig.begin(CommitTask { task, message: None }),
            (8, _) => self.rig.begin(HandOverConflict { task, into: None }),
            (9 | 10, _) => self.rig.begin(DiscardTask { task, with_dependants: None }),
            (11..14, _) => self.rig.begin(TakeOver { task }),
            (14, _) => self.rig.begin(OpenPullRequest { task, ..OpenPullRequest::default() }),
            (15, _) => self.rig.begin(AddSkill { source: "/skills/lint".into(), ..AddSkill::default() }),
            _ => self.rig.begin(CleanUp {}),
        };
        match asked {
            Ok(job) => self.owed.extend([job]),
            Err(problem) => assert_eq!(problem.code, ProblemCode::Refused, "{problem}"),
        }
    }

    fn check(&mut self) {
        let all: Vec<_> = self.tasks.iter().flat_map(|task| self.rig.checkpoints(*task)).collect();
        let has =
            |run: &RunId, moment| all.iter().any(|one| one.run.as_ref() == Some(run) && one.moment == moment);
        for process in &self.rig.processes {
            let saved = process.only_reads() || has(&process.launch.run, Moment::Before);
            assert!(saved, "{} works with no checkpoint", process.task);
            assert!(
                !self.rig.task(process.task).taken_over || process.told_to_stop,
                "{} works beside the user",
                process.task
            );
            assert!(self.rig.has_folder(&process.launch.folder), "{} works in no folder", process.task);
        }
        let undo_points = all.iter().filter(|one| one.moment == Moment::Restore).map(|one| one.id.clone());
        let undo_points: BTreeSet<_> = undo_points.collect();
        assert!(undo_points.is_superset(&self.undo_points), "an undo point is gone");
        for job in &self.rig.jobs_started[self.jobs_checked..] {
            let owner = |id: &String| self.rig.status(all.iter().find(|one| one.id == *id).unwrap().task);
            match job {
                Job::Restore { names: (_, undo), .. } => {
                    assert!(undo_points.contains(undo), "a restore has no undo")
                }
                Job::Trim { spare, .. } => assert!(spare.iter().all(|(_, id)| owner(id).is_closed())),
                Job::Remove { work_folder, .. } => {
                    let name =
                        work_folder.path.strip_prefix("/data").expect("a folder of Drover's").file_stem();
                    let task = name.unwrap().to_str().unwrap().parse().unwrap();
                    assert!(self.rig.status(task).is_closed(), "open {task} loses its folder");
                }
                _ => {}
            }
        }
        for (job, _) in std::mem::take(&mut self.rig.replies) {
            assert!(self.owed.remove(&job), "a reply that nobody waits for");
        }
        (self.undo_points, self.jobs_checked) = (undo_points, self.rig.jobs_started.len());
    }

    fn drain(&mut self) {
        for _ in 0..DRAIN_STEPS_MAX {
            match self.rig.processes.first().cloned() {
                _ if !self.rig.jobs.is_empty() => self.rig.finish_job(),
                Some(process) => drop(self.rig.complete(&process.launch.run)),
                None if self.rig.has_active_work() => self.rig.advance(HOUR),
                None => return assert_eq!(self.owed, BTreeSet::new(), "a command is never answered"),
            }
            self.check();
        }
        panic!("the work does not drain");
    }
}

fn live(seed: u64) -> Vec<Job> {
    let mut rig = Rig::new();
    rig.slow_jobs = true;
    rig.set(SettingKey::SetupCommand, "npm ci");
    let tasks = vec![
        rig.add("/a"),
        rig.add("/a/child"),
        rig.add_in_worktree("/a"),
        rig.add_in_worktree("/a"),
        rig.add_scratch(),
        rig.add_ask("/a"),
    ];
    let (owed, undo_points, jobs_checked) = Default::default();
    let mut day = Day { rig, rng: Rng::with_seed(seed), tasks, owed, undo_points, jobs_checked };
    for _ in 0..moves() {
        day.step();
        day.check();
    }
    day.drain();
    day.rig.jobs_started
}

#[test]
fn no_work_is_put_at_risk_however_jobs_are_timed() {
    let (chosen, tally) = (seeds::chosen(), Mutex::new((BTreeSet::new(), 0, 0)));
    let live_and_count = |seed| {
        let jobs = live(seed);
        let (kinds, seeds, count) = &mut *tally.lock().unwrap();
        kinds.extend(jobs.iter().map(kind_of));
        (*seeds, *count) = (*seeds + 1, *count + jobs.len());
    };
    let is_needed =
        |seed: &u64| chosen.is_some() || *seed < JOB_SEEDS_MIN || tally.lock().unwrap().0.len() < JOB_KINDS;
    seeds::share_out(chosen.clone().unwrap_or(0..QUICK_SEEDS_MAX), is_needed, live_and_count);
    let (kinds, seeds, count) = tally.into_inner().unwrap();
    println!("{seeds} seeds with slow folders, {count} jobs of {} kinds", kinds.len());
    assert!(chosen.is_some() || kinds.len() == JOB_KINDS, "the quick seeds started only {kinds:?}");
}
