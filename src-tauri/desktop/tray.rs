//! The tray: an icon that says how things stand, and a menu to act on them.

use drover_protocol::{
    ActivityState, InboxItem, InboxKind, NextAction, PauseAll, Rerun, ResumeTask, Status, StopTask, Task,
    TaskAction, display,
};
use tauri::{
    AppHandle, Wry,
    image::Image,
    menu::{Menu, MenuItem, MenuItemKind, PredefinedMenuItem, Submenu},
    tray::TrayIconBuilder,
};

use crate::{
    choice::Choice,
    notifications::{headline, printable},
    page::Intent,
};

const ID: &str = "drover";
const SECTION_MAX: usize = 6;

#[derive(Clone, Copy, PartialEq)]
enum Icon {
    Idle,
    Working,
    NeedsYou,
}

#[derive(PartialEq)]
enum Entry {
    Note(String),
    Item(String, Choice),
    Group(String, Vec<Entry>),
    Separator,
}

pub struct Tray {
    app: AppHandle,
    icon: Option<Icon>,
    entries: Vec<Entry>,
}

impl Tray {
    pub fn new(app: &AppHandle) -> Self {
        Self { app: app.clone(), icon: None, entries: Vec::new() }
    }

    /// Replaces only what has changed, as a new menu closes the one that is open.
    pub fn update(&mut self, inbox: &[InboxItem], status: &Status) -> tauri::Result<()> {
        let app = &self.app;
        let tray = app.tray_by_id(ID).map_or_else(|| TrayIconBuilder::with_id(ID).build(app), Ok)?;
        let icon = Icon::of(inbox, status);
        if self.icon != Some(icon) {
            let (png, tooltip) = icon.image_and_tooltip();
            tray.set_icon(Some(Image::from_bytes(png)?))?;
            tray.set_tooltip(Some(tooltip))?;
            self.icon = Some(icon);
        }
        let entries = entries(inbox, status);
        if self.entries != entries {
            let menu = Menu::new(app)?;
            entries.iter().try_for_each(|entry| menu.append(&entry.build(app)?))?;
            tray.set_menu(Some(menu))?;
            self.entries = entries;
        }
        Ok(())
    }
}

impl Icon {
    /// Work to review can wait, and would keep the icon lit for days.
    fn of(inbox: &[InboxItem], status: &Status) -> Self {
        match inbox.iter().any(|item| item.kind != InboxKind::Review) {
            true => Self::NeedsYou,
            false if status.runs_working > 0 => Self::Working,
            false => Self::Idle,
        }
    }

    fn image_and_tooltip(self) -> (&'static [u8], &'static str) {
        match self {
            Self::Idle => (include_bytes!("../../icons/tray/idle.png"), "Drover is idle"),
            Self::Working => (include_bytes!("../../icons/tray/working.png"), "Drover is working"),
            Self::NeedsYou => (include_bytes!("../../icons/tray/needs-you.png"), "Drover needs you"),
        }
    }
}

impl Entry {
    fn item(label: &str, choice: Choice) -> Self {
        Self::Item(label.to_owned(), choice)
    }

    fn build(&self, app: &AppHandle) -> tauri::Result<MenuItemKind<Wry>> {
        let literal = |label: &str| printable(label).replace('&', "&&");
        Ok(match self {
            Self::Note(label) => {
                MenuItemKind::MenuItem(MenuItem::new(app, literal(label), false, None::<&str>)?)
            }
            Self::Item(label, choice) => MenuItemKind::MenuItem(choice.item(app, &literal(label), None)?),
            Self::Group(label, entries) => {
                let group = Submenu::new(app, literal(label), true)?;
                entries.iter().try_for_each(|entry| group.append(&entry.build(app)?))?;
                MenuItemKind::Submenu(group)
            }
            Self::Separator => MenuItemKind::Predefined(PredefinedMenuItem::separator(app)?),
        })
    }
}

fn entries(inbox: &[InboxItem], status: &Status) -> Vec<Entry> {
    let (failed, waiting): (Vec<_>, Vec<_>) = inbox.iter().partition(|item| item.kind == InboxKind::Error);
    let waiting =
        waiting.into_iter().map(|item| Entry::Item(headline(item), Choice::Open(Intent::settle(item))));
    let is_listed = |state: ActivityState| state.is_active() || state == ActivityState::Gated;
    let stop = |task: &Task| {
        task.allows(TaskAction::Stop).then(|| Entry::item("Stop", Choice::send(StopTask { task: task.id })))
    };
    let active = status.tasks.iter().filter(|task| is_listed(task.activity.state));
    let active: Vec<_> = active.map(|task| about(task, stop(task))).collect();
    let failed =
        failed.iter().rev().filter_map(|item| item.task.as_ref()).map(|task| about(task, try_again(task)));
    let pause_all = status
        .tasks
        .iter()
        .any(|task| task.allows(TaskAction::Pause))
        .then(|| Entry::item("Pause all", Choice::send(PauseAll {})));

    let mut entries = section("Needs you", waiting.collect(), Intent::inbox());
    entries.extend(section("Active", active, Intent::menu("tasks")));
    entries.extend(section("Failed", failed.collect(), Intent::inbox()));
    if entries.is_empty() {
        entries.extend([Entry::Note("Nothing needs you".to_owned()), Entry::Separator]);
    }
    entries.extend(pause_all);
    entries.extend([Entry::item("Open Drover", Choice::Show), Entry::item("Quit", Choice::Quit)]);
    entries
}

fn section(title: &str, mut entries: Vec<Entry>, rest: Intent) -> Vec<Entry> {
    if entries.len() > SECTION_MAX {
        let more = entries.drain(SECTION_MAX - 1..).count();
        entries.push(Entry::Item(format!("{more} more…"), Choice::Open(rest)));
    }
    if !entries.is_empty() {
        entries.insert(0, Entry::Note(title.to_owned()));
        entries.push(Entry::Separator);
    }
    entries
}

/// The action is one level down, where a menu that shifts under the pointer cannot trigger it.
fn about(task: &Task, action: Option<Entry>) -> Entry {
    let why = Entry::Note(display::excerpt(&task.activity.message, 60));
    let open = Entry::item("Open", Choice::Open(Intent::Task { task: task.id, gate: None }));
    let label = format!("{}: {}", task.id, display::excerpt(&task.title, 50));
    Entry::Group(label, [why, open].into_iter().chain(action).collect())
}

fn try_again(task: &Task) -> Option<Entry> {
    match task.activity.action.as_ref()? {
        NextAction::Rerun { run } => {
            Some(Entry::item("Rerun", Choice::send(Rerun { run: run.0.clone(), fresh: false })))
        }
        NextAction::Resume => Some(Entry::item("Resume", Choice::send(ResumeTask { task: task.id }))),
        _ => None,
    }
}
