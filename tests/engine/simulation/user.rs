//! A user who gives any command at any time, sensible or not.

use std::fmt::Debug;

use super::*;

pub const FOLDERS: [&str; 5] = ["/a", "/a/child", "/b", "/c", "/alias"];
pub const AGENTS: [&str; 3] = ["ada", "bob", "solo"];
/// Few tasks, so that commands pile up on each.
pub const TASKS_MAX: usize = 7;

impl Sim {
    pub(super) fn set_up(&mut self) {
        for folder in FOLDERS {
            self.rig.draft(folder);
        }
        let fields = AgentFields { max_concurrent_runs: Some(1), ..AgentFields::default() };
        self.rig.call(AddAgent { name: "solo".into(), runtime: "claude".into(), fields });
    }

    /// Gives a command. If the engine takes it, `then` notes what it means before anything is checked.
    pub(super) fn command<C: Call + Debug>(
        &mut self,
        command: C,
        then: impl FnOnce(&mut Self, C::Reply),
    ) -> Option<Problem> {
        let mut refusal = None;
        self.act(format!("{command:?}"), |sim| match sim.rig.try_call(command) {
            Ok(reply) => then(sim, reply),
            Err(problem) => {
                sim.note_refusal(&problem);
                refusal = Some(problem);
            }
        });
        refusal
    }

    pub(super) fn note_refusal(&mut self, problem: &Problem) {
        assert!(!matches!(problem.code, ProblemCode::Internal | ProblemCode::Storage), "{problem}");
        self.log.push(format!("    refused: {}", problem.message));
    }

    /// Gives a command that continues a stopped or paused task.
    pub(super) fn go_on(&mut self, task: TaskId, command: impl Call + Debug) -> Option<Problem> {
        self.command(command, |sim, _| {
            // Bringing a run forward lifts its provider's hold.
            if sim.screen.pages[&task].unfinished().any(|run| run.state == RunState::Deferred) {
                sim.promises.held_until.clear();
            }
            sim.held.remove(&task);
        })
    }

    pub(super) fn user_acts(&mut self) {
        let tasks: Vec<_> = self.screen.pages.keys().copied().collect();
        if tasks.len() < self.rng.usize(1..=TASKS_MAX) {
            return self.add_task();
        }
        if self.one_in(4) && self.user_answers_a_gate() || self.one_in(10) && self.user_answers_a_notice() {
            return;
        }
        let (task, fresh) = (self.pick(&tasks), self.one_in(4));
        let runs = &self.screen.pages[&task].runs;
        let run = runs.iter().rev().nth(self.rng.usize(..2)).map(|run| run.id.0.clone()).unwrap_or_default();
        match self.rng.u32(..100) {
            0..28 => self.send_message(task),
            28..36 => self.go_on(task, ResumeTask { task }),
            36..42 => self.go_on(task, StartTask { task, fresh }),
            42..50 => self.go_on(task, Rerun { run, fresh }),
            50..55 => self.command(StopTask { task }, |sim, _| sim.stopped(task)),
            55..58 => self.command(StopRun { run }, |sim, _| sim.messages.excuse(task)),
            58..59 => self.command(StopAll {}, |sim, stopped| {
                stopped.iter().for_each(|task| sim.stopped(task.id));
            }),
            59..60 => self.command(PauseAll {}, |sim, paused| {
                sim.held.extend(paused.iter().map(|task| (task.id, Hold::Paused)));
            }),
            60..64 => self.command(PauseTask { task }, |sim, _| sim.held.extend([(task, Hold::Paused)])),
            64..85 => self.edit_task(task),
            85..91 => self.command(DeleteTask { task }, |sim, _| {
                sim.sub_tasks_stopped(task);
                sim.screen.deleted.insert(task);
            }),
            91..94 => self.edit_agent(),
            94..96 => self.change_rules(task),
            _ => self.change_setting(),
        };
    }

    fn stopped(&mut self, task: TaskId) {
        let page = &self.screen.pages[&task];
        if page.unfinished().next().is_some()
            || page.waits_for_an_answer()
            || !page.wakeups.is_empty()
            || self.held.contains_key(&task)
        {
            self.held.insert(task, Hold::Stopped);
        }
        self.ledger.revoke(task);
        self.sub_tasks_stopped(task);
    }

    pub(super) fn closed(&mut self, task: TaskId) {
        self.held.remove(&task);
        if self.screen.pages[&task].is_open() {
            self.ledger.revoke(task);
        }
        self.messages.excuse(task);
    }

    fn sub_tasks_stopped(&mut self, task: TaskId) {
        let children = self.screen.pages.values().filter(|page| page.task.parent == Some(task));
        for child in children.map(|page| page.task.id).collect::<Vec<_>>() {
            self.stopped(child);
        }
    }

    fn some_assignee(&mut self) -> Option<Assignee> {
        if self.with_loops && self.one_in(3) {
            return agent(loops::TEAM);
        }
        if self.one_in(8) { Some(Assignee::Nobody) } else { agent(self.pick(&AGENTS)) }
    }

    fn add_task(&mut self) {
        let place = Place::Project { project: self.pick(&FOLDERS).into() };
        let later = self.rig.now + self.rng.i64(0..3 * HOUR);
        let mut settings = if self.with_loops { self.some_loop_settings() } else { BTreeMap::new() };
        match self.rng.u32(..5) {
            0 if self.with_beside => settings.extend([(SettingKey::ReadOnly, "on".into())]),
            1 | 2 if self.with_beside => settings.extend([(SettingKey::Workspace, "worktree".into())]),
            _ => {}
        }
        if self.with_beside && self.one_in(6) {
            settings.insert(SettingKey::PlanFirst, "on".into());
        }
        let task = AddTask {
            title: Some("Work".into()),
            place: (!self.one_in(5)).then_some(place),
            assignee: self.some_assignee(),
            status: self.one_in(10).then_some(TaskStatus::Backlog),
            priority: Some(self.pick(Priority::ALL)),
            start_at: self.one_in(6).then_some(later),
            settings: Some(settings.clone()),
            ..AddTask::default()
        };
        self.command(task, |sim, task| {
            sim.log.push(format!("    added {}", task.id));
            sim.promises.settings.insert(task.id, settings);
        });
    }

    /// A text that no other message has.
    pub(super) fn new_message(&self) -> String {
        format!("<message {}>", self.log.len())
    }

    pub(super) fn send_message(&mut self, task: TaskId) -> Option<Problem> {
        let (text, path) = (self.new_message(), format!("/data/attachments/{}/a.png", self.log.len()));
        let file = self.one_in(4).then(|| Attachment { name: "a.png".into(), path, bytes: 1, image: None });
        let attachments = file.clone().map(|file| vec![file]);
        let timing = Some(self.pick(&[
            Timing::Now,
            Timing::Now,
            Timing::AfterRun,
            Timing::AfterRun,
            Timing::Interrupt,
        ]));
        self.command(SendMessage { timing, attachments, ..SendMessage::new(task, text) }, |sim, post| {
            sim.held.remove(&task);
            sim.rig.attachments.extend(file.iter().map(|file| file.path.clone()));
            sim.messages.acknowledge(task, post.text).file = file;
        })
    }

    fn edit_task(&mut self, task: TaskId) -> Option<Problem> {
        use TaskStatus::*;
        let mut fields = TaskFields::default();
        let waits_to_begin = |run: &Run| run.trigger == Trigger::Assignment && run.state.is_pending();
        match self.rng.u32(..10) {
            _ if self.screen.pages[&task].task.archived => fields.archived = Some(false),
            0..3 if self.screen.pages[&task].unfinished().any(waits_to_begin) => {
                fields.status = Some(Backlog)
            }
            0..5 => fields.assignee = self.some_assignee(),
            // Never `in_progress`, so that the checks can take that status as the engine's doing.
            5..8 => {
                fields.status = Some(self.pick(&[Backlog, Backlog, Todo, InReview, Blocked, Done, Cancelled]))
            }
            8 => {
                (fields.priority, fields.body) =
                    (Some(self.pick(Priority::ALL)), Some(self.log.len().to_string()))
            }
            _ => fields.archived = Some(true),
        }
        let closes = fields.archived == Some(true) || fields.status.is_some_and(TaskStatus::is_closed);
        let hands_over = fields.assignee.is_some() || fields.status.is_some();
        let shelves = fields.status == Some(Backlog);
        self.command(EditTask { task, fields }, |sim, edited| {
            if closes {
                sim.closed(task);
            }
            if hands_over && sim.held.get(&task) != Some(&Hold::Paused) {
                sim.held.remove(&task);
            }
            if shelves || edited.status == Backlog || edited.status.is_closed() {
                sim.messages.excuse(task);
            }
        })
    }

    fn edit_agent(&mut self) -> Option<Problem> {
        let archived = self.rig.ask(ListAgents {}).into_iter().find(|agent| agent.archived);
        let mut edit = EditAgent { agent: self.pick(&AGENTS).into(), ..EditAgent::default() };
        match archived {
            Some(agent) => (edit.agent, edit.archived) = (agent.name, Some(false)),
            None if self.one_in(3) => edit.archived = Some(true),
            None => edit.runtime = Some(self.pick(&machine::RUNTIMES).into()),
        }
        self.command(edit, |_, _| {})
    }

    fn change_setting(&mut self) -> Option<Problem> {
        let (key, values) = self.pick(&[
            (SettingKey::MaxConcurrentRuns, ["1", "2", "4"]),
            (SettingKey::GateMode, ["gated", "strict", "auto"]),
            (SettingKey::GateMode, ["gated", "gated", "auto"]),
            (SettingKey::GateHoldMin, ["1", "15", "50"]),
            (SettingKey::IdleTimeoutMin, ["5", "60", "90"]),
            (SettingKey::AgentTimeoutMin, ["20", "off", "off"]),
            (SettingKey::ReconnectGraceMin, ["1", "10", "180"]),
        ]);
        let value = self.pick(&values);
        self.command(
            SetSetting { key, value: Some(value.into()), scope: Scope::Global },
            |sim, _| match key {
                SettingKey::MaxConcurrentRuns => sim.slots = value.parse().unwrap(),
                SettingKey::GateMode => sim.ledger.mode = value.parse().unwrap(),
                _ => {}
            },
        )
    }
}
