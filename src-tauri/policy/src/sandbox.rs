//! What may leave the sandbox. A command that leaves runs outside as a whole, with the user's credentials, so
//! every part of it must be covered by an allow rule or be unable to do harm there.

mod lookups;
mod only_lookups;
mod plain;

pub use self::{only_lookups::only_looks_up, plain::is_plain};
use crate::rules::{Rule, Subject};

/// One program that a command starts.
pub struct Part {
    pub subject: Subject,
    /// The position of the part that starts this one, as `timeout` or a script does.
    pub started_by: Option<usize>,
    /// It runs none of the project's or the agent's code, and reads no credentials.
    pub is_plain: bool,
}

/// Lists the parts that need an allow rule to leave the sandbox and have none. A part stands for all that it starts.
pub fn uncovered<'p>(parts: &'p [Part], allow: &[Rule]) -> Vec<&'p Subject> {
    let mut uncovered = Vec::new();
    let mut is_settled: Vec<bool> = Vec::new();
    for part in parts {
        let is_covered = part.started_by.is_some_and(|starter| is_settled[starter])
            || allow.iter().any(|rule| rule.lets_out(&part.subject));
        if !is_covered && !part.is_plain {
            uncovered.push(&part.subject);
        }
        is_settled.push(is_covered || !part.is_plain);
    }
    uncovered
}
