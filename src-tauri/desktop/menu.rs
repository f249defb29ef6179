//! The menu bar. The page gives its items their keys, says which of those about a task apply to the selection,
//! and carries them out.

use std::collections::HashMap;

use drover_protocol::PauseAll;
use tauri::{
    AppHandle, Wry,
    menu::{AboutMetadata, Menu, MenuItem, Submenu, SubmenuBuilder},
};

use crate::{choice::Choice, page::Intent};

/// Their names in `ui/src/lib/shortcutTable.ts` and their labels, in groups.
const RUN_ITEMS: [&[(&str, &str)]; 3] = [
    &[("rerun", "&Rerun"), ("rerun_fresh", "Rerun &fresh")],
    &[("stop", "&Stop"), ("pause", "&Pause"), ("resume", "Res&ume")],
    &[("approve", "&Approve…"), ("deny", "&Deny…")],
];

/// The same for the items of the File menu that open a task's folder.
const OPEN_ITEMS: [(&str, &str); 3] = [
    ("editor", "Open in &editor"),
    ("terminal", "Open in &terminal"),
    ("file_manager", "Show in &file manager"),
];

/// The items that the page carries out, by name.
pub struct MenuBar(HashMap<&'static str, MenuItem<Wry>>);

fn is_about_a_task(name: &str) -> bool {
    RUN_ITEMS.into_iter().flatten().chain(&OPEN_ITEMS).any(|(item, _)| *item == name)
}

impl MenuBar {
    pub fn install(app: &AppHandle) -> tauri::Result<Self> {
        let about = AboutMetadata {
            name: Some("Drover".to_owned()),
            version: Some(env!("CARGO_PKG_VERSION").to_owned()),
            comments: Some(env!("CARGO_PKG_DESCRIPTION").to_owned()),
            icon: app.default_window_icon().cloned(),
            ..Default::default()
        };
        let mut items = HashMap::new();
        let mut opens = |name: &'static str, label: &str| -> tauri::Result<MenuItem<Wry>> {
            let item = Choice::Open(Intent::menu(name)).item(app, label, None)?;
            item.set_enabled(!is_about_a_task(name))?;
            items.insert(name, item.clone());
            Ok(item)
        };
        let mut file = SubmenuBuilder::new(app, "&File")
            .item(&opens("new_task", "&New task")?)
            .item(&opens("new_batch", "New &batch")?)
            .item(&opens("add_project", "&Add a project…")?)
            .separator();
        for (name, label) in OPEN_ITEMS {
            file = file.item(&opens(name, label)?);
        }
        let file = file
            .separator()
            .item(&Choice::CloseWindow.item(app, "&Close window", Some("CmdOrCtrl+W"))?)
            .item(&Choice::Quit.item(app, "&Quit", Some("CmdOrCtrl+Q"))?);
        let view = SubmenuBuilder::new(app, "&View")
            .item(&opens("palette", "Search and co&mmands…")?)
            .separator()
            .item(&opens("inbox", "&Needs you")?)
            .item(&opens("tasks", "&Tasks")?)
            .item(&opens("chats", "&Chats")?)
            .item(&opens("automations", "Aut&omations")?)
            .item(&opens("agents", "&Agents")?)
            .item(&opens("usage", "&Usage")?)
            .item(&opens("settings", "&Settings")?);
        let mut run = SubmenuBuilder::new(app, "&Run");
        for group in RUN_ITEMS {
            for &(name, label) in group {
                run = run.item(&opens(name, label)?);
            }
            run = run.separator();
        }
        let run = run.item(&Choice::send(PauseAll {}).item(app, "Pause a&ll", None)?);
        let help = SubmenuBuilder::new(app, "&Help")
            .item(&opens("tour", "Take the &tour")?)
            .item(&opens("shortcuts", "&Shortcuts")?)
            .item(&opens("logs", "Open the &log folder")?)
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
        Ok(Self(items))
    }

    pub fn enable_only(&self, names: &[String]) -> tauri::Result<()> {
        for (name, item) in self.0.iter().filter(|(name, _)| is_about_a_task(name)) {
            item.set_enabled(names.iter().any(|enabled| enabled == name))?;
        }
        Ok(())
    }

    /// Gives each item the accelerator under its name, and takes the keys from every other.
    pub fn set_keys(&self, keys: &HashMap<String, String>) -> tauri::Result<()> {
        for (name, item) in &self.0 {
            // A menu cannot show every key. The page still acts on those that it cannot.
            item.set_accelerator(keys.get(*name)).or_else(|_| item.set_accelerator(None::<&str>))?;
        }
        Ok(())
    }
}

/// Lets the page see a shortcut before the menu bar does, as it would on other systems.
///
/// A menu's choice reaches the page later than the keys that are typed after it, and Settings could not record
/// a key that a menu has. WebKit sends a key round a second time if the page leaves it alone.
#[cfg(target_os = "linux")]
pub fn offer_keys_to_page(window: &tauri::WebviewWindow) -> tauri::Result<()> {
    use gtk::{
        gdk::{ModifierType, keys::constants as keys},
        glib::Propagation,
        prelude::{GtkWindowExt, WidgetExt},
    };
    use tauri::Manager;

    let app = window.app_handle().clone();
    window.gtk_window()?.connect_key_press_event(move |frame, event| {
        let key = event.keyval();
        // F10 opens the menu bar.
        let is_function_key = (keys::F1..=keys::F12).contains(&key) && key != keys::F10;
        let is_shortcut = is_function_key || event.state().contains(ModifierType::CONTROL_MASK);
        if !is_shortcut || !app.state::<crate::page::Page>().is_listening() {
            return Propagation::Proceed;
        }
        if !frame.propagate_key_event(event) {
            frame.activate_key(event);
        }
        Propagation::Stop
    });
    Ok(())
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
