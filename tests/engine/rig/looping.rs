//! Loops, teams and their turns.

use drover_protocol::folder::ShellEnd;

use super::*;

pub fn claim() -> ToolCall {
    ToolCall::ClaimDone { summary: "It is all there.".into() }
}

pub fn verdict(passed: bool) -> ToolCall {
    ToolCall::Verdict {
        passed,
        gaps: (!passed).then(|| vec!["The docs are missing.".into()]),
        cannot_tell: None,
    }
}

pub fn members(names: &[&str]) -> Vec<Member> {
    names.iter().map(|name| Member { agent: (*name).into(), role: String::new() }).collect()
}

impl Rig {
    /// The oldest check exits with this code.
    #[track_caller]
    pub fn end_check(&mut self, code: i32) {
        let (id, _) = self.shells().next().expect("a check under way");
        self.end_job(id, Ok(shell_end(ShellEnd::Exited(code))));
    }

    pub fn fall_back(&mut self, agent: &str, on: &str) {
        let fields = AgentFields { fallback: Some(on.into()), ..AgentFields::default() };
        self.call(EditAgent { agent: agent.into(), fields, ..EditAgent::default() });
    }

    /// The hold on a runtime's provider.
    pub fn hold_on(&self, runtime: &str) -> Option<ProviderHold> {
        self.ask(GetStatus {}).providers.into_iter().find(|provider| provider.runtime == runtime)?.hold
    }
}
