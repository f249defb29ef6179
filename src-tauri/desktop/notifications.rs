//! Calls the user back: one notification for each new item of Needs you, or one for a burst of them.

use std::{
    collections::{BTreeMap, HashSet},
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant, SystemTime},
};

use drover_protocol::{
    ActivityState, Cause, InboxItem, InboxKind, ListSettings, Problem, Scope, SettingKey, TaskKind, Time,
    display,
};
use tauri::{AppHandle, Manager};
use tauri_plugin_notification::NotificationExt;

use crate::{
    engine::Engine,
    page::{self, Intent},
};

/// News waits this long for more, and is dropped if it is settled meanwhile.
const GATHER: Duration = Duration::from_millis(700);
/// After a notification, further news gathers for at least this long.
const QUIET: Duration = Duration::from_secs(3);
const SINGLY_MAX: usize = 2;
const SUMMARY_LINES: usize = 4;
/// The id of those that report a refused command. The others count up from 1.
const REFUSAL: i32 = 0;

struct Shown {
    causes: Vec<String>,
    opens: Intent,
}

pub struct Notifications {
    app: AppHandle,
    /// What needed the user before the app started is no news.
    started: Time,
    told: HashSet<String>,
    due: Option<Instant>,
    quiet_until: Instant,
    last_id: i32,
    shown: Arc<Mutex<BTreeMap<i32, Shown>>>,
}

impl Notifications {
    pub fn new(app: &AppHandle) -> tauri_plugin_notification::Result<Self> {
        let shown = Arc::new(Mutex::new(BTreeMap::<i32, Shown>::new()));
        let (handle, known) = (app.clone(), shown.clone());
        app.notification().on_action(move |click| {
            let opens =
                click.notification().and_then(|it| Some(known.lock().ok()?.get(&it.id())?.opens.clone()));
            page::open(&handle, opens.unwrap_or_else(Intent::inbox));
        })?;
        let started = Time(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64);
        let (told, due, quiet_until) = (HashSet::new(), None, Instant::now());
        Ok(Self { app: app.clone(), started, told, due, quiet_until, last_id: REFUSAL, shown })
    }

    /// It needs another `update` soon, whether or not anything changes.
    pub fn is_gathering(&self) -> bool {
        self.due.is_some()
    }

    pub fn update(&mut self, inbox: &[InboxItem]) {
        self.withdraw_settled(inbox);
        let mut news: Vec<_> = inbox.iter().filter(|item| self.is_news(item)).collect();
        let looked_at = if news.is_empty() { None } else { page::looked_at(&self.app) };
        let seen =
            news.extract_if(.., |item| item.task.as_ref().is_some_and(|task| Some(task.id) == looked_at));
        self.told.extend(seen.map(|item| item.key.clone()));

        let now = Instant::now();
        self.due = (!news.is_empty()).then(|| self.due.unwrap_or(self.quiet_until.max(now + GATHER)));
        if self.due.take_if(|due| *due <= now).is_none() {
            return;
        }
        self.told.extend(news.iter().map(|item| item.key.clone()));
        let wanted = self.setting();
        news.retain(|item| wanted != "off" && (wanted != "needs_you" || item.kind != InboxKind::Review));
        if news.len() > SINGLY_MAX {
            return self.tell(&news, summary(&news), Intent::inbox());
        }
        for item in news {
            self.tell(&[item], (headline(item), item.message.clone()), Intent::settle(item));
        }
    }

    fn is_news(&self, item: &InboxItem) -> bool {
        let calls = match item.kind {
            // These follow from what the user has just done, as does a task that they moved to review.
            InboxKind::Trust | InboxKind::RuntimeOffline => false,
            InboxKind::Review => {
                item.task.as_ref().is_some_and(|task| task.activity.state == ActivityState::Completed)
            }
            _ => true,
        };
        // No app was alive to tell of that.
        let gave_up = item.task.as_ref().is_some_and(|task| task.activity.reason == Cause::CrashLoop.into());
        calls && (gave_up || item.since >= self.started) && !self.told.contains(&item.key)
    }

    fn setting(&self) -> String {
        let settings = self.app.state::<Engine>().client().ask(ListSettings { scope: Scope::Global });
        let setting = settings.into_iter().flatten().find(|setting| setting.key == SettingKey::Notifications);
        setting.map(|setting| setting.value).unwrap_or_default()
    }

    fn tell(&mut self, causes: &[&InboxItem], (title, body): (String, String), opens: Intent) {
        self.last_id += 1;
        self.quiet_until = Instant::now() + QUIET;
        let shown = Shown { causes: causes.iter().map(|item| item.key.clone()).collect(), opens };
        self.shown.lock().unwrap_or_else(PoisonError::into_inner).insert(self.last_id, shown);
        show(&self.app, self.last_id, &title, &body);
    }

    fn withdraw_settled(&self, inbox: &[InboxItem]) {
        let open: HashSet<_> = inbox.iter().map(|item| &item.key).collect();
        let mut shown = self.shown.lock().unwrap_or_else(PoisonError::into_inner);
        let settled = shown.extract_if(.., |_, shown| !shown.causes.iter().any(|key| open.contains(key)));
        let ids: Vec<_> = settled.map(|(id, _)| id).collect();
        drop(shown);
        if !ids.is_empty() {
            let _ = self.app.notification().remove_active(ids);
        }
    }
}

/// Says why a command from a menu was not carried out, as there may be no window to say it in.
pub fn refused(app: &AppHandle, problem: &Problem) {
    show(app, REFUSAL, "Drover could not do that", &format!("{} {}", problem.message, problem.advice));
}

/// `T-4 needs approval: Release 2.1`
pub fn headline(item: &InboxItem) -> String {
    if let Some(automation) = &item.automation {
        return format!("The automation {} needs you", automation.name);
    }
    let Some(task) = &item.task else {
        return format!("Trust {}?", item.project.as_ref().map_or("this project", |project| &project.name));
    };
    let does = match item.kind {
        InboxKind::Gate => "needs approval",
        InboxKind::Question => "needs an answer",
        InboxKind::Notice => "has a question",
        InboxKind::WakeupExpired => "has given up waiting",
        InboxKind::Cap => "has paused",
        InboxKind::Error => "failed",
        InboxKind::Stalled => "has stalled",
        InboxKind::Review if task.kind == TaskKind::Chat => "has a reply",
        InboxKind::Review => "is ready for review",
        _ => "needs you",
    };
    format!("{} {does}: {}", task.id, display::excerpt(&task.title, 40))
}

fn summary(news: &[&InboxItem]) -> (String, String) {
    let mut lines: Vec<_> = news.iter().take(SUMMARY_LINES).map(|item| headline(item)).collect();
    if news.len() > lines.len() {
        lines.push(format!("and {} more", news.len() - lines.len()));
    }
    (format!("{} things need you", news.len()), lines.join("\n"))
}

fn show(app: &AppHandle, id: i32, title: &str, body: &str) {
    let body = match cfg!(target_os = "linux") {
        // There, the body is read as markup.
        true => printable(body).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"),
        false => printable(body),
    };
    if let Err(error) = app.notification().builder().id(id).title(printable(title)).body(body).show() {
        tracing::warn!("a notification could not be shown: {error}");
    }
}

/// The toolkits take C strings, and the session bus drops a client that sends a NUL.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{FFFD}")
}
