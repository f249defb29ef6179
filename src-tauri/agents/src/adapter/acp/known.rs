//! Applies a known agent's row in the table to a run.

use drover_protocol::{
    FailureReason, KnownAgent,
    session::{Action, Failure, Launch},
};

use super::{
    LIKE_OPENCODE, call,
    cli::{Cli, Question, Review},
};
use crate::{
    adapter::{Invocation, LaunchContext, repository},
    json::Loose,
};

/// Fails if the agent would load the settings of a project that is not trusted.
pub fn configure(
    known: &KnownAgent,
    invocation: &mut Invocation,
    launch: &Launch,
    context: &LaunchContext,
) -> Result<(), Failure> {
    for (name, value) in known.variables.iter().filter(|(name, _)| !context.env.contains_key(*name)) {
        invocation.set(name, value);
    }
    let folders = repository::folders(&launch.folder).into_iter().filter(|_| !launch.trust_repo_config);
    let mut paths =
        folders.flat_map(|folder| known.repo_config.split_whitespace().map(|name| folder.join(name)));
    let Some(path) = paths.find(|path| path.exists()) else { return Ok(()) };
    let words = format!(
        "{} may start programs that are named in {}, and Drover cannot leave that out. Trust the project \
         (trust_repo_config), or give the task to an agent on another CLI.",
        known.title,
        path.display()
    );
    Err(Failure::new(FailureReason::Config, words))
}

/// Says whether a method that Drover does not know is an extension of the protocol, which a client may pass over.
pub fn is_extension(method: &str, known: Option<&KnownAgent>) -> bool {
    let own = known.map_or("", |known| known.own_methods);
    method.starts_with('_') || own.split_whitespace().any(|start| method.starts_with(start))
}

/// An agent that is built on OpenCode.
#[derive(Default)]
pub struct LikeOpencode {
    /// The latest call that the engine has been asked about as a whole.
    judged_call: Option<String>,
}

impl Cli for LikeOpencode {
    /// It asks about the folders outside its own that a call touches, and may then ask about the call too. The engine
    /// judges the call itself, once.
    fn review(&mut self, question: &Question) -> Review {
        let request = &question.request["toolCall"];
        let (id, input) = (request["toolCallId"].filled(), &request["rawInput"]);
        let is_about_folders = input["parentDir"].is_string() || input["directories"].is_array();
        let action = match question.call["status"].text() {
            _ if question.judged && id.is_some() && self.judged_call.as_deref() == id => {
                return Review::Allow;
            }
            _ if !is_about_folders => question.action.clone(),
            "" | "pending" => return Review::TooEarly,
            _ => call::action_of(question.call, &LIKE_OPENCODE),
        };
        if !matches!(action, Action::Tool { .. }) {
            self.judged_call = id.map(str::to_owned);
        }
        Review::judge(action, None)
    }
}
