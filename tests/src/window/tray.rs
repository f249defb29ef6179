//! Stands in for the desktop's panel, and reads the app's tray item over the session bus as a panel does.

use std::{
    collections::HashMap,
    fs,
    sync::{Arc, Mutex},
};

use zbus::{
    blocking::{Connection, Proxy, connection::Builder, proxy},
    message::Header,
    proxy::CacheProperties,
    zvariant::{OwnedObjectPath, OwnedValue, Value},
};

use super::{Desktop, PAGE_DEADLINE};
use crate::wait::poll;

type Layout = (i32, HashMap<String, OwnedValue>, Vec<OwnedValue>);
type Registered = Arc<Mutex<Option<(String, String)>>>;
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

struct Watcher(Registered);

#[zbus::interface(name = "org.kde.StatusNotifierWatcher")]
impl Watcher {
    fn register_status_notifier_item(&self, path: String, #[zbus(header)] header: Header<'_>) {
        *self.0.lock().unwrap() = header.sender().map(|sender| (sender.to_string(), path));
    }

    #[zbus(property)]
    fn is_status_notifier_host_registered(&self) -> bool {
        true
    }
}

pub struct Tray {
    bus: Connection,
    item: Registered,
}

impl Tray {
    pub fn start(desktop: &Desktop) -> Self {
        let item = Registered::default();
        let bus = Builder::address(desktop.bus_address()).and_then(|bus| {
            bus.name("org.kde.StatusNotifierWatcher")?
                .serve_at("/StatusNotifierWatcher", Watcher(item.clone()))
        });
        Self { bus: bus.unwrap().build().unwrap(), item }
    }

    /// Waits until the menu has these lines and no others. A submenu's lines read `Parent > Child`.
    #[track_caller]
    pub fn wait_for_menu(&self, lines: &[&str]) {
        retry(|| {
            let shown: Vec<_> = self.lines()?.into_iter().map(|(line, _)| line).collect();
            if shown == lines { Ok(()) } else { Err(format!("the menu is {shown:#?}").into()) }
        });
    }

    #[track_caller]
    pub fn click(&self, line: &str) {
        retry(|| {
            let lines = self.lines()?;
            let found = lines.iter().find(|(shown, _)| shown == line);
            let (_, id) = found.ok_or_else(|| format!("no {line:?} in {lines:#?}"))?;
            Ok(self.menu()?.call::<_, _, ()>("Event", &(id, "clicked", Value::from(0), 0u32))?)
        });
    }

    /// The picture, as a PNG.
    #[track_caller]
    pub fn icon(&self) -> Vec<u8> {
        retry(|| {
            let property = |name| -> Result<String> { Ok(self.item()?.get_property(name)?) };
            Ok(fs::read(format!("{}/{}.png", property("IconThemePath")?, property("IconName")?))?)
        })
    }

    fn proxy(&self, path: Option<&str>, interface: &'static str) -> Result<Proxy<'_>> {
        let (app, item) = self.item.lock().unwrap().clone().ok_or("no tray item has registered")?;
        let proxy =
            proxy::Builder::new(&self.bus).destination(app)?.path(path.map_or(item, str::to_owned))?;
        Ok(proxy.interface(interface)?.cache_properties(CacheProperties::No).build()?)
    }

    fn item(&self) -> Result<Proxy<'_>> {
        self.proxy(None, "org.kde.StatusNotifierItem")
    }

    fn menu(&self) -> Result<Proxy<'_>> {
        let path: OwnedObjectPath = self.item()?.get_property("Menu")?;
        self.proxy(Some(path.as_str()), "com.canonical.dbusmenu")
    }

    fn lines(&self) -> Result<Vec<(String, i32)>> {
        let (_, (_, _, top)): (u32, Layout) =
            self.menu()?.call("GetLayout", &(0, -1, ["label"].as_slice()))?;
        flatten("", top)
    }
}

fn flatten(parents: &str, items: Vec<OwnedValue>) -> Result<Vec<(String, i32)>> {
    let mut lines = Vec::new();
    for item in items {
        let (id, mut properties, children) = Layout::try_from(item)?;
        let Some(label) = properties.remove("label") else { continue };
        let line = parents.to_owned() + &String::try_from(label)?.replace("__", "_");
        match children.is_empty() {
            true => lines.push((line, id)),
            false => lines.extend(flatten(&format!("{line} > "), children)?),
        }
    }
    Ok(lines)
}

#[track_caller]
fn retry<T>(attempt: impl FnMut() -> Result<T>) -> T {
    match poll(PAGE_DEADLINE, attempt) {
        Ok(value) => value,
        Err(error) => panic!("gave up waiting for the tray: {error}"),
    }
}
