//! What one CLI knows about a run beyond the protocol: its user's rules, and its own count of tokens.

use drover_protocol::session::{Action, Failure};
use serde_json::Value;

use crate::adapter::meter::Meter;

pub trait Cli: Send {
    /// The mode that the session must be in, if there is only one that will do.
    fn mode(&self) -> Option<&str> {
        None
    }

    fn effort_control(&self) -> EffortControl {
        EffortControl::Unknown
    }

    /// Says whether the user has turned on a sandbox of its own for commands.
    fn has_sandbox(&self) -> bool {
        false
    }

    /// The session is open, and no prompt has been sent yet.
    fn opened(&mut self, _session: &str) {}

    /// Brings `record` up to date, or starts to.
    fn refresh(&mut self) {}

    /// Whether what `opened` or `refresh` started is still under way.
    fn is_loading(&mut self) -> bool {
        false
    }

    fn record(&self) -> Option<&Record> {
        None
    }

    fn review(&mut self, question: &Question) -> Review {
        Review::judge(question.action.clone(), None)
    }

    /// Takes a notification that is no part of the protocol. Returns `None` if the CLI has no such thing.
    fn notified(&mut self, _method: &str, _params: &Value) -> Option<News> {
        None
    }

    /// Whether a turn that ended with `max_turn_requests` after this many calls was ended as a loop.
    fn found_a_loop(&self, _calls: usize) -> bool {
        false
    }
}

/// How a CLI takes a reasoning effort. That decides what it means if a session has no option for one.
#[derive(Clone, Copy)]
pub enum EffortControl {
    /// It may have no such control at all.
    Unknown,
    /// The session has an option whenever its model has a choice.
    ByModel,
    /// Its command line has the effort, after this flag.
    Flag(&'static str),
}

/// An agent of which Drover knows only the protocol.
pub struct Unknown;

impl Cli for Unknown {}

/// The CLI's own count of this run's calls to the model. Unlike the protocol's, it grows during a turn.
#[derive(Clone, Default)]
pub struct Record {
    pub meter: Meter,
    pub calls: usize,
    /// The model of the latest call.
    pub model: String,
    pub session_cost_usd: Option<f64>,
}

/// A request for permission.
pub struct Question<'a> {
    /// The first title of the tool call, which some CLIs set to the tool's name.
    pub first_title: &'a str,
    /// All that is known of the tool call, apart from this request.
    pub call: &'a Value,
    /// The request's parameters.
    pub request: &'a Value,
    pub action: &'a Action,
    /// The engine has already been asked about this call.
    pub judged: bool,
}

pub enum Review {
    /// The engine decides on each of these in turn, and must allow them all.
    Judge { actions: Vec<Action>, ask_rule: Option<String> },
    /// There is nothing in it for the engine to judge.
    Allow,
    /// A rule of the CLI forbids it, which this sentence names.
    Deny(String),
    /// The CLI has not yet said what the call is about.
    TooEarly,
}

impl Review {
    pub fn judge(action: Action, ask_rule: Option<String>) -> Self {
        Self::Judge { actions: vec![action], ask_rule }
    }
}

/// What a rule in a CLI's settings says of an action, from the mildest to the strictest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Allow,
    Ask,
    Deny,
}

pub enum News {
    Nothing,
    /// The agent has finished its answer, though the CLI may hold the turn open for a background command.
    Idle,
    /// The next request would be paid for on top of the plan. The run ends as `failure` if it needs one.
    Unpaid {
        failure: Failure,
        calls_tools: bool,
    },
}
