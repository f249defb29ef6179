//! Each CLI keeps to the settings that its user has made in it.

mod acp;
mod claude;
pub mod codex;

use std::{fs, path::Path, time::UNIX_EPOCH};

use drover_protocol::{Entry, GateState, Post, Run, TaskId};
use serde_json::{Value, json};

use super::scene::Scene;

impl Scene {
    /// Answers the task's next gate with `verb`. The gate must be about `action`, and give all of `why`.
    #[track_caller]
    pub fn answer_gate(&self, task: TaskId, verb: &str, action: &str, why: &[&str]) {
        let gate = self.gate(task, GateState::Open);
        assert!(
            gate.action.contains(action) && why.iter().all(|words| gate.why.contains(words)),
            "{gate:#?}"
        );
        self.drover([verb, &gate.id]).ok();
    }

    pub fn last_post(&self, task: TaskId) -> String {
        self.drover(["thread", &task.to_string()]).json::<Vec<Post>>().pop().unwrap().text
    }

    /// Drover's own lines in the run's transcript.
    pub fn notices(&self, run: &Run) -> String {
        let text = |entry| if let Entry::Notice { text } = entry { Some(text) } else { None };
        self.entries(run).into_iter().filter_map(text).collect::<Vec<_>>().join("\n")
    }

    /// The task waits for the user to do without a protection, and has asked no model.
    #[track_caller]
    pub fn assert_waits_for_waiver(&self, task: TaskId) {
        let reason = self.settled(task).activity.reason;
        assert_eq!((reason.code(), self.model.requests().len()), ("guard_lost", 0));
    }
}

/// The names in a folder, in order.
pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// The settings for one event's hook, which runs this shell text.
pub fn hook(command: &str) -> Value {
    json!([{"hooks": [{"type": "command", "command": command}]}])
}

/// What a `PermissionRequest` hook prints to give this decision.
pub fn permission_answer(decision: Value) -> Value {
    json!({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}})
}

/// A time so many hours from now, as a provider's header gives it.
pub fn in_hours(hours: u64) -> u64 {
    UNIX_EPOCH.elapsed().unwrap().as_secs() + hours * 60 * 60
}
