//! Once the faults stop, all work gets done.

use super::*;

/// Far more than the work left at the end of a seed can take.
const ROUNDS_MAX: usize = 200;

impl Sim {
    pub(super) fn drain(&mut self) {
        self.mend();
        for agent in user::AGENTS {
            let restore = EditAgent { agent: agent.into(), archived: Some(false), ..EditAgent::default() };
            self.command(restore, |_, _| {});
        }
        self.add_custom_runtime();
        self.mend_loops();
        self.mend_triggers();
        self.let_the_agents_finish();
        let open: Vec<_> =
            self.screen.pages.values().filter(|page| page.is_open()).map(|page| page.task.id).collect();
        for task in open {
            // Each gate is a step of its own.
            for gate in self.screen.pages[&task].gates.clone() {
                assert_eq!(self.answer_gate(gate), None);
                self.let_the_agents_finish();
            }
            self.follow_the_advice(task);
            let page = &self.screen.pages[&task];
            if page.thread.iter().any(|post| post.delivery == Some(Delivery::Waiting)) {
                assert_eq!(self.go_on(task, ResumeTask { task }), None);
                self.let_the_agents_finish();
                self.follow_the_advice(task);
            }
            assert!(self.rig.deliveries(task).iter().all(|delivery| *delivery == Delivery::Delivered));
        }
    }

    /// Whatever the day has done to the agents and the settings, the tour still works.
    pub(super) fn take_the_tour(&mut self) {
        assert_eq!(self.command(StartTour {}, |_, _| {}), None);
        let task = self.screen.pages.values().find(|page| page.task.practice).unwrap().task.id;
        self.let_the_agents_finish();
        assert_eq!(self.rig.states(task), ["completed"]);
    }

    /// One reason can hide the next, but none may come back. Only wake-ups can expire one after another.
    fn follow_the_advice(&mut self, task: TaskId) {
        let mut met = Vec::new();
        for _ in 0..ROUNDS_MAX {
            let Task { activity, assignee, .. } = &self.screen.pages[&task].task;
            if activity.state == ActivityState::Completed && assignee.is_some() {
                return;
            }
            // No action is of use without one, and assigning may start a run that ends as the last did.
            if assignee.is_none() {
                let fields = TaskFields { assignee: agent("ada"), ..TaskFields::default() };
                assert_eq!(self.go_on(task, EditTask { task, fields }), None);
                self.let_the_agents_finish();
                continue;
            }
            let step = (activity.reason, activity.action.clone());
            assert!(!met.contains(&step), "the action that {task} named led nowhere: {activity:?}");
            met.extend((activity.reason != Cause::WakeupExpired.into()).then_some(step));
            self.do_as_advised(task);
            self.let_the_agents_finish();
        }
        panic!("{task} never completes");
    }

    /// With no help from the user.
    fn let_the_agents_finish(&mut self) {
        for _ in 0..ROUNDS_MAX {
            match self.rig.processes.first().cloned() {
                _ if self.rig.terminals().next().is_some() => self.leave_a_terminal(),
                Some(process) if process.told_to_stop => {
                    self.end("a stopped run", &process.launch.run, Outcome::Interrupted)
                }
                Some(process) if !process.answered => self.answer(&process.launch.run),
                Some(process) if self.ledger.is_busy(&process.launch.run) => self.settle(&process.launch.run),
                Some(process) => self.finish_the_work(&process),
                None if self.rig.shells().next().is_some() => self.end_a_check(true),
                None if !self.rig.has_active_work() => return,
                None => self.wait(self.rig.wake_in().expect("active work with nothing to wake it").max(1)),
            }
        }
        panic!("the work does not drain");
    }

    /// Takes the one action that the task says will continue it.
    fn do_as_advised(&mut self, task: TaskId) {
        let activity = self.screen.pages[&task].task.activity.clone();
        let refusal = match activity.action {
            _ if activity.state.is_active() => None,
            _ if activity.state == ActivityState::Completed => None,
            Some(NextAction::Start) => self.go_on(task, StartTask { task, fresh: false }),
            Some(NextAction::Resume) => self.go_on(task, ResumeTask { task }),
            Some(NextAction::Rerun { run }) => self.go_on(task, Rerun { run: run.0, fresh: false }),
            Some(NextAction::RaiseCap { .. }) => {
                self.go_on(task, RaiseCap { task, value: Some("off".into()) })
            }
            Some(NextAction::WaiveGuard { .. }) => self.go_on(task, WaiveGuard { task }),
            Some(NextAction::OpenInSandbox { .. }) => self.go_on(task, OpenInSandbox { task }),
            Some(NextAction::AcceptPlan) => self.accept_plan(task),
            Some(NextAction::Reply) => self.send_message(task),
            other => panic!("{task} advises {other:?}"),
        };
        assert_eq!(refusal, None, "{task} refuses the action that it named");
    }
}
