//! What a run's CLI does.

use drover_engine::Input;

use super::*;

/// Names a process: by its run, or by its task if that has only one.
pub trait Which {
    fn matches(&self, process: &Process) -> bool;
}

impl Which for TaskId {
    fn matches(&self, process: &Process) -> bool {
        process.task == *self
    }
}

impl Which for &RunId {
    fn matches(&self, process: &Process) -> bool {
        process.launch.run == **self
    }
}

impl Rig {
    #[track_caller]
    pub fn process(&self, which: impl Which) -> &Process {
        let found: Vec<_> = self.processes.iter().filter(|process| which.matches(process)).collect();
        assert_eq!(found.len(), 1, "expected one such process");
        found[0]
    }

    #[track_caller]
    pub(super) fn run_of(&self, which: impl Which) -> RunId {
        self.process(which).launch.run.clone()
    }

    /// The tasks that have a process, in the order in which they started.
    pub fn working(&self) -> Vec<TaskId> {
        self.processes.iter().map(|process| process.task).collect()
    }

    #[track_caller]
    pub fn prompt(&self, task: TaskId) -> &str {
        &self.process(task).launch.prompt
    }

    /// The session that the task's process was told to resume.
    #[track_caller]
    pub fn resumes(&self, task: TaskId) -> Option<String> {
        self.process(task).launch.resume.as_ref().map(|session| session.id.clone())
    }

    #[track_caller]
    pub fn output(&mut self, which: impl Which, events: Vec<AgentEvent>, tool_in_flight: bool) {
        let run = self.run_of(which);
        self.step(Input::Output { run, events, tool_in_flight }).unwrap();
    }

    /// The CLI comes up, in the session that it was given or in a new one. Returns the session's id.
    #[track_caller]
    pub fn come_up(&mut self, which: impl Which) -> String {
        let (run, new) = (self.run_of(which), format!("session-{}", self.launched.len()));
        let process = self.process_mut(&run);
        let resumed = process.launch.resume.as_ref().map(|session| session.id.clone());
        let id = process.session.get_or_insert(resumed.unwrap_or(format!("{new}-{}", run.short()))).clone();
        self.output(&run, vec![AgentEvent::Session(Session { id: id.clone(), carry: Value::Null })], false);
        id
    }

    /// The CLI comes up and the model begins to answer. Returns the session's id.
    #[track_caller]
    pub fn answer(&mut self, which: impl Which) -> String {
        let run = self.run_of(which);
        let session = self.come_up(&run);
        self.process_mut(&run).answered = true;
        self.output(&run, vec![AgentEvent::Answered], false);
        session
    }

    /// Its model answers a request that holds the messages sent in mid-run. Returns them.
    #[track_caller]
    pub fn hear(&mut self, which: impl Which) -> Vec<Steer> {
        let run = self.run_of(which);
        let steers = std::mem::take(&mut self.process_mut(&run).steers);
        self.output(&run, steers.iter().map(|steer| AgentEvent::Heard { post: steer.post }).collect(), false);
        steers
    }

    #[track_caller]
    pub fn print(&mut self, which: impl Which, entry: Entry) {
        let tool_in_flight = matches!(entry, Entry::ToolCall { .. });
        self.output(which, vec![AgentEvent::Entry(entry)], tool_in_flight);
    }

    #[track_caller]
    pub fn write(&mut self, which: impl Which, text: &str) {
        self.print(which, Entry::Text { text: text.into(), continues: false });
    }

    #[track_caller]
    pub fn call_tool(&mut self, which: impl Which, id: &str, command: &str) {
        let (name, summary, input) = ("Bash".into(), command.into(), command.into());
        self.print(which, Entry::ToolCall { id: id.into(), tool: ToolKind::Command, name, summary, input });
    }

    #[track_caller]
    pub fn tool_result(&mut self, which: impl Which, id: &str, is_error: bool) {
        self.print(which, Entry::ToolResult { id: id.into(), output: "output".into(), is_error });
    }

    /// Reports the run's usage so far: each model's input tokens, and the CLI's own figure if it has one.
    #[track_caller]
    pub fn report(&mut self, which: impl Which, models: &[(&str, i64, Option<f64>)], partial: bool) {
        let models = models.iter().map(|&(model, input, cost_usd)| ModelUsage {
            model: model.into(),
            tokens: Tokens { input, ..Tokens::default() },
            cost_usd,
        });
        self.output(which, vec![AgentEvent::Usage(RunUsage { models: models.collect(), partial })], false);
    }

    #[track_caller]
    pub fn end(&mut self, which: impl Which, outcome: Outcome) {
        let run = self.run_of(which);
        self.processes.retain(|process| process.launch.run != run);
        self.step(Input::Ended { run, outcome }).unwrap();
    }

    /// Answers and ends well. Returns the session's id.
    #[track_caller]
    pub fn complete(&mut self, which: impl Which) -> String {
        let run = self.run_of(which);
        let session = self.answer(&run);
        self.end(&run, Outcome::Success { message: "All green.".into() });
        session
    }

    #[track_caller]
    pub fn fail(&mut self, which: impl Which, reason: FailureReason) {
        self.end(which, Outcome::Failed(Failure::new(reason, "the CLI's words")));
    }

    /// Ends the processes that have been told to stop.
    pub fn wind_down(&mut self) {
        for process in self.processes.clone().iter().filter(|process| process.told_to_stop) {
            self.end(&process.launch.run, Outcome::Interrupted);
        }
    }
}
