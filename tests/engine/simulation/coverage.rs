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
    ]
    .map(String::from)
    .into();
    states.extend(RunState::ALL.iter().map(|state| format!("run {state}")));
    states.extend(Trigger::ALL.iter().map(|trigger| format!("trigger {trigger}")));
    states.extend(FailureReason::ALL.iter().map(|reason| format!("failure {reason}")));
    // These take a longer streak than random moves make. `loops/pauses.rs` reaches each, and `jobs.rs` has takeovers.
    let rare = [Cause::TakenOver, Cause::GaveUp, Cause::NoProgress, Cause::SilentTurns, Cause::MentionChain];
    states.extend(
        Cause::ALL.iter().filter(|cause| !rare.contains(cause)).map(|cause| format!("activity {cause}")),
    );
    // A deleted task's runs cannot be read, and neither CLI here has to be interrupted to be counted.
    let cancellers = Canceller::ALL
        .iter()
        .filter(|by| !matches!(by, Canceller::TaskDeleted | Canceller::Counting | Canceller::TakenOver));
    states.extend(cancellers.map(|by| format!("cancelled by {by}")));
    states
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
                activity.reason.code() == "queued" && self.in_slots().count() < self.slots,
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
