//! The user works beside the agents: takes over their sessions, and reviews their work.

use std::path::PathBuf;

use super::{screen::Page, *};

impl Sim {
    pub(super) fn user_works_beside(&mut self) {
        let tasks: Vec<_> = self.screen.pages.keys().copied().collect();
        let Some(task) = self.rng.choice(tasks) else { return self.user_acts() };
        match self.rng.u32(..100) {
            0..30 if self.rig.terminals().next().is_some() => self.leave_a_terminal(),
            0..40 => self.take_over(task),
            40..50 => self.comment_on(task),
            50..60 => self.restore(task),
            60..63 => self.mark_as_reviewed(task),
            63..67 if self.screen.pages.len() <= user::TASKS_MAX => self.copy(task),
            63..72 => drop(self.accept_plan(task)),
            _ => {
                // Most tasks have nothing to review.
                let finished = self.screen.pages.values().filter(|page| page.unfinished().next().is_none());
                let finished: Vec<_> = finished.map(|page| page.task.id).collect();
                let task = self.rng.choice(finished).unwrap_or(task);
                self.review(task)
            }
        }
    }

    fn take_over(&mut self, task: TaskId) {
        self.act(format!("the user takes over {task}"), |sim| match sim.rig.begin(TakeOver { task }) {
            Ok(_) => {
                sim.held.insert(task, Hold::TakenOver);
                sim.ledger.revoke(task);
            }
            Err(problem) => sim.note_refusal(&problem),
        });
    }

    pub(super) fn leave_a_terminal(&mut self) {
        let (job, task) = self.rig.terminals().next().expect("an open terminal");
        self.act(format!("the user leaves the terminal of {task}"), |sim| {
            sim.rig.end_job(job, Ok(folder::Done::Released))
        });
    }

    /// The folders of the takeovers that have begun, or that wait for their run to stop.
    pub(super) fn folders_taken_over(&self) -> impl Iterator<Item = PathBuf> {
        let taken = self.screen.pages.values().filter(|page| page.task.taken_over);
        let last = |page: &Page| self.rig.launched.iter().rfind(|process| process.task == page.task.id);
        taken.filter_map(last).map(|process| process.launch.folder.clone())
    }

    pub(super) fn check_terminals(&self) {
        for (_, task) in self.rig.terminals() {
            assert!(self.screen.pages[&task].task.taken_over, "{task} hides that it is open in a terminal");
            assert!(self.rig.working().iter().all(|other| *other != task), "{task} works beside the user");
        }
    }

    fn comment_on(&mut self, task: TaskId) {
        let (path, text) = ("a.txt".into(), self.new_message());
        let comments = vec![LineComment { path, line: Some(1), removed: None, quote: None, text }];
        self.command(SendComments { reviewed: None, task, comments, note: None }, |sim, post| {
            sim.held.remove(&task);
            sim.messages.acknowledge(task, post.text);
        });
    }

    pub(super) fn accept_plan(&mut self, task: TaskId) -> Option<Problem> {
        // A text of its own lets it be followed like any other message.
        let plan = Some(self.new_message());
        self.command(AcceptPlan { task, plan }, |sim, _| {
            sim.held.remove(&task);
            let post = sim.rig.ask(GetThread { task }).into_iter().rfind(|post| post.author == Author::User);
            sim.messages.acknowledge(task, post.unwrap().text);
        })
    }

    fn mark_as_reviewed(&mut self, task: TaskId) {
        let files = vec![FileVersion { path: "a.txt".into(), version: "1".into() }];
        self.command(MarkViewed { task, files, viewed: true }, |_, ()| {});
        let comparison =
            Comparison { folder: self.rng.i64(1..5), unmerged: false, from: "a".into(), to: "b".into() };
        self.command(MarkReviewed { task, comparison }, |_, ()| {});
    }

    fn copy(&mut self, task: TaskId) {
        // A sub-task's settings are its agent's doing, and so are not known here.
        let Some(settings) = self.promises.settings.get(&task).cloned() else { return };
        let note = |sim: &mut Self, copy: Task| {
            sim.log.push(format!("    added {}", copy.id));
            sim.promises.settings.insert(copy.id, settings);
        };
        if self.one_in(2) {
            self.command(DuplicateTask { task }, note);
        } else {
            let assignee = agent(self.pick(&user::AGENTS)).unwrap();
            self.command(TryTask { task, assignee, model: None, effort: None }, note);
        }
    }

    fn restore(&mut self, task: TaskId) {
        let Some(Checkpoint { id, .. }) = self.rng.choice(self.rig.checkpoints(task)) else { return };
        self.command(RestoreCheckpoint { checkpoint: id }, |sim, Restored { undo, .. }| {
            assert!(sim.rig.checkpoints(task).iter().any(|one| one.id == undo), "a restore has no undo");
        });
    }

    fn review(&mut self, task: TaskId) {
        let closes = |sim: &mut Self, status| {
            assert_eq!(sim.rig.status(task), status);
            sim.closed(task);
        };
        match self.rng.u32(..17) {
            11..15 => self.command(CheckTask { task }, |sim, _| {
                sim.held.remove(&task);
            }),
            15 => self.move_a_project(),
            0..2 => self.command(CommitTask { task, message: None }, |_, _| {}),
            2..4 => self
                .command(MergeTask { task, ..MergeTask::default() }, |sim, _| closes(sim, TaskStatus::Done)),
            4..6 => self.command(DiscardTask { task, with_dependants: None }, |sim, _| {
                closes(sim, TaskStatus::Cancelled)
            }),
            6..8 => self.command(HandOverConflict { task, into: None }, |sim, _| {
                sim.held.remove(&task);
            }),
            8..11 => self.command(OpenPullRequest { task, ..OpenPullRequest::default() }, |sim, opened| {
                sim.pull_requests.insert(task, opened.url);
            }),
            _ => self.command(CleanUp {}, |_, _| {}),
        };
    }

    /// It stays where it is, as the other moves know the folders by their paths.
    fn move_a_project(&mut self) -> Option<Problem> {
        let Project { name, path, .. } = self.rng.choice(self.rig.ask(ListProjects {}))?;
        drover_engine::World::real_folder(&self.rig.world, path.as_ref())
            .ok()
            .filter(|real| *real == *path)?;
        self.command(MoveProject { project: name, path }, |_, _| {})
    }

    pub(super) fn check_pull_request(&self, Page { task, .. }: &Page) {
        assert_eq!(task.pull_request.as_ref(), self.pull_requests.get(&task.id), "the link of {}", task.id);
    }
}
