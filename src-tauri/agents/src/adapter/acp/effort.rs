//! Sets a session's reasoning effort, and puts the session's own back once that is cleared.

use drover_protocol::session::Failure;
use serde::{Deserialize, Serialize};

use super::{
    Acp,
    cli::EffortControl,
    options::{self, EFFORT},
};
use crate::{
    adapter::{Output, effort},
    json::Loose,
};

/// The field of a session's `carry` that holds a `Change`.
pub const CARRIED: &str = "effort";

/// What Drover has done to a session's effort, which the session keeps from run to run.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    from: Option<String>,
    to: String,
}

impl Acp {
    /// Returns the value that the session's option must be set to, if any.
    pub(super) fn plan_effort(&mut self, out: &mut Output) -> Result<Option<String>, Failure> {
        let (option, control) = (options::option(&self.offer, EFFORT), self.cli.effort_control());
        let current = option["currentValue"].filled();
        // Any other effort is the choice of the agent or its user. A change is remembered for as long as it shows,
        // since a run may end before the agent has saved that it is undone.
        let is_in_force = |change: &Change| match current {
            Some(current) => current == change.to,
            None => matches!(control, EffortControl::Flag(_)),
        };
        let earlier = self.effort_change.as_ref().filter(|change| is_in_force(change));
        let Some(wanted) = &self.launch.effort else {
            let Some(Change { from, to }) = earlier else {
                self.effort_change = None;
                return Ok(None);
            };
            let own = from.as_deref().and_then(|from| options::choice_named(option, from));
            let own = own.or_else(|| options::choice_named(option, "default"));
            if own.is_none() {
                out.notice(effort::stays(to));
            }
            return Ok(own.filter(|own| Some(*own) != current).map(str::to_owned));
        };
        let from = earlier.map_or(current.map(str::to_owned), |change| change.from.clone());
        let (to, is_set) = match (options::choice_named(option, wanted), control) {
            (Some(value), _) => (value.to_owned(), Some(value) == current),
            (None, EffortControl::Flag(_)) if option.is_null() => (wanted.clone(), true),
            (None, EffortControl::Unknown) if option.is_null() => {
                out.notice(effort::no_control(wanted));
                return Ok(None);
            }
            (None, _) => {
                return Err(effort::not_taken(&self.usage.model, wanted, &options::efforts(&self.offer)));
            }
        };
        self.effort_change = Some(Change { from, to: to.clone() });
        Ok((!is_set).then_some(to))
    }
}
