//! Weeks with a pull request, in which anything happens on GitHub, jobs and looks are slow and fail, and the engine crashes.

use drover_protocol::folder::{Job, ShellEnd};

use super::*;

/// What the quick weeks must come across. The days leave these to them.
pub const STATES: [&str; 9] = [
    "FollowPullRequest",
    "TestNotifyCommand",
    "fired by label",
    "trigger pull_request",
    "activity pull_request_open",
    "activity pull_request_sync",
    "activity push_ready",
    "activity pull_request_stuck",
    "activity pull_request_closed",
];
const WEEKS_MIN: u64 = 6;
const MOVES: usize = 200;
const DRAIN_STEPS_MAX: usize = 500;

struct Week {
    rig: Rig,
    rng: Rng,
    task: TaskId,
    keep_green: bool,
    /// Each comment's text, and whether its author has write access.
    comments: Vec<(String, bool)>,
    /// The last check here has passed, and no agent has worked since.
    is_checked: bool,
    jobs_checked: usize,
    reached: BTreeSet<String>,
}

impl Week {
    fn new(seed: u64) -> Self {
        let (mut rig, mut rng) = (Rig::new(), Rng::with_seed(seed));
        let keep_green = rng.bool();
        rig.set(SettingKey::CheckCommand, "npm test");
        rig.set(SettingKey::NotifyCommand, "true");
        rig.call(TestNotifyCommand {});
        let task = rig.add_with_pull_request(keep_green);
        rig.automate(|fields| fields.label = Some("ready".into()));
        rig.slow_jobs = true;
        let jobs_checked = rig.jobs_started.len();
        Self {
            rig,
            rng,
            task,
            keep_green,
            comments: Vec::new(),
            is_checked: true,
            jobs_checked,
            reached: BTreeSet::new(),
        }
    }

    fn step(&mut self) {
        match self.rng.u32(..100) {
            0..40 => self.end_a_job(),
            40..55 => self.end_a_run(),
            55..72 => self.github_changes(),
            72..88 => self.rig.advance(self.rng.i64(1..20 * MINUTE)),
            88..92 => {
                self.rig.remote.is_slow = self.rng.u32(..3) == 0;
                self.rig.answer_looks();
            }
            92..98 => self.user_acts(),
            _ => {
                self.rig.crash();
                self.rig.start_after(MINUTE);
            }
        }
    }

    fn end_a_job(&mut self) {
        let Some(&id) = self.rng.choice(self.rig.jobs.keys()) else { return };
        let (job, fails) = (self.rig.jobs[&id].clone(), self.rng.u32(..6) == 0);
        let result = match job {
            Job::Shell(_) if fails => Ok(shell_end(ShellEnd::Exited(1))),
            Job::CatchUp { .. } | Job::Publish { .. } if fails => {
                Err(Problem::refused("Git is offline.", "Wait."))
            }
            _ => Ok(self.rig.success(id)),
        };
        if matches!(&job, Job::Shell(shell) if shell.folder.ends_with(self.task.to_string())) {
            self.is_checked = !fails;
        }
        self.rig.end_job(id, result);
    }

    fn end_a_run(&mut self) {
        let Some(process) = self.rng.choice(self.rig.processes.clone()) else { return };
        self.is_checked &= process.task != self.task;
        match self.rng.u32(..8) {
            _ if process.told_to_stop => self.rig.end(&process.launch.run, Outcome::Interrupted),
            0 => self.rig.fail(&process.launch.run, FailureReason::Network),
            _ => drop(self.rig.complete(&process.launch.run)),
        }
    }

    fn github_changes(&mut self) {
        let (remote, number) = (&mut self.rig.remote, self.rng.u32(..));
        match self.rng.u32(..40) {
            0..14 => remote.check(self.rng.choice(CheckState::ALL).copied().unwrap()),
            14..24 => {
                let comment = (format!("Comment {number}."), self.rng.bool());
                remote.comment(&comment.0, comment.1);
                self.comments.push(comment);
            }
            24..27 => remote.news.conflicts = true,
            27..30 => remote.push(&format!("theirs {number}")),
            30..32 => remote.labelled.push((number % 3, false)),
            32..34 => remote.trouble = Some(Problem::refused("GitHub is down.", "Wait.").into()),
            34 => remote.news.state = PullRequestState::Closed,
            _ => (remote.trouble, remote.news.state) = (None, PullRequestState::Open),
        }
    }

    fn user_acts(&mut self) {
        let task = self.task;
        let result = match self.rng.u32(..8) {
            0 => self.rig.try_call(SendMessage::new(task, "More")).map(drop),
            1 => self.rig.try_call(StopTask { task }).map(drop),
            2 | 3 => self.rig.try_call(ResumeTask { task }).map(drop),
            4 | 5 => self.rig.try_call(FollowPullRequest { task, keep_green: None }).map(drop),
            _ => self.rig.begin(OpenPullRequest { task, ..OpenPullRequest::default() }).map(drop),
        };
        result.unwrap_or_else(|problem| assert_eq!(problem.code, ProblemCode::Refused, "{problem}"));
    }

    /// How often the thread has told the agent of something.
    fn times_told(&self) -> impl Fn(&str) -> usize + use<> {
        let thread = self.rig.ask(GetThread { task: self.task });
        move |text| thread.iter().filter(|post| post.text.contains(text)).count()
    }

    fn check(&mut self) {
        for job in &self.rig.jobs_started[self.jobs_checked..] {
            if matches!(job, Job::Publish { terms, .. } if terms.is_automatic) {
                assert!(self.keep_green, "a fix is pushed without approval");
                assert!(self.is_checked, "a fix is pushed that has not passed the check");
            }
        }
        self.jobs_checked = self.rig.jobs_started.len();
        let told = self.times_told();
        for (text, has_write_access) in &self.comments {
            assert!(told(text) <= usize::from(*has_write_access), "{text} is told too often");
        }
        let task = self.rig.task(self.task);
        let status = task.pull_request_status.expect("a pull request");
        assert!(status.rounds <= status.rounds_max, "a round too many");
        self.reached.insert(format!("activity {}", task.activity.reason.code()));
        self.reached.insert(format!("trigger {}", self.rig.last(self.task).trigger));
    }

    /// With nothing going wrong and a user who answers, every comment is told and the merge ends the task.
    fn drain(&mut self) {
        let (task, remote) = (self.task, &mut self.rig.remote);
        (remote.trouble, remote.is_slow, remote.news.state) = (None, false, PullRequestState::Open);
        self.rig.answer_looks();
        self.rig.hurry();
        self.rig.send(task, "Carry on");
        for _ in 0..DRAIN_STEPS_MAX {
            self.rig.remote.check(CheckState::Passed);
            self.rig.look_at_pull_request(task);
            match (self.rig.processes.first().cloned(), self.rig.activity(task).reason.code()) {
                (Some(process), _) => drop(self.rig.complete(&process.launch.run)),
                (None, "push_ready") => {
                    drop(self.rig.call(OpenPullRequest { task, ..OpenPullRequest::default() }))
                }
                (None, "pull_request_stuck") => self.rig.send(task, "Carry on"),
                (None, "pull_request_open") => return self.merge(),
                (None, _) => self.rig.advance(HOUR),
            }
        }
        panic!("the work does not drain: {:?}", self.rig.activity(task));
    }

    fn merge(&mut self) {
        let told = self.times_told();
        for (text, has_write_access) in &self.comments {
            assert_eq!(told(text), usize::from(*has_write_access), "{text}");
        }
        self.rig.remote.news.state = PullRequestState::Merged;
        self.rig.advance(15 * MINUTE);
        assert_eq!(self.rig.status(self.task), TaskStatus::Done);
        let fired =
            Vec::from_iter(self.rig.firings().iter().filter_map(|firing| self.rig.task(firing.task?).issue));
        assert_eq!(BTreeSet::from_iter(&fired).len(), fired.len(), "an issue has fired twice");
        self.reached.extend(self.rig.firings().iter().map(|firing| format!("fired by {}", firing.source)));
    }
}

#[test]
fn a_pull_request_is_told_and_pushed_only_what_it_should_be_whatever_the_week_brings() {
    let (chosen, missed) = (seeds::chosen(), Mutex::new(BTreeSet::from(STATES)));
    let live = |seed| {
        let mut week = Week::new(seed);
        for _ in 0..MOVES {
            week.step();
            week.check();
        }
        week.drain();
        missed
            .lock()
            .unwrap()
            .retain(|state| !week.reached.contains(*state) && !week.rig.commands_taken.contains(*state));
    };
    let is_needed = |seed: &u64| chosen.is_some() || *seed < WEEKS_MIN || !missed.lock().unwrap().is_empty();
    seeds::share_out(chosen.clone().unwrap_or(0..QUICK_SEEDS_MAX), is_needed, live);
    let missed = missed.into_inner().unwrap();
    assert!(chosen.is_some() || missed.is_empty(), "the quick weeks never reached {missed:?}");
}
