//! Agents that do the same useless thing turn after turn. Random moves never make such a streak, and the engine
//! must end each one.

use super::*;

#[derive(Debug, Clone, Copy)]
enum Rut {
    Fails,
    PostsAndChangesNothing,
    SaysNothing,
    ThanksTheOther,
}

impl Rut {
    /// The most turns that may begin after the first.
    fn further_turns_max(self) -> usize {
        match self {
            Self::Fails => 11,
            Self::PostsAndChangesNothing => 9,
            // Three each, for the member that had the turn and for the leader.
            Self::SaysNothing => 5,
            Self::ThanksTheOther => 10,
        }
    }
}

impl Sim {
    pub(super) fn agent_gets_in_a_rut(&mut self, first: &Process) {
        let (task, page) = (first.task, &self.screen.pages[&first.task]);
        // A run that the user has asked for is no part of a streak.
        if page.unfinished().count() > 1 || !page.wakeups.is_empty() || !first.steers.is_empty() {
            return;
        }
        let rut = match page.task.until_done {
            true => self.pick(&[Rut::Fails, Rut::PostsAndChangesNothing, Rut::SaysNothing]),
            false => Rut::ThanksTheOther,
        };
        let changed_files = std::mem::replace(&mut self.rig.runs_change_files, false);
        let (mut process, mut further_turns) = (first.clone(), 0);
        loop {
            self.take_a_useless_turn(rut, &process);
            let Some(next) = self.next_turn_of(task) else { break };
            (process, further_turns) = (next, further_turns + 1);
            assert!(further_turns <= rut.further_turns_max(), "{task} goes on for ever: {rut:?}");
        }
        self.rig.runs_change_files = changed_files;
    }

    fn take_a_useless_turn(&mut self, rut: Rut, process: &Process) {
        let (run, who) = (&process.launch.run, format!("{}, in a rut,", process.agent));
        let post = |text: String| ToolCall::Post { text, kind: Some(PostKind::Work) };
        self.answer(run);
        match rut {
            Rut::Fails => {
                return self.end(&who, run, Outcome::Failed(Failure::new(FailureReason::Process, "words")));
            }
            Rut::PostsAndChangesNothing => self.call_tool(&who, process, post("Nearly there.".into())),
            Rut::SaysNothing => {}
            Rut::ThanksTheOther => {
                let other = if process.agent == "ada" { "bob" } else { "ada" };
                self.call_tool(&who, process, post(format!("Thanks, @{other}!")));
            }
        }
        self.succeed(run);
    }

    /// Waits out a retry's pause, but for nothing else.
    fn next_turn_of(&mut self, task: TaskId) -> Option<Process> {
        let Activity { reason, resume_at, .. } = self.screen.pages[&task].task.activity;
        if let Some(at) = resume_at.filter(|_| reason == Cause::RetryBackoff.into()) {
            self.wait(at - self.rig.now);
        }
        let works = |process: &&Process| process.task == task && !process.audit && !process.told_to_stop;
        self.rig.processes.iter().find(works).cloned()
    }
}
