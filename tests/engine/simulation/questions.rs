//! Posts, questions and notices, and what Needs you must show.

use super::{screen::Page, *};

impl Sim {
    pub(super) fn agent_speaks(&mut self, who: &str, run: &RunId) {
        let question =
            |blocking| ToolCall::AskUser { question: "Which one?".into(), blocking: Some(blocking) };
        let call = self.pick(&[
            ToolCall::Post { text: "Halfway.".into(), kind: None },
            question(true),
            question(false),
            question(false),
            ToolCall::ReportBlocked { reason: "No credentials.".into() },
        ]);
        let ends_its_turn = matches!(call, ToolCall::ReportBlocked { .. }) && self.rng.bool();
        self.act(format!("{who} calls {call:?}"), |sim| {
            assert_eq!(sim.rig.try_tool(run, call).is_err(), sim.rig.process(run).told_to_stop);
        });
        if ends_its_turn {
            self.succeed(run);
        }
    }

    /// Says whether there was one.
    pub(super) fn user_answers_a_notice(&mut self) -> bool {
        let notices: Vec<_> = self.screen.pages.values().flat_map(|page| page.notices.clone()).collect();
        let Some(Notice { id: notice, task, kind, .. }) = self.rng.choice(notices) else { return false };
        if self.one_in(5) {
            self.command(DismissNotice { notice }, |_, _| assert_eq!(kind, NoticeKind::Notice));
            return true;
        }
        self.command(AnswerNotice { notice, text: self.new_message() }, |sim, post| {
            sim.messages.acknowledge(task, post.text);
            if kind == NoticeKind::Notice {
                sim.reach("a notice answered");
            } else {
                sim.held.remove(&task);
            }
        });
        true
    }
}

pub fn check_needs(page: &Page) {
    let Task { id, activity, status, archived, .. } = &page.task;
    let expected = match activity.state {
        _ if *archived => return assert_eq!(page.needs, [], "{id} is archived"),
        ActivityState::AwaitingUser if activity.reason == Cause::WakeupExpired.into() => {
            InboxKind::WakeupExpired
        }
        ActivityState::AwaitingUser if activity.reason == Cause::PlanReady.into() => InboxKind::Plan,
        ActivityState::AwaitingUser => InboxKind::Question,
        ActivityState::Error => InboxKind::Error,
        ActivityState::Completed if *status == TaskStatus::InReview && page.task.kind == TaskKind::Task => {
            InboxKind::Review
        }
        ActivityState::Paused if activity.reason == Cause::TakenOver.into() => InboxKind::TakenOver,
        ActivityState::Paused if activity.reason.code().starts_with("sandbox_") => InboxKind::Sandbox,
        ActivityState::Paused if activity.reason.code().contains("disk") => InboxKind::LowDisk,
        ActivityState::Paused if activity.reason != Cause::User.into() => InboxKind::Cap,
        _ if activity.stalled => InboxKind::Stalled,
        _ if activity.reason == Cause::RuntimeOffline.into() => InboxKind::RuntimeOffline,
        _ => return,
    };
    assert!(page.needs.contains(&expected), "{id} is missing from Needs you: {activity:?}");
}
