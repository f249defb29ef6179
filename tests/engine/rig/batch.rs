//! Batches, and their items' turns.

use drover_protocol::folder::{Done, Job};

use super::*;

pub fn skipped_test() -> Warning {
    Warning::at(WarningCode::TestSkipped, "a.test.js", 3, "The test “adds” is skipped.")
}

pub fn conflict() -> Done {
    Done::Merged { outcome: MergeOutcome::Conflict { paths: vec!["a.txt".into()] }, passed: None }
}

pub fn red_check() -> Done {
    Done::Merged {
        outcome: MergeOutcome::CheckFailed { command: "make".into(), output: "1 failed".into() },
        passed: None,
    }
}

impl Rig {
    /// A batch in `/a` with a check, and its items.
    pub fn add_batch(&mut self, list: &str, settings: &[(SettingKey, &str)]) -> (TaskId, Vec<TaskId>) {
        let settings = [(SettingKey::CheckCommand, "make")]
            .iter()
            .chain(settings)
            .map(|(key, value)| (*key, value.to_string()));
        let batch = AddTask { settings: Some(settings.collect()), ..self.draft("/a") };
        let id = self.call(AddBatch { batch, items: self.ask(ReadBacklog { text: list.into() }).items }).id;
        (id, self.ask(GetTask { task: id }).sub_tasks.iter().map(|item| item.id).collect())
    }

    /// Its agent claims done, or its auditor passes the work.
    pub fn end_turn(&mut self, task: TaskId) {
        let call = if self.process(task).audit { verdict(true) } else { claim() };
        self.answer(task);
        self.try_tool(task, call).unwrap();
        self.complete(task);
    }

    /// Takes an item through its claim, its check and its audit. It lands, unless jobs are slow.
    pub fn finish_item(&mut self, item: TaskId) {
        self.end_turn(item);
        self.end_turn(item);
    }

    /// Like `finish_item`, but the landing has this result.
    pub fn finish_item_with(&mut self, item: TaskId, result: Result<Done, Problem>) {
        self.bring_to_landing(item);
        self.finish_job_with(result);
        self.hurry();
    }

    /// Leaves jobs slow, with the item's landing under way.
    pub fn bring_to_landing(&mut self, item: TaskId) {
        self.end_turn(item);
        self.slow_jobs = true;
        self.end_turn(item);
        while !self.jobs.values().any(|job| matches!(job, Job::Merge { .. })) {
            self.finish_job();
        }
    }
}
