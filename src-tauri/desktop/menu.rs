//! The menu bar. The page says which of the items about a task apply to the selection, and carries them out.

use drover_protocol::PauseAll;
use tauri::{
    AppHandle, Wry,
    menu::{AboutMetadata, Menu, MenuItem, Submenu, SubmenuBuilder},
};

use crate::{choice::Choice, page::Intent};

/// Their names in `ui/src/features/task/actions.ts`, labels and shortcuts, in groups.
const RUN_ITEMS: [&[(&str, &str, &str)]; 3] = [
    &[("rerun", "&Rerun", "CmdOrCtrl+R"), ("rerun_fresh", "Rerun &fresh", "CmdOrCtrl+Shift+R")],
    &[
        ("stop", "&Stop", "CmdOrCtrl+."),
        ("pause", "&Pause", "CmdOrCtrl+P"),
        ("resume", "Res&ume", "CmdOrCtrl+Shift+P"),
    ],
    &[("approve", "&Approve…", "CmdOrCtrl+Shift+A"), ("deny", "&Deny…", "CmdOrCtrl+Shift+D")],
];

/// The same for `ui/src/features/task/open.ts`. They are in the File menu.
const OPEN_ITEMS: [(&str, &str, Option<&str>); 3] = [
    ("editor", "Open in &editor", Some("CmdOrCtrl+E")),
    ("terminal", "Open in &terminal", None),
    ("file_manager", "Show in &file manager", None),
];

pub struct MenuBar(Vec<(&'static str, MenuItem<Wry>)>);

impl MenuBar {
    pub fn install(app: &AppHandle) -> tauri::Result<Self> {
        let opens = |name, label, keys| Choice::Open(Intent::menu(name)).item(app, label, keys);
        let about = AboutMetadata {
            name: Some("Drover".to_owned()),
            version: Some(env!("CARGO_PKG_VERSION").to_owned()),
            comments: Some(env!("CARGO_PKG_DESCRIPTION").to_owned()),
            icon: app.default_window_icon().cloned(),
            ..Default::default()
        };
        let mut selective = Vec::new();
        let mut for_selection = |name, label, keys| -> tauri::Result<MenuItem<Wry>> {
            let item = opens(name, label, keys)?;
            item.set_enabled(false)?;
            selective.push((name, item.clone()));
            Ok(item)
        };
        let mut file = SubmenuBuilder::new(app, "&File")
            .item(&opens("new_task", "&New task", Some("CmdOrCtrl+N"))?)
            .item(&opens("new_batch", "New &batch", Some("CmdOrCtrl+B"))?)
            .item(&opens("add_project", "&Add a project…", None)?)
            .separator();
        for (name, label, keys) in OPEN_ITEMS {
            file = file.item(&for_selection(name, label, keys)?);
        }
        let file = file
            .separator()
            .item(&Choice::CloseWindow.item(app, "&Close window", Some("CmdOrCtrl+W"))?)
            .item(&Choice::Quit.item(app, "&Quit", Some("CmdOrCtrl+Q"))?);
        let view = SubmenuBuilder::new(app, "&View")
            // The page has its shortcut. By way of the menu, what is typed next would be lost.
            .item(&opens("palette", "Search and co&mmands…", None)?)
            .separator()
            .item(&opens("inbox", "&Needs you", Some("CmdOrCtrl+1"))?)
            .item(&opens("tasks", "&Tasks", Some("CmdOrCtrl+2"))?)
            .item(&opens("chats", "&Chats", Some("CmdOrCtrl+3"))?)
            .item(&opens("automations", "Aut&omations", Some("CmdOrCtrl+4"))?)
            .item(&opens("agents", "&Agents", Some("CmdOrCtrl+5"))?)
            .item(&opens("usage", "&Usage", Some("CmdOrCtrl+6"))?)
            .item(&opens("settings", "&Settings", Some("CmdOrCtrl+,"))?);
        let mut run = SubmenuBuilder::new(app, "&Run");
        for group in RUN_ITEMS {
            for &(name, label, keys) in group {
                run = run.item(&for_selection(name, label, Some(keys))?);
            }
            run = run.separator();
        }
        let run = run.item(&Choice::send(PauseAll {}).item(app, "Pause a&ll", None)?);
        let help = SubmenuBuilder::new(app, "&Help")
            .item(&opens("tour", "Take the &tour", None)?)
            .item(&opens("shortcuts", "&Shortcuts", None)?)
            .item(&opens("logs", "Open the &log folder", None)?)
            .separator()
            .about(Some(about));
        let menu = Menu::with_items(
            app,
            &[&file.build()?, &edit(app)?, &view.build()?, &run.build()?, &help.build()?],
        )?;
        // There, the first menu is the application's own.
        #[cfg(target_os = "macos")]
        menu.prepend(
            &SubmenuBuilder::new(app, "Drover").services().separator().hide().hide_others().build()?,
        )?;
        app.set_menu(menu)?;
        Ok(Self(selective))
    }

    pub fn enable_only(&self, names: &[String]) -> tauri::Result<()> {
        self.0
            .iter()
            .try_for_each(|(name, item)| item.set_enabled(names.iter().any(|enabled| enabled == name)))
    }
}

#[cfg(not(target_os = "linux"))]
fn edit(app: &AppHandle) -> tauri::Result<Submenu<Wry>> {
    SubmenuBuilder::new(app, "&Edit").undo().redo().separator().cut().copy().paste().select_all().build()
}

/// The ready-made items work there by faking keystrokes, which Wayland does not allow.
#[cfg(target_os = "linux")]
fn edit(app: &AppHandle) -> tauri::Result<Submenu<Wry>> {
    let item = |command: &str, label, keys| Choice::Edit(command.to_owned()).item(app, label, Some(keys));
    SubmenuBuilder::new(app, "&Edit")
        .item(&item("Undo", "&Undo", "Ctrl+Z")?)
        .item(&item("Redo", "&Redo", "Ctrl+Shift+Z")?)
        .separator()
        .item(&item("Cut", "Cu&t", "Ctrl+X")?)
        .item(&item("Copy", "&Copy", "Ctrl+C")?)
        .item(&item("Paste", "&Paste", "Ctrl+V")?)
        .item(&item("SelectAll", "Select &all", "Ctrl+A")?)
        .build()
}
