//! Codex's models, and the effort that a run's turns ask for.

use drover_protocol::{Model, session::Failure};
use serde_json::{Value, json};

use super::Codex;
use crate::{
    adapter::{Output, effort},
    json::Loose,
};

pub const LIST: &str = "model/list";
/// The field of a session's `carry` that holds the effort which Drover has set there.
pub const CARRIED: &str = "effort";

/// The parameters for the first page, or the one that `cursor` names. A hidden model can still be named.
pub fn page(cursor: Option<&str>) -> Value {
    json!({"cursor": cursor, "includeHidden": true})
}

/// `configured` is the model in the user's settings, which need not be one that Codex lists.
pub fn read(listed: &[Value], configured: Option<&str>) -> Vec<Model> {
    let is_default = |row: &Value| configured.map_or(row["isDefault"] == true, |model| row["model"] == model);
    let model = |row: &Value| Model {
        id: row["model"].text().to_owned(),
        name: row.first_of(&["displayName", "model"]).unwrap_or_default().to_owned(),
        description: row["description"].text().to_owned(),
        is_default: is_default(row),
        efforts: efforts(row),
    };
    let unlisted = configured.filter(|_| !listed.iter().any(is_default)).map(|model| json!({"model": model}));
    let shown = listed.iter().filter(|row| row["hidden"] != true || is_default(row));
    unlisted.iter().chain(shown).map(model).filter(|model| !model.id.is_empty()).collect()
}

fn efforts(row: &Value) -> Vec<String> {
    let choices = row["supportedReasoningEfforts"].list().iter();
    choices.filter_map(|choice| choice["reasoningEffort"].filled()).map(str::to_owned).collect()
}

impl Codex {
    /// The effort that an earlier run has set in this thread.
    fn earlier_effort(&self) -> Option<&str> {
        self.launch.resume.as_ref()?.carry[CARRIED].filled()
    }

    pub(super) fn needs_models(&self) -> bool {
        self.launch.effort.is_some() || self.earlier_effort().is_some()
    }

    /// Codex sends any word to the provider, so the effort is checked here if the model is a listed one. A thread
    /// keeps its last effort, so one that has been cleared is replaced with what a new thread would have.
    pub(super) fn choose_effort(&mut self, thread: &Value, out: &mut Output) -> Result<(), Failure> {
        let model = thread["model"].text();
        let row = self.models.iter().find(|row| row["model"] == model);
        if let Some(wanted) = &self.launch.effort {
            if let Some(choices) = row.map(efforts).filter(|choices| !choices.contains(wanted)) {
                return Err(effort::not_taken(model, wanted, &choices));
            }
            (self.effort, self.carried_effort) = (Some(wanted.clone()), Some(wanted.clone()));
            return Ok(());
        }
        let kept = self.earlier_effort().filter(|earlier| thread["reasoningEffort"] == *earlier);
        let Some(kept) = kept.map(str::to_owned) else { return Ok(()) };
        let configured = self.answers.config["config"]["model_reasoning_effort"].filled();
        self.effort = configured.or_else(|| row?["defaultReasoningEffort"].filled()).map(str::to_owned);
        if self.effort.is_none() {
            out.notice(effort::stays(&kept));
        }
        // The turn may fail before Codex saves the change.
        self.carried_effort = Some(kept);
        Ok(())
    }
}
