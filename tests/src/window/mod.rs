//! Drives the real window. Every action waits for its element, and tries again if the page changes under it.

mod desktop;
mod locator;
mod notifications;
mod picture;
mod tray;
mod webdriver;

use std::{net::SocketAddr, path::Path, thread, time::Duration};

use serde_json::{Value, json};
use webdriver::Session;
pub use {
    desktop::Desktop,
    locator::{By, css, keys, named, text},
    notifications::Notifications,
    tray::Tray,
};

use crate::{Cmd, Running, Sandbox, binary, command::tail, wait::poll};

/// What the WebDriver standard calls an element's id.
const ELEMENT_KEY: &str = "element-6066-11e4-a52e-4f735466cecf";
const PAGE_DEADLINE: Duration = Duration::from_secs(60);
/// Tries a click on an element of its own. That is in any open dialog, which a click outside would close.
const CLICKS_GET_THROUGH: &str = "
    const around = document.querySelector('[role=dialog]') ?? document.body;
    const probe = around.appendChild(document.createElement('span'));
    let isHeard = false;
    probe.onclick = () => { isHeard = true; };
    probe.dispatchEvent(new MouseEvent('click'));
    probe.remove();
    return isHeard";

/// The app as a person starts it. It need not have a window until a test attaches to it.
pub struct App {
    pub process: Running,
    inspector: SocketAddr,
}

impl App {
    pub fn start(desktop: &Desktop, args: &[&str]) -> Self {
        let inspector = webdriver::free_address();
        let app = desktop.on(desktop.sandbox.command(binary("drover-desktop"))).args(args);
        let app =
            app.env("TAURI_WEBVIEW_AUTOMATION", "true").env("WEBKIT_INSPECTOR_SERVER", inspector.to_string());
        Self { process: app.spawn(), inspector }
    }
}

/// The app, on a desktop of its own. If the test fails, dropping it saves a screenshot in the target folder.
pub struct Window<'a> {
    session: Session,
    pub desktop: Desktop<'a>,
}

impl<'a> Window<'a> {
    pub fn open(sandbox: &'a Sandbox) -> Self {
        Self::launch(Desktop::start(sandbox), &binary("drover-desktop"))
    }

    pub fn launch(desktop: Desktop<'a>, app: &Path) -> Self {
        let driver = desktop.on(desktop.sandbox.tool("WebKitWebDriver"));
        Self::drive(desktop, driver, app)
    }

    /// WebDriver can only drive the first window that the app opens.
    pub fn attach(desktop: Desktop<'a>, app: &App) -> Self {
        let driver = desktop.sandbox.tool("WebKitWebDriver").arg(format!("--target={}", app.inspector));
        Self::drive(desktop, driver, &binary("drover-desktop"))
    }

    fn drive(desktop: Desktop<'a>, driver: Cmd, app: &Path) -> Self {
        let window = Self { session: Session::launch(driver, app), desktop };
        window
            .wait_for_script("return location.href !== 'about:blank' && document.readyState === 'complete'");
        window
    }

    #[track_caller]
    pub fn wait_for(&self, by: By) {
        self.with_element(&by, |_| Ok(()));
    }

    #[track_caller]
    pub fn wait_until_gone(&self, by: By) {
        self.retry(&format!("{by:?} to go"), || match self.find(&by)?.len() {
            0 => Ok(()),
            count => Err(format!("{count} still showing")),
        });
    }

    /// How many match right now.
    #[track_caller]
    pub fn count(&self, by: By) -> usize {
        self.retry("the page to answer", || self.find(&by)).len()
    }

    /// Waits until the element is there and enabled.
    #[track_caller]
    pub fn click(&self, by: By) {
        self.with_element(&by, |element| {
            let held = self.session.get(&format!("{element}/attribute/aria-disabled"))? == "true";
            if held || self.session.get(&format!("{element}/enabled"))? == false {
                return Err("it is disabled".to_owned());
            }
            self.session.post(&format!("{element}/click"), json!({})).inspect_err(|_| {
                // WebDriver does not scroll to an element that is only half hidden.
                let target = json!({ELEMENT_KEY: element.trim_start_matches("/element/")});
                let _ = self.execute("arguments[0].scrollIntoView({ block: 'center' })", json!([target]));
            })
        });
    }

    /// Opens the element's context menu. A busy machine can turn the click into a long press, which closes
    /// the menu again, so it is repeated until the menu stays.
    #[track_caller]
    pub fn right_click(&self, by: By) {
        self.with_element(&by, |element| {
            let is_open = || self.find(&css("[role=menu]")).map(|found| !found.is_empty());
            if is_open()? {
                return Ok(());
            }
            let origin = json!({ELEMENT_KEY: element.trim_start_matches("/element/")});
            let actions = json!([
                {"type": "pointerMove", "origin": origin, "x": 0, "y": 0},
                {"type": "pointerDown", "button": 2},
                {"type": "pointerUp", "button": 2},
            ]);
            self.session.post(
                "/actions",
                json!({"actions": [{"type": "pointer", "id": "mouse", "actions": actions}]}),
            )?;
            if is_open()? { Ok(()) } else { Err("no menu opened".to_owned()) }
        });
    }

    /// Carries a card with the mouse to the column that has this selector.
    #[track_caller]
    pub fn drag(&self, what: By, onto: &str) {
        let middle = |by: &By| {
            let rect = self.with_element(by, |element| self.session.get(&format!("{element}/rect")));
            let side =
                |start: &str, size: &str| rect[start].as_f64().unwrap() + rect[size].as_f64().unwrap() / 2.0;
            (side("x", "width") as i64, side("y", "height") as i64)
        };
        let mouse = |actions: Value| {
            let pointer = json!({"type": "pointer", "id": "mouse", "actions": actions});
            self.session.post("/actions", json!({"actions": [pointer]})).unwrap();
        };
        let to = |(x, y)| json!({"type": "pointerMove", "x": x, "y": y});
        let ((x, y), end) = (middle(&what), middle(&css(onto)));
        mouse(json!([to((x, y)), {"type": "pointerDown", "button": 0}, to((x + 10, y + 10))]));
        self.wait_for(css("[data-flying]"));
        mouse(json!([to(end)]));
        self.wait_for(css(&format!("{onto}[data-over=true]")));
        // For a moment after the drop, dnd-kit swallows clicks and clears the caret, so keys would be lost too.
        mouse(json!([{"type": "pointerUp", "button": 0}]));
        self.wait_for_script(CLICKS_GET_THROUGH);
    }

    /// Types wherever the focus is.
    pub fn type_text(&self, text: &str) {
        text.chars().for_each(|key| self.press(&[&key.to_string()]));
    }

    /// Waits until it has the focus.
    #[track_caller]
    pub fn wait_for_focus(&self, by: By) {
        self.retry(&format!("{by:?} to have the focus"), || {
            self.has_focus(&by)?.then_some(()).ok_or_else(String::new)
        });
    }

    /// Presses Tab until it has the focus.
    #[track_caller]
    pub fn tab_to(&self, by: By) {
        self.wait_for(by.clone());
        let reached = (0..80).any(|_| {
            self.has_focus(&by) == Ok(true) || {
                self.press(&[keys::TAB]);
                false
            }
        });
        assert!(reached, "Tab does not reach {by:?}");
    }

    fn has_focus(&self, by: &By) -> Result<bool, String> {
        let script =
            concat!(include_str!("find.js"), "return find(...arguments).includes(document.activeElement);");
        Ok(self.execute(script, json!([by]))? == true)
    }

    /// Types after what the field already holds.
    #[track_caller]
    pub fn type_into(&self, by: By, text: &str) {
        self.with_element(&by, |element| {
            self.session.post(&format!("{element}/value"), json!({"text": text}))
        });
    }

    /// Types in place of what the field holds.
    #[track_caller]
    pub fn fill(&self, by: By, text: &str) {
        self.with_element(&by, |element| self.session.post(&format!("{element}/click"), json!({})));
        self.press(&[keys::CONTROL, "a"]);
        self.press(&[keys::BACKSPACE]);
        if !text.is_empty() {
            self.type_into(by, text);
        }
    }

    /// Presses keys together, wherever the focus is: `press(&[keys::CONTROL, "k"])`.
    #[track_caller]
    pub fn press(&self, keys: &[&str]) {
        let down = keys.iter().map(|key| json!({"type": "keyDown", "value": key}));
        let up = keys.iter().rev().map(|key| json!({"type": "keyUp", "value": key}));
        let keyboard = json!({"type": "key", "id": "keyboard", "actions": down.chain(up).collect::<Value>()});
        self.session.post("/actions", json!({"actions": [keyboard]})).unwrap();
    }

    #[track_caller]
    pub fn text_of(&self, by: By) -> String {
        self.property(by, "innerText").as_str().unwrap_or_default().to_owned()
    }

    /// A DOM property, such as `value` or `checked`.
    #[track_caller]
    pub fn property(&self, by: By, name: &str) -> Value {
        self.with_element(&by, |element| self.session.get(&format!("{element}/property/{name}")))
    }

    /// Runs the body of a function in the page, and gives what it returns or what its promise resolves to.
    #[track_caller]
    pub fn script(&self, body: &str) -> Value {
        self.execute(body, json!([])).unwrap()
    }

    /// Waits until the script returns something other than null or false.
    #[track_caller]
    pub fn wait_for_script(&self, body: &str) -> Value {
        self.retry(body, || match self.execute(body, json!([]))? {
            value @ (Value::Null | Value::Bool(false)) => Err(format!("it returned {value}")),
            value => Ok(value),
        })
    }

    #[track_caller]
    pub fn resize(&self, width: u32, height: u32) {
        self.session.post("/window/rect", json!({"width": width, "height": height})).unwrap();
        self.wait_for_script(&format!("return innerWidth === {width}"));
    }

    /// Saves the window as a PNG.
    #[track_caller]
    pub fn screenshot(&self, path: impl AsRef<Path>) {
        let rect = self.session.get("/window/rect").unwrap();
        let side = |name: &str| rect[name].as_u64().unwrap() as u32;
        self.desktop.screenshot(path.as_ref(), (side("width"), side("height"))).unwrap();
    }

    fn execute(&self, body: &str, args: Value) -> Result<Value, String> {
        self.session.post("/execute/sync", json!({"script": body, "args": args}))
    }

    /// The WebDriver paths of the matching elements.
    fn find(&self, by: &By) -> Result<Vec<String>, String> {
        let script = concat!(include_str!("find.js"), "return find(...arguments);");
        let found = self.execute(script, json!([by]))?;
        let ids = found.as_array().into_iter().flatten().filter_map(|item| item.as_object()?.values().next());
        Ok(ids.filter_map(Value::as_str).map(|id| format!("/element/{id}")).collect())
    }

    #[track_caller]
    fn with_element<T>(&self, by: &By, action: impl Fn(&str) -> Result<T, String>) -> T {
        self.retry(&format!("{by:?}"), || action(self.find(by)?.first().ok_or("nothing matches")?))
    }

    #[track_caller]
    fn retry<T>(&self, what: &str, attempt: impl FnMut() -> Result<T, String>) -> T {
        match poll(PAGE_DEADLINE, attempt) {
            Ok(value) => value,
            Err(error) => panic!("gave up waiting for {what}: {error}"),
        }
    }
}

impl Drop for Window<'_> {
    fn drop(&mut self) {
        if !thread::panicking() {
            return;
        }
        let page = self.execute("return document.body.innerText", json!([])).unwrap_or_else(Value::from);
        eprintln!("--- the page\n{}", tail(page.as_str().unwrap_or_default()));
        eprintln!("--- the app's stderr\n{}", tail(&self.session.driver.stderr()));
        self.desktop.keep_failure();
    }
}
