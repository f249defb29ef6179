//! Builds an activity.

use drover_protocol::{Activity, ActivityState, Cause, NextAction, Time};

pub struct Draft {
    pub cause: Cause,
    pub activity: Activity,
}

impl Draft {
    pub fn new(state: ActivityState, cause: Cause, message: impl Into<String>) -> Self {
        let activity = Activity {
            state,
            reason: cause.into(),
            message: message.into(),
            advice: None,
            action: None,
            since: Time::default(),
            resume_at: None,
            stale: false,
            stalled: false,
        };
        Self { cause, activity }
    }

    pub fn action(mut self, action: NextAction) -> Self {
        self.activity.action = Some(action);
        self
    }

    pub fn advice(mut self, advice: impl Into<String>) -> Self {
        self.activity.advice = Some(advice.into());
        self
    }

    pub fn until(mut self, resume_at: Option<Time>) -> Self {
        self.activity.resume_at = resume_at;
        self
    }
}
