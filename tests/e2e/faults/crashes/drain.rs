//! Once the kills stop, all work gets done, and the kills have been its only trouble.

use super::*;
use crate::runs::stage;

impl Day<'_> {
    pub(super) fn drain(&mut self) {
        let (daemon, client) = (self.recover(), self.sandbox.client());
        // Each wait is for one step forward, so that a long queue on a busy machine is no failure.
        let mut is_done = false;
        while !is_done {
            let begun = scene::begun(&self.sandbox);
            wait_until("the work to go on", || {
                is_done = self.help_along(&client);
                is_done || scene::begun(&self.sandbox) > begun
            });
        }
        for task in client.ask(ListTasks::default()).unwrap() {
            self.check_runs(&client, task.id);
        }
        self.book.check_nothing_is_lost(&client);
        self.check_effects();
        self.sandbox.drover(["shutdown"]).ok();
        daemon.finish().exited(0);
        wait_until("every process to end", || self.sandbox.processes().is_empty());
        assert_sound(&self.sandbox.data().join("drover.db"));

        let Book { tasks, messages, approved, merged, unanswered, .. } = &self.book;
        self.count("tasks acknowledged", tasks.len());
        self.count("messages acknowledged", messages.len());
        self.count("approvals acknowledged", approved.len());
        self.count("merges acknowledged", merged.len());
        self.count("commands cut off before their answer", *unanswered);
    }

    /// Does what only the user may. Says whether every task has completed.
    fn help_along(&mut self, client: &Client) -> bool {
        self.book.approve_a_gate(client);
        let tasks = client.ask(ListTasks::default()).unwrap();
        for Task { id, activity, .. } in &tasks {
            match (activity.state, activity.reason.code()) {
                (ActivityState::Completed | ActivityState::Gated | ActivityState::Running, _) => continue,
                (ActivityState::Waiting, "directory_busy") => continue,
                // A loop that was cut off twice would wait for minutes.
                (ActivityState::Waiting, "retry_backoff") => {}
                (ActivityState::Error, "runtime_recovery" | "approved_action_unknown") => {
                    self.count(&format!("tasks left to the user as {}", activity.reason.code()), 1)
                }
                _ => panic!("{id} is {activity:?}"),
            }
            // A retry may have come by itself meanwhile.
            let refusal = client.ask(ResumeTask { task: *id }).err();
            assert!(refusal.is_none() || activity.state.is_active(), "{refusal:?}");
        }
        tasks.iter().all(|task| task.activity.state == ActivityState::Completed)
    }

    fn check_runs(&self, client: &Client, task: TaskId) {
        let checkpoints = client.ask(ListCheckpoints { task }).unwrap();
        for run in client.ask(ListRuns { task }).unwrap() {
            self.count("runs", 1);
            let is_expected =
                run.state != RunState::Failed || run.failure_reason == Some(FailureReason::RuntimeRecovery);
            assert!(run.state.is_final() && is_expected, "{run:#?}");
            let moments = checkpoints.iter().filter(|one| one.run.as_ref() == Some(&run.id));
            let moments: Vec<_> = moments.map(|one| one.moment).collect();
            let is_saved = moments.contains(&Moment::Before) && moments.contains(&Moment::After);
            assert!(is_saved || run.session.is_none(), "{run:#?} has the checkpoints {moments:?}");
        }
    }

    /// Goes by the files that the agents and git have left, and by nothing in the database.
    fn check_effects(&self) {
        let sandbox = &self.sandbox;
        scene::assert_no_clash(sandbox);
        let prompts = scene::AGENTS.map(|agent| stage::prompts(sandbox, agent).concat()).concat();
        for (task, text) in &self.book.messages {
            assert!(prompts.contains(text), "no agent was given {text} of {task}");
        }
        assert!(
            scene::published(sandbox) <= self.book.gates_answered.len(),
            "a gated command ran unapproved"
        );
        self.count("gated commands run", scene::published(sandbox));

        let trunk = sandbox.root().join(scene::PROJECTS[2]);
        sandbox.git(&trunk, ["fsck", "--strict"]);
        assert_eq!(sandbox.git(&trunk, ["status", "--porcelain"]), "");
        let log = sandbox.git(&trunk, ["log", "--format=%s"]);
        let subjects: BTreeSet<_> = log.lines().map(str::to_owned).collect();
        assert_eq!(subjects.len(), log.lines().count(), "a task was merged twice:\n{log}");
        assert!(
            self.book.merged.iter().all(|task| subjects.contains(&task.to_string())),
            "a merge is lost:\n{log}"
        );
    }
}
