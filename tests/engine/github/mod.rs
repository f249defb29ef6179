//! Issues that become tasks, and pull requests that are followed.

mod issues;
mod pull_requests;

use drover_protocol::github::Trouble;

use crate::rig::*;

fn inbox_kinds(rig: &Rig) -> Vec<InboxKind> {
    rig.ask(GetInbox {}).into_iter().map(|item| item.kind).collect()
}

fn offline() -> Trouble {
    Problem::new(ProblemCode::GitHub, "`gh` could not reach GitHub.", "Check the network.").into()
}
