//! Which states a seed has come across.

use super::{screen::Page, *};

/// What the quick seeds must come across, or their passing would say little.
pub fn interesting_states() -> Vec<String> {
    let mut states: Vec<_> = [
        "a crash with a launch lost",
        "a crash with a stop lost",
        "a clean quit that cut a run off",
        "a fresh start after a rejected resume",
        "a message passed on to another run",
        "two messages in one run",
        "a message heard in mid-run",
        "a wait for a parent or child folder",
        "a wait for a folder behind a link",
        "a wait for an agent's own limit",
        "a third attempt",
        "a stalled run",
        "an approval at an open gate",
        "a late approval that was used",
        "an action let through by a rule",
        "an action let through by auto mode",
        "a parked gate opened again",
        "an answer to a settled gate refused",
        "a request taken back",
        "a notice answered",
        "a change refused to an auditor",
        "a file changed during an audit",
        "a failed check",
        "a run by a stand-in",
        "a sub-task",
        "an Ask beside a run that writes",
        "a change refused to an Ask",
        "a run with a skill",
        "a run with an attachment",
        "an attachment sent into a run",
        "a run in a worktree",
        "a run's own edit under a file trigger",
    ]
    .map(String::from)
    .into();
    states.extend(RunState::ALL.iter().map(|state| format!("run {state}")));
    states.extend(Trigger::ALL.iter().map(|trigger| format!("trigger {trigger}")));
    states.extend(FailureReason::ALL.iter().map(|reason| format!("failure {reason}")));
    states.extend(Cause::ALL.iter().map(|cause| format!("activity {cause}")));
    // A deleted task's runs cannot be read. Counting takes a capped run of half an hour on a runtime that a move has added,
    // which is too rare for the quick seeds, and so is left to `loops::budgets`.
    let cancellers =
        Canceller::ALL.iter().filter(|by| ![Canceller::TaskDeleted, Canceller::Counting].contains(by));
    states.extend(cancellers.map(|by| format!("cancelled by {by}")));
    states.extend(FiringSource::ALL.iter().map(|source| format!("fired by {source}")));
    states.extend(commands());
    states.retain(|state| !batches::STATES.iter().chain(&pull_requests::STATES).any(|other| other == state));
    states
}

/// Every kind of command, as serde lists them when it meets one that it does not know.
fn commands() -> Vec<String> {
    let error = serde_json::from_str::<Command>(r#"{"type": "?"}"#).unwrap_err().to_string();
    let kinds: Vec<_> = error.split('`').skip(3).step_by(2).map(String::from).collect();
    assert!(kinds.iter().any(|kind| kind == "Shutdown"), "{error}");
    kinds
}

pub fn states_at_launch(process: &Process, all: &[Process]) -> Vec<String> {
    let Launch { folder, skills, attachments, .. } = &process.launch;
    let writes_there = |other: &Process| !other.only_reads() && checks::overlap(&other.launch.folder, folder);
    let states = [
        ("an Ask beside a run that writes", process.only_reads() && all.iter().any(writes_there)),
        ("a run with a skill", !skills.is_empty()),
        ("a run with an attachment", !attachments.is_empty()),
        ("a run in a worktree", folder.starts_with("/data/worktrees")),
    ];
    states.into_iter().filter(|(_, reached)| *reached).map(|(state, _)| state.to_owned()).collect()
}

impl Sim {
    pub(super) fn states_of(&self, page: &Page) -> Vec<String> {
        let activity = &page.task.activity;
        let mut states = vec![format!("activity {}", activity.reason.code())];
        let mut note = |state: &str, reached: bool| states.extend(reached.then(|| state.to_owned()));
        note("a stalled run", activity.stalled);
        note("a sub-task", page.task.parent.is_some());
        note("a run by a stand-in", page.unfinished().any(|run| run.stands_in_for.is_some()));
        let sending = page.thread.iter().filter(|post| post.delivery == Some(Delivery::Sending));
        note("two messages in one run", sending.clone().count() > 1);
        let mut steers = self.rig.processes.iter().flat_map(|process| &process.steers);
        note("an attachment sent into a run", steers.any(|steer| !steer.attachments.is_empty()));
        for post in sending {
            let held_it = self
                .rig
                .launched
                .iter()
                .rev()
                .take(10)
                .filter(|other| other.launch.prompt.contains(&post.text));
            note(
                "a message passed on to another run",
                held_it.clone().any(|other| post.run.as_ref() != Some(&other.launch.run)),
            );
        }
        for run in page.unfinished() {
            note("a third attempt", run.attempt == 3);
            note(
                "a wait for an agent's own limit",
                activity.reason.code() == "queued" && self.in_slots(false).count() < self.slots,
            );
            if let Some(holder) = self.rig.processes.iter().find(|process| Some(process.task) == run.held_by)
            {
                let same = holder.launch.folder == self.folder_of(run);
                note("a wait for a parent or child folder", !same);
                let project = |task| self.screen.pages.get(task).map(|page| &page.task.project);
                note(
                    "a wait for a folder behind a link",
                    same && project(&holder.task).is_some_and(|other| *other != page.task.project),
                );
            }
        }
        for run in page.runs.iter().rev().take(3) {
            states.extend([format!("run {}", run.state), format!("trigger {}", run.trigger)]);
            states.extend(run.failure_reason.map(|reason| format!("failure {reason}")));
            states.extend(run.cancelled_by.map(|by| format!("cancelled by {by}")));
        }
        states
    }
}
