//! When the user is called back, and in what words: one notification for each new item of Needs you, or one for
//! a burst of them.

use std::collections::HashSet;

use drover_protocol::{
    ActivityState, Cause, InboxItem, InboxKind, Millis, NextAction, SECOND, Task, TaskId, TaskKind, Time,
    display,
};

/// News waits this long for more, and is dropped if it is settled meanwhile.
const GATHER: Millis = 700;
/// After a notification, further news gathers for at least this long.
const QUIET: Millis = 3 * SECOND;
const SINGLY_MAX: usize = 2;
const SUMMARY_LINES: usize = 4;

#[derive(Debug, Clone, PartialEq)]
pub struct Notification<'a> {
    pub title: String,
    pub body: String,
    /// It is withdrawn once all of these are settled.
    pub causes: Vec<&'a InboxItem>,
}

/// What the user has been told so far. Its `Millis` are readings of a steady clock that starts at zero.
pub struct Notifier {
    /// What needed the user before the app started is no news.
    started: Time,
    told: HashSet<String>,
    due_at: Option<Millis>,
    quiet_until: Millis,
}

impl Notifier {
    pub fn new(started: Time) -> Self {
        Self { started, told: HashSet::new(), due_at: None, quiet_until: 0 }
    }

    /// It needs another `update` soon, whether or not anything changes.
    pub fn is_gathering(&self) -> bool {
        self.due_at.is_some()
    }

    pub fn has_news(&self, inbox: &[InboxItem]) -> bool {
        inbox.iter().any(|item| self.is_news(item))
    }

    /// Returns the notifications to show now. `in_view` is the task that the user is looking at, and `setting` is
    /// the value of `notifications`.
    pub fn update<'a>(
        &mut self,
        inbox: &'a [InboxItem],
        in_view: Option<TaskId>,
        setting: &str,
        now: Millis,
    ) -> Vec<Notification<'a>> {
        let mut news: Vec<_> = inbox.iter().filter(|item| self.is_news(item)).collect();
        let seen =
            news.extract_if(.., |item| item.task.as_ref().is_some_and(|task| Some(task.id) == in_view));
        self.told.extend(seen.map(|item| item.key.clone()));
        if news.is_empty() {
            self.due_at = None;
            return Vec::new();
        }
        if now < *self.due_at.get_or_insert(self.quiet_until.max(now + GATHER)) {
            return Vec::new();
        }
        self.due_at = None;
        self.told.extend(news.iter().map(|item| item.key.clone()));
        news.retain(|item| is_wanted(item, setting));
        if !news.is_empty() {
            self.quiet_until = now + QUIET;
        }
        if news.len() > SINGLY_MAX { vec![summary(news)] } else { news.into_iter().map(single).collect() }
    }

    fn is_news(&self, item: &InboxItem) -> bool {
        // When the engine gave up after crashing, no app was alive to tell of it.
        let gave_up = item.task.as_ref().is_some_and(|task| task.activity.reason == Cause::CrashLoop.into());
        calls_the_user(item) && (gave_up || item.since >= self.started) && !self.told.contains(&item.key)
    }
}

/// Whether the item is worth a notification. What follows from the user's own last action is not.
fn calls_the_user(item: &InboxItem) -> bool {
    // Its batch calls once, when it has gone as far as it can.
    if item.task.as_ref().is_some_and(|task| task.is_item) {
        return false;
    }
    match item.kind {
        InboxKind::Trust | InboxKind::RuntimeOffline | InboxKind::TakenOver => false,
        InboxKind::Review => {
            item.task.as_ref().is_some_and(|task| task.activity.state == ActivityState::Completed)
        }
        InboxKind::Gate
        | InboxKind::Question
        | InboxKind::Plan
        | InboxKind::PullRequest
        | InboxKind::NotifyCommand
        | InboxKind::Batch
        | InboxKind::Landing
        | InboxKind::WakeupExpired
        | InboxKind::Notice
        | InboxKind::Sandbox
        | InboxKind::LowDisk
        | InboxKind::Cap
        | InboxKind::Error
        | InboxKind::Automation
        | InboxKind::Stalled => true,
    }
}

fn is_wanted(item: &InboxItem, setting: &str) -> bool {
    match setting {
        "off" => false,
        "needs_you" => item.kind != InboxKind::Review,
        _ => true,
    }
}

/// The item for a chat that has been answered. It calls the user back, though it stays out of Needs you.
pub fn chat_reply(task: Task) -> Option<InboxItem> {
    let has_replied =
        task.activity.state == ActivityState::Completed && task.activity.action == Some(NextAction::Reply);
    (task.kind == TaskKind::Chat && has_replied).then(|| InboxItem::about_task(InboxKind::Review, task))
}

fn single(item: &InboxItem) -> Notification<'_> {
    Notification { title: headline(item), body: item.message.clone(), causes: vec![item] }
}

/// `T-4 needs approval: Release 2.1`
pub fn headline(item: &InboxItem) -> String {
    if let Some(automation) = &item.automation {
        return format!("The automation {} needs you", automation.name);
    }
    if item.kind == InboxKind::NotifyCommand {
        return "Your notify command has failed".to_owned();
    }
    let Some(task) = &item.task else {
        return format!("Trust {}?", item.project.as_ref().map_or("this project", |project| &project.name));
    };
    let does = match item.kind {
        InboxKind::Gate => "needs approval",
        InboxKind::Question => "needs an answer",
        InboxKind::Plan => "has a plan for you",
        InboxKind::PullRequest => "needs you for its pull request",
        InboxKind::Batch => "has ended",
        InboxKind::Landing => "cannot go on",
        InboxKind::Notice => "has a question",
        InboxKind::WakeupExpired => "has given up waiting",
        InboxKind::Cap | InboxKind::Sandbox | InboxKind::LowDisk => "has paused",
        InboxKind::Error => "failed",
        InboxKind::Stalled => "has stalled",
        InboxKind::Review if task.activity.reason == Cause::PullRequestClosed.into() => {
            "has had its pull request closed"
        }
        InboxKind::Review if task.kind == TaskKind::Chat => "has a reply",
        InboxKind::Review => "is ready for review",
        InboxKind::Trust
        | InboxKind::NotifyCommand
        | InboxKind::Automation
        | InboxKind::RuntimeOffline
        | InboxKind::TakenOver => "needs you",
    };
    format!("{} {does}: {}", task.id, display::excerpt(&task.title, 40))
}

fn summary(news: Vec<&InboxItem>) -> Notification<'_> {
    let mut lines: Vec<_> = news.iter().take(SUMMARY_LINES).map(|item| headline(item)).collect();
    if news.len() > lines.len() {
        lines.push(format!("and {} more", news.len() - lines.len()));
    }
    Notification { title: format!("{} things need you", news.len()), body: lines.join("\n"), causes: news }
}
