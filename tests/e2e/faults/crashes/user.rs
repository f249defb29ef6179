//! A user who gives commands without pause, and keeps a book of those that were acknowledged.

use super::*;

/// Twice the slots, so that there is always a queue.
const ACTIVE_MAX: usize = 8;

#[derive(Default)]
pub struct Book {
    pub tasks: Vec<TaskId>,
    pub messages: Vec<(TaskId, String)>,
    pub approved: Vec<String>,
    pub merged: Vec<TaskId>,
    /// Also those whose command got no answer.
    pub gates_answered: BTreeSet<String>,
    merges_tried: BTreeSet<TaskId>,
    /// The commands that the engine died before it answered.
    pub unanswered: usize,
    texts: usize,
}

impl Book {
    /// Only the engine's death, or the state of the task, may keep a command from being taken.
    fn give<C: Call>(&mut self, client: &Client, command: C) -> Option<C::Reply> {
        match client.ask(command) {
            Ok(reply) => return Some(reply),
            Err(problem) if problem.code == ProblemCode::EngineUnavailable => {
                self.unanswered += usize::from(problem.message.contains("before it answered"))
            }
            Err(problem) => assert_eq!(problem.code, ProblemCode::Refused, "{problem}"),
        }
        None
    }

    fn new_text(&mut self) -> String {
        self.texts += 1;
        format!("<text {}>", self.texts)
    }

    pub fn act(&mut self, client: &Client, rng: &mut Rng) {
        let mut tasks = client.ask(ListTasks::default()).unwrap();
        tasks.retain(|task| !self.merges_tried.contains(&task.id));
        let active = tasks.iter().filter(|task| task.activity.state.is_active()).count();
        let can_merge = |task: &&Task| {
            task.status == TaskStatus::InReview && task.project.as_deref() == Some(scene::PROJECTS[2])
        };
        match (rng.u32(..10), tasks.iter().find(can_merge), rng.choice(&tasks)) {
            (0..2, ..) => self.approve_a_gate(client),
            (2 | 3, Some(task), _) => self.merge(client, task.id),
            (2..7, _, Some(task)) if active < ACTIVE_MAX || task.activity.state.is_active() => {
                self.send(client, task.id)
            }
            _ if active < ACTIVE_MAX => self.add_task(client, rng),
            _ => {}
        }
    }

    fn add_task(&mut self, client: &Client, rng: &mut Rng) {
        use SettingKey::*;
        let (agent, project) = (rng.choice(scene::AGENTS).unwrap(), rng.choice(scene::PROJECTS).unwrap());
        let mut settings = Vec::from_iter((project == scene::PROJECTS[2]).then_some((Workspace, "worktree")));
        if agent == "looper" {
            settings.extend([(UntilDone, "on"), (AuditByAgent, "off"), (CheckCommand, "occupy; sleep 0.2")]);
        }
        let task = AddTask {
            title: Some("Work".into()),
            place: Some(Place::Project { project: project.into() }),
            assignee: Some(Assignee::Agent { name: agent.into() }),
            settings: Some(settings.into_iter().map(|(key, value)| (key, value.into())).collect()),
            ..AddTask::default()
        };
        let added = self.give(client, task);
        self.tasks.extend(added.map(|task| task.id));
    }

    fn send(&mut self, client: &Client, task: TaskId) {
        let message = SendMessage::new(task, self.new_text());
        let post = self.give(client, message);
        self.messages.extend(post.map(|post| (task, post.text)));
    }

    pub fn approve_a_gate(&mut self, client: &Client) {
        let Some(Gate { id, .. }) = client.ask(ListGates { task: None }).unwrap().pop() else { return };
        self.gates_answered.insert(id.clone());
        let gate = self.give(client, ApproveGate { note: None, gate: id, always: false });
        self.approved.extend(gate.map(|gate| gate.id));
    }

    fn merge(&mut self, client: &Client, task: TaskId) {
        self.merges_tried.insert(task);
        let outcome = self.give(
            client,
            MergeTask {
                task,
                message: Some(task.to_string()),
                style: None,
                into: None,
                ..MergeTask::default()
            },
        );
        self.merged.extend(matches!(outcome, Some(MergeOutcome::Merged { .. })).then_some(task));
    }

    pub fn check_nothing_is_lost(&self, client: &Client) {
        for &task in &self.tasks {
            assert_eq!(client.ask(GetTask { task }).err(), None, "{task} is lost");
        }
        for (task, text) in &self.messages {
            let thread = client.ask(GetThread { task: *task }).unwrap();
            assert_eq!(thread.iter().filter(|post| post.text == *text).count(), 1, "{text} on {task}");
        }
        for gate in &self.approved {
            assert_eq!(client.ask(GetGate { gate: gate.clone() }).unwrap().state, GateState::Approved);
        }
        for &task in &self.merged {
            assert_eq!(client.ask(GetTask { task }).unwrap().task.status, TaskStatus::Done, "merged {task}");
        }
    }
}
