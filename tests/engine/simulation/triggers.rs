//! The moves and invariants of automations, wake-ups and chats.

use serde_json::json;

use super::*;

const TASKS_MAX: usize = 12;

impl Sim {
    pub(super) fn user_sets_triggers(&mut self) {
        let tasks: Vec<_> = self.screen.pages.keys().copied().collect();
        let Some((task, other)) = self.rng.choice(&tasks).copied().zip(self.rng.choice(&tasks).copied())
        else {
            return self.user_acts();
        };
        let (automation, has_room) = ("auto".to_owned(), tasks.len() < TASKS_MAX);
        let is_there = !self.rig.ask(ListAutomations {}).is_empty();
        match self.rng.u32(..100) {
            0..35 => {
                let conditions = [
                    (Condition::At { at: self.rig.now + self.rng.i64(0..HOUR) }, 1),
                    (Condition::Every { every_ms: HOUR }, 2),
                    (Condition::Status { task: other, status: self.pick(TaskStatus::ALL) }, 2),
                    (Condition::SubTasks, 1),
                ];
                let (condition, times) = self.pick(&conditions);
                self.command(AddWakeup { task, condition, note: None, times: Some(times) }, |sim, _| {
                    sim.held.retain(|held, hold| *held != task || *hold != Hold::Stopped);
                })
            }
            35..42 => {
                let wakeup = self.rig.ask(ListWakeups::default()).first().map_or(0, |wakeup| wakeup.id);
                self.command(RemoveWakeup { wakeup }, |_, _| {})
            }
            42..50 if has_room => self.chat(),
            50..54 => self.command(KeepAsTask { task }, |_, _| {}),
            _ if !is_there => {
                let (mode, cron) =
                    (self.pick(AutomationMode::ALL), self.pick(&["0 * * * *", "30 */6 * * *"]));
                let command = self.rig.automation(|fields| {
                    (fields.mode, fields.cron, fields.webhook) = (Some(mode), Some(cron.into()), Some(true));
                    fields.watch = Some("*.md".into());
                });
                self.command(command, |_, _| {})
            }
            54..64 if has_room => self.command(RunAutomation { automation }, |_, _| {}),
            64..76 if has_room && !self.rig.listening.files.is_empty() => {
                self.save_a_watched_file();
                None
            }
            64..90 if has_room => {
                let key = self.pick(&["a", "b"]);
                self.act(format!("a webhook is called with the key {key}"), |sim| {
                    let firing = sim.rig.call_webhook(Some(key), "{}");
                    assert!(firing.task.is_none() || sim.keys.insert(key), "the key {key} made two tasks");
                });
                None
            }
            _ => {
                let paused = Some(!has_room || self.one_in(3));
                self.command(EditAutomation { automation, paused, ..EditAutomation::default() }, |_, _| {})
            }
        };
    }

    fn chat(&mut self) -> Option<Problem> {
        // The first line becomes the title, which a prompt may repeat.
        let (assignee, text) = (agent("ada").unwrap(), format!("Hello\n{}", self.new_message()));
        let (new, read_only) = (self.rng.bool(), Some(self.with_beside && self.rng.bool()));
        let chat =
            Chat { assignee, place: Place::Scratch, text: text.clone(), new, read_only, attachments: None };
        self.command(chat, |sim, chat| {
            sim.held.remove(&chat.id);
            sim.messages.acknowledge(chat.id, text);
        })
    }

    /// While a run works in the folder, the edit is taken to be its own.
    fn save_a_watched_file(&mut self) {
        let writes_there =
            |process: &Process| !process.only_reads() && checks::overlap(&process.launch.folder, "/a");
        let by_a_run = self.rig.processes.iter().any(writes_there);
        self.act(format!("a watched file is saved, by a run: {by_a_run}"), |sim| {
            let before = sim.rig.firings();
            sim.rig.save_file("notes.md", sim.rig.now);
            if by_a_run {
                assert_eq!(sim.rig.firings(), before, "a run's own edit fires a file trigger");
                sim.reach("a run's own edit under a file trigger");
            }
        });
    }

    pub(super) fn agent_goes_to_sleep(&mut self, who: &str, run: &RunId) {
        let arguments = self.pick(&[
            json!({"in_minutes": 20}),
            json!({"command": "test -f x"}),
            json!({"task": "1"}),
            json!({"task": "1", "in_minutes": 20}),
        ]);
        self.act(format!("{who} calls wake_me with {arguments}"), |sim| {
            sim.rig.commands_succeed = true;
            let refusal = sim.rig.wake_me(run, arguments).err();
            assert!(
                refusal.is_none_or(|problem| !matches!(
                    problem.code,
                    ProblemCode::Internal | ProblemCode::Storage
                ))
            );
        });
        self.succeed(run);
    }

    /// No slot fires twice, and each result is that of its task.
    pub(super) fn check_firings(&mut self) {
        if self.rig.listening.webhooks.is_empty() {
            return;
        }
        let mut slots = BTreeSet::new();
        for firing in self.rig.firings() {
            self.reach(format!("fired by {}", firing.source));
            assert!(firing.slot.is_none_or(|slot| slots.insert(slot)), "a slot fired twice: {firing:?}");
            let Some(page) = firing.task.and_then(|task| self.screen.pages.get(&task)) else {
                assert_ne!(firing.result, FiringResult::Active, "{firing:?}");
                continue;
            };
            let state = page.task.activity.state;
            let at_rest =
                matches!(state, ActivityState::Completed | ActivityState::Error | ActivityState::Idle);
            assert_eq!(firing.result != FiringResult::Active, at_rest, "{firing:?} is {state}");
            let retried = page.task.kind == TaskKind::RunOnly && page.runs.iter().any(|run| run.attempt > 1);
            assert!(!retried, "{} was retried", page.task.id);
        }
    }

    pub(super) fn mend_triggers(&mut self) {
        if self.with_triggers {
            self.command(RemoveAutomation { automation: "auto".into() }, |_, _| {});
        }
    }
}
