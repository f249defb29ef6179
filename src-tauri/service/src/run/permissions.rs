//! Carries the engine's answers to a CLI, and opens the way out of the sandbox for those that have one.

use drover_agents::adapter::Output;
use drover_protocol::{
    Entry,
    session::{AgentEvent, Decision},
};

use super::Driver;

const STAYED_INSIDE: &str = "This was allowed to leave the sandbox, but the agent started it in a way that Drover cannot \
    follow, so it ran inside.";

impl Driver {
    pub(super) async fn decide(&mut self, id: &str, decision: Decision, may_leave: bool) -> Output {
        let (Some(request), Some((contained, way_out))) = (self.requests.remove(id), &mut self.sandbox)
        else {
            return self.conversation.decide(id, &decision);
        };
        contained.upkeep.catch_up(self.cli.keeper_id()).await;
        let opened = if decision != Decision::Allow {
            way_out.close(&request.call, true).await.map(drop)
        } else if self.conversation.leaves_sandbox(&request, may_leave) {
            way_out.let_out(request, self.cli.keeper_id()).await
        } else {
            Ok(())
        };
        let mut out = self.conversation.decide(id, &decision);
        if let Err(error) = opened {
            out.notice(format!("Drover could not open the sandbox for this: {error}."));
        }
        out
    }

    /// Notes the requests that the CLI makes, and closes the way out behind the calls that have ended.
    pub(super) async fn follow_calls(&mut self, out: &mut Output) {
        let Some((_, way_out)) = &mut self.sandbox else { return };
        let mut notices = Vec::new();
        for event in &out.events {
            match event {
                AgentEvent::Permission(request) => {
                    drop(self.requests.insert(request.id.clone(), request.clone()))
                }
                AgentEvent::Entry(Entry::ToolResult { id, is_error, .. }) => match way_out
                    .close(id, *is_error)
                    .await
                {
                    Ok(false) => {}
                    Ok(true) => notices.push(STAYED_INSIDE.to_owned()),
                    Err(error) => notices.push(format!("The approved edit may not have been kept: {error}.")),
                },
                _ => {}
            }
        }
        notices.into_iter().for_each(|text| out.notice(text));
    }
}
