//! Asks a CLI for its models. No prompt is sent, and as little as possible of the user's set-up is started.

mod acp;
mod claude;
mod codex;
mod opencode;
mod probe;
#[cfg(all(test, unix))]
mod tests;

use std::{collections::HashSet, path::Path, time::Duration};

use drover_protocol::{FailureReason, Model, Problem, ProblemCode, RuntimeKind, display, session::Failure};
use probe::Target;

use crate::adapter::Env;

/// A CLI may first unpack itself, and then fetch the list from its provider.
const LIST_TIME: Duration = Duration::from_secs(45);

/// `args` and `env` are the user's own, as for a run.
pub async fn models(
    kind: RuntimeKind,
    program: &Path,
    args: &[String],
    env: &Env,
) -> Result<Vec<Model>, Problem> {
    list_within(LIST_TIME, &Target { kind, program, args, env }).await
}

async fn list_within(limit: Duration, target: &Target<'_>) -> Result<Vec<Model>, Problem> {
    let list = async {
        match target.kind {
            RuntimeKind::Claude => claude::list(target).await,
            RuntimeKind::Codex => codex::list(target).await,
            RuntimeKind::Opencode => opencode::list(target).await,
            RuntimeKind::Gemini | RuntimeKind::Copilot | RuntimeKind::Acp | RuntimeKind::Practice => {
                acp::list(target).await
            }
        }
    };
    let title = target.kind.built_in().map_or("The agent", |known| known.title);
    let Ok(listed) = tokio::time::timeout(limit, list).await else {
        return Err(Problem::new(
            ProblemCode::TimedOut,
            format!("{title} did not list its models within {} s.", limit.as_secs()),
            "Try again, or type the model's name.",
        ));
    };
    let mut models = listed.map_err(|failure| problem(title, &failure))?;
    let mut seen = HashSet::new();
    models.retain(|model| seen.insert(model.id.clone()));
    Ok(models)
}

fn problem(title: &str, failure: &Failure) -> Problem {
    let (code, advice) = match failure.reason {
        FailureReason::Auth => (ProblemCode::SignedOut, "Sign in to it in a terminal, then try again."),
        FailureReason::UnsupportedVersion => {
            (ProblemCode::RuntimeTooOld, "Update it, or type the model's name.")
        }
        FailureReason::Config => {
            (ProblemCode::RuntimeBroken, "Correct its settings or the agent's arguments, then try again.")
        }
        _ => (ProblemCode::RuntimeBroken, "Check that it works in a terminal, or type the model's name."),
    };
    let words = display::excerpt(&failure.words, 400);
    Problem::new(code, format!("{title} did not list its models: {}.", words.trim_end_matches('.')), advice)
}
