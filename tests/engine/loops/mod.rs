//! Work until done: turns, caps, verification and failover.

mod budgets;
mod failover;
mod pauses;
mod turns;
mod verification;
mod waits;

use SettingKey::*;

use crate::rig::*;

const CHECK: (SettingKey, &str) = (CheckCommand, "make test");

impl Rig {
    /// A task in `/a`, for an agent or a team.
    fn add_for(&mut self, assignee: &str, settings: &[(SettingKey, &str)]) -> TaskId {
        self.add_with("/a", |task| {
            task.assignee = agent(assignee);
            task.settings = Some(settings.iter().map(|(key, value)| (*key, (*value).into())).collect());
        })
    }

    fn add_loop(&mut self, settings: &[(SettingKey, &str)]) -> TaskId {
        self.add_for("ada", &[&[(UntilDone, "on")], settings].concat())
    }

    /// A task for the team `pair`: `ada`, who leads, and `bob`.
    pub fn add_for_pair(&mut self, settings: &[(SettingKey, &str)]) -> TaskId {
        self.call(AddTeam { name: "pair".into(), members: members(&["ada", "bob"]) });
        self.add_for("pair", settings)
    }

    /// The agent calls one tool and ends its turn. Returns its session.
    #[track_caller]
    fn end_with(&mut self, task: TaskId, call: ToolCall) -> String {
        self.answer(task);
        self.try_tool(task, call).unwrap();
        self.complete(task)
    }

    /// The CLI reports what the run has cost so far.
    #[track_caller]
    fn spend(&mut self, task: TaskId, usd: f64) {
        self.answer(task);
        self.report(task, &[("claude-haiku-4-5", 1000, Some(usd))], false);
    }

    #[track_caller]
    fn hit_limit(&mut self, task: TaskId, lasts: Option<Millis>) {
        let reset_at = lasts.map(|lasts| self.now + lasts);
        self.end(
            task,
            Outcome::Failed(Failure { reset_at, ..Failure::new(FailureReason::UsageLimit, "Limit hit") }),
        );
    }

    fn reboot(&mut self) {
        self.crash();
        self.start_after(0);
    }

    /// The task starts after exactly this long.
    #[track_caller]
    fn assert_starts_in(&mut self, task: TaskId, wait: Millis) {
        assert_eq!(self.activity(task).resume_at, Some(self.now + wait));
        self.advance(wait - 1);
        assert!(!self.working().contains(&task), "it started early");
        self.advance(1);
        assert!(self.working().contains(&task), "it did not start");
    }

    /// It is paused for this reason and in Needs you, and neither a restart nor an hour changes that.
    #[track_caller]
    fn assert_paused(&mut self, task: TaskId, reason: &str) {
        assert!(!self.working().contains(&task));
        self.reboot();
        self.advance(HOUR);
        assert_eq!(self.doing(task), format!("paused: {reason}"));
        let needs = self.ask(GetInbox {}).into_iter().filter(|item| item.kind == InboxKind::Cap);
        assert!(needs.filter_map(|item| item.task).any(|other| other.id == task), "it is not in Needs you");
        assert!(!self.working().contains(&task));
    }

    /// Resume ends the pause.
    #[track_caller]
    fn assert_resumes(&mut self, task: TaskId) {
        assert_eq!(self.activity(task).action, Some(NextAction::Resume));
        self.call(ResumeTask { task });
        assert_eq!((self.working(), self.inbox()), (vec![task], vec![]));
    }

    /// Neither Resume nor a message starts a CLI, and raising the cap does.
    #[track_caller]
    fn assert_must_be_raised(&mut self, task: TaskId, cap: SettingKey) {
        let (doing, launches) = (self.doing(task), self.launched.len());
        self.call(ResumeTask { task });
        self.send(task, "Go on");
        assert_eq!((self.doing(task), self.launched.len()), (doing, launches));
        assert!(matches!(self.activity(task).action, Some(NextAction::RaiseCap { key, .. }) if key == cap));
        self.call(RaiseCap { task, value: None });
        assert_eq!((self.working(), self.inbox()), (vec![task], vec![]));
        assert!(self.prompt(task).contains("Go on"));
    }
}

fn post(text: &str, kind: PostKind) -> ToolCall {
    ToolCall::Post { text: text.into(), kind: Some(kind) }
}

fn work() -> ToolCall {
    post("One more step.", PostKind::Work)
}

fn wait() -> ToolCall {
    ToolCall::Wait { reason: "CI is running.".into() }
}
