//! Claude Code's models, and the check that it has taken a run's effort.

use drover_protocol::{FailureReason, Model, session::Failure};
use serde_json::Value;

use crate::{adapter::effort, json::Loose};

/// Stands for another of the listed models.
const DEFAULT: &str = "default";

/// `listed` is from the answer to `initialize`, and `applied` from the answer to `get_settings`.
pub fn read(listed: &[Value], applied: &Value) -> Vec<Model> {
    let is_twin = |row: &Value| {
        let is_same = |other: &Value| other["resolvedModel"].filled() == Some(row["resolvedModel"].text());
        row["value"] == DEFAULT && listed.iter().any(|other| other["value"] != DEFAULT && is_same(other))
    };
    let rows: Vec<_> = listed.iter().filter(|row| row["value"].filled().is_some() && !is_twin(row)).collect();
    let default = rows.iter().position(|row| is_applied(row, applied));
    let model = |(index, row): (usize, &Value)| Model {
        id: row["value"].text().to_owned(),
        name: row.first_of(&["displayName", "value"]).unwrap_or_default().to_owned(),
        description: row["description"].text().to_owned(),
        is_default: default == Some(index),
        efforts: efforts(row),
    };
    rows.into_iter().enumerate().map(model).collect()
}

/// Claude Code drops an effort that it does not know, and lowers one that the model lacks.
pub fn check_effort(wanted: &str, listed: &[Value], applied: &Value) -> Result<(), Failure> {
    let Some(used) = applied.get("effort") else {
        let words = "This Claude Code does not say which effort it uses. Update it, or clear the effort.";
        return Err(Failure::new(FailureReason::Model, words));
    };
    if used == wanted {
        return Ok(());
    }
    let choices = listed.iter().find(|row| is_applied(row, applied)).map(efforts);
    match (choices, used.filled()) {
        (Some(choices), _) if !choices.iter().any(|choice| choice == wanted) => {
            Err(effort::not_taken(applied["model"].text(), wanted, &choices))
        }
        (_, None) => Err(effort::not_taken(applied["model"].text(), wanted, &[])),
        (_, Some(used)) => {
            let words = format!(
                "Claude Code would use the effort \"{used}\" in place of \"{wanted}\". Its settings or the \
                 agent's arguments may set or limit the effort."
            );
            Err(Failure::new(FailureReason::Model, words))
        }
    }
}

fn is_applied(row: &Value, applied: &Value) -> bool {
    applied["model"].filled().is_some_and(|model| row["resolvedModel"] == model || row["value"] == model)
}

fn efforts(row: &Value) -> Vec<String> {
    row["supportedEffortLevels"].list().iter().filter_map(Loose::filled).map(str::to_owned).collect()
}
