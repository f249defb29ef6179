//! What the user does and sees.

use super::*;

pub fn agent(name: &str) -> Option<Assignee> {
    Some(Assignee::Agent { name: name.into() })
}

/// An estimate as people read it, such as `at least $1.00`.
pub fn money(spend: Spend) -> String {
    display::spend(spend)
}

impl Rig {
    /// A task for `ada`, not added yet, in a project that is made for `folder` if need be.
    pub fn draft(&mut self, folder: &str) -> AddTask {
        self.world.put_folder(folder);
        let project = self.call(AddProject { path: folder.into(), name: None }).name;
        AddTask {
            title: Some("Fix the tests".into()),
            place: Some(Place::Project { project }),
            assignee: agent("ada"),
            ..AddTask::default()
        }
    }

    pub fn add(&mut self, folder: &str) -> TaskId {
        self.add_with(folder, |_| {})
    }

    pub fn add_with(&mut self, folder: &str, change: impl FnOnce(&mut AddTask)) -> TaskId {
        let mut task = self.draft(folder);
        change(&mut task);
        self.call(task).id
    }

    pub fn add_scratch(&mut self) -> TaskId {
        self.add_with("/unused", |task| task.place = Some(Place::Scratch))
    }

    pub fn add_for_later(&mut self, folder: &str, wait: Millis) -> TaskId {
        let at = self.now + wait;
        self.add_with(folder, |task| task.start_at = Some(at))
    }

    #[track_caller]
    pub fn edit(&mut self, task: TaskId, change: impl FnOnce(&mut TaskFields)) {
        let mut fields = TaskFields::default();
        change(&mut fields);
        self.call(EditTask { task, fields });
    }

    #[track_caller]
    pub fn assign(&mut self, task: TaskId, name: &str) {
        self.edit(task, |fields| fields.assignee = agent(name));
    }

    #[track_caller]
    pub fn move_to(&mut self, task: TaskId, status: TaskStatus) {
        self.edit(task, |fields| fields.status = Some(status));
    }

    #[track_caller]
    pub fn send(&mut self, task: TaskId, text: &str) {
        self.say(task, text, Timing::AfterRun);
    }

    #[track_caller]
    pub fn say(&mut self, task: TaskId, text: &str, timing: Timing) -> Post {
        self.call(SendMessage { timing: Some(timing), ..SendMessage::new(task, text) })
    }

    /// Reruns the task's newest run.
    #[track_caller]
    pub fn rerun(&mut self, task: TaskId, fresh: bool) -> Run {
        self.call(Rerun { run: self.last(task).id.0, fresh })
    }

    #[track_caller]
    pub fn set(&mut self, key: SettingKey, value: &str) {
        self.call(SetSetting { key, value: Some(value.into()), scope: Scope::Global });
    }

    pub fn turn(&mut self, runtime: &str, on: bool) {
        self.call(EditRuntime { runtime: runtime.into(), enabled: Some(on), path: None });
    }

    pub fn task(&self, task: TaskId) -> Task {
        self.ask(GetTask { task }).task
    }

    pub fn status(&self, task: TaskId) -> TaskStatus {
        self.task(task).status
    }

    pub fn activity(&self, task: TaskId) -> Activity {
        self.task(task).activity
    }

    /// The activity's state and reason, such as `waiting: retry_backoff`.
    pub fn doing(&self, task: TaskId) -> String {
        let activity = self.activity(task);
        format!("{}: {}", activity.state, activity.reason.code())
    }

    pub fn runs(&self, task: TaskId) -> Vec<Run> {
        self.ask(ListRuns { task })
    }

    pub fn last(&self, task: TaskId) -> Run {
        self.runs(task).pop().expect("a run")
    }

    /// Each run's state, with the reason if it failed or the canceller: `failed: timeout`.
    pub fn states(&self, task: TaskId) -> Vec<String> {
        let line = |run: Run| {
            let why = run.cancelled_by.map(Canceller::code).or(run.failure_reason.map(FailureReason::code));
            why.map_or(run.state.to_string(), |why| format!("{}: {why}", run.state))
        };
        self.runs(task).into_iter().map(line).collect()
    }

    /// How far each of the user's messages has come.
    pub fn deliveries(&self, task: TaskId) -> Vec<Delivery> {
        self.ask(GetThread { task }).into_iter().filter_map(|post| post.delivery).collect()
    }

    pub fn history(&self, task: TaskId, kind: HistoryKind) -> Vec<HistoryEvent> {
        self.ask(GetHistory { task, after: None }).into_iter().filter(|event| event.kind == kind).collect()
    }

    pub fn transcript(&self, run: &RunId) -> Vec<Entry> {
        let events = self.ask(GetTranscript { run: run.0.clone(), ..GetTranscript::default() });
        events.into_iter().map(|event| event.entry).collect()
    }
}
