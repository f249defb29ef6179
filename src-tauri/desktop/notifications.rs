//! Shows the notifications that the rules call for, and withdraws those that are settled.

use std::{
    collections::{BTreeMap, HashSet},
    sync::{Arc, Mutex, PoisonError},
    time::{Instant, SystemTime},
};

use drover_protocol::{InboxItem, ListSettings, Millis, Problem, Scope, SettingKey, Time};
pub use drover_service::notification::headline;
use drover_service::notification::{Notification, Notifier};
use tauri::{AppHandle, Manager};
use tauri_plugin_notification::NotificationExt;

use crate::{
    engine::Engine,
    page::{self, Intent},
};

/// The id of those that report a refused command. The others count up from 1.
const REFUSAL: i32 = 0;

struct Shown {
    causes: Vec<String>,
    opens: Intent,
}

pub struct Notifications {
    app: AppHandle,
    notifier: Notifier,
    started: Instant,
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
        Ok(Self {
            app: app.clone(),
            notifier: Notifier::new(started),
            started: Instant::now(),
            last_id: REFUSAL,
            shown,
        })
    }

    /// Says whether it needs another `update` soon, even if nothing changes.
    pub fn is_gathering(&self) -> bool {
        self.notifier.is_gathering()
    }

    pub fn update(&mut self, inbox: &[InboxItem]) {
        self.withdraw_settled(inbox);
        // Asking the window and the engine takes time, and matters only if there is news.
        let has_news = self.notifier.has_news(inbox);
        let in_view = if has_news { page::task_in_view(&self.app) } else { None };
        let setting = if has_news { self.setting() } else { String::new() };
        let now = self.started.elapsed().as_millis() as Millis;
        for notification in self.notifier.update(inbox, in_view, &setting, now) {
            self.tell(notification);
        }
    }

    fn setting(&self) -> String {
        let settings = self.app.state::<Engine>().client().ask(ListSettings { scope: Scope::Global });
        let setting = settings.into_iter().flatten().find(|setting| setting.key == SettingKey::Notifications);
        setting.map(|setting| setting.value).unwrap_or_default()
    }

    fn tell(&mut self, Notification { title, body, causes }: Notification) {
        self.last_id += 1;
        let opens = if let [item] = causes[..] { Intent::settle(item) } else { Intent::inbox() };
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
        if !ids.is_empty()
            && let Err(error) = self.app.notification().remove_active(ids)
        {
            tracing::debug!("a notification could not be withdrawn: {error}");
        }
    }
}

/// Says why a command from a menu was not carried out, as there may be no window to say it in.
pub fn refused(app: &AppHandle, problem: &Problem) {
    show(app, REFUSAL, "Drover could not do that", &format!("{} {}", problem.message, problem.advice));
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
