//! The user's always-ask and always-allow rules.

use drover_model::ProjectId;
use drover_protocol::{AddGateRule, Change, Problem, ProblemCode, RemoveGateRule, RuleEffect};
use drover_store::GateRuleRow;

use crate::{Result, context::Context, find};

pub fn add(cx: &mut Context, AddGateRule { effect, pattern, project }: AddGateRule) -> Result<GateRuleRow> {
    let project = project.map(|name| find::project(cx.db, &name)).transpose()?.map(|project| project.id);
    store(cx, project, effect, drover_policy::check_rule(&pattern)?)
}

/// Stores a rule. The same pattern in the same place is one rule, with the effect that it was given last.
pub fn store(
    cx: &mut Context,
    project: Option<ProjectId>,
    effect: RuleEffect,
    pattern: String,
) -> Result<GateRuleRow> {
    cx.changes.insert(Change::Settings);
    let known =
        cx.db.gate_rules()?.into_iter().find(|rule| rule.project == project && rule.pattern == pattern);
    let rule = GateRuleRow { id: known.as_ref().map_or(0, |known| known.id), project, effect, pattern };
    Ok(if known.is_some() { cx.db.save(&rule).map(|()| rule)? } else { cx.db.insert(rule)? })
}

pub fn remove(cx: &mut Context, RemoveGateRule { rule: id }: RemoveGateRule) -> Result<GateRuleRow> {
    let rule = cx.db.gate_rules()?.into_iter().find(|rule| rule.id == id).ok_or_else(|| {
        Problem::new(
            ProblemCode::NotFound,
            format!("There is no rule {id}."),
            "It may have been removed already.",
        )
        .with_command("drover rule list")
    })?;
    cx.db.remove_gate_rule(id)?;
    cx.changes.insert(Change::Settings);
    Ok(rule)
}
