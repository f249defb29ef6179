//! A real notification server, dunst, on the virtual desktop.

use zbus::blocking::{Connection, connection::Builder, fdo::DBusProxy};

use super::Desktop;
use crate::{Running, wait_for, wait_until};

const CONFIG: &str = "[global]
markup = full
origin = top-right
offset = 0x0
width = 380
mouse_left_click = do_action
[urgency_normal]
timeout = 0
";

pub struct Notifications {
    dunst: Running,
    bus: Connection,
}

impl Notifications {
    pub fn start(desktop: &Desktop) -> Self {
        let config = desktop.sandbox.write("run/dunstrc", CONFIG);
        let dunst = desktop.on(desktop.sandbox.tool("dunst")).args(["-print", "-config"]).arg(config).spawn();
        let bus = Builder::address(desktop.bus_address()).unwrap().build().unwrap();
        let names = DBusProxy::new(&bus).unwrap();
        wait_until("dunst to listen", || {
            names.name_has_owner("org.freedesktop.Notifications".try_into().unwrap()).unwrap()
        });
        Self { dunst, bus }
    }

    /// The title and body of each one so far, as they were sent.
    pub fn all(&self) -> Vec<(String, String)> {
        let parse = |record: &str| {
            let (title, rest) = record.split_once("'\n\tbody: '")?;
            Some((title.to_owned(), rest.split_once("'\n\t")?.0.to_owned()))
        };
        self.dunst.stdout().split("\tsummary: '").filter_map(parse).collect()
    }

    /// Gives its body.
    #[track_caller]
    pub fn wait_for(&self, title: &str) -> String {
        let find = || self.all().into_iter().find(|(shown, _)| shown == title);
        wait_for(&format!("the notification {title:?}"), find).1
    }

    pub fn on_screen(&self) -> u32 {
        let (name, path) = ("org.freedesktop.Notifications", "/org/freedesktop/Notifications");
        let dunst =
            zbus::blocking::Proxy::new(&self.bus, name, path, "org.freedesktop.DBus.Properties").unwrap();
        let count: zbus::zvariant::OwnedValue =
            dunst.call("Get", &("org.dunstproject.cmd0", "displayedLength")).unwrap();
        count.try_into().unwrap()
    }

    /// Clicks the top one with the pointer.
    #[track_caller]
    pub fn click(&self, desktop: &Desktop) {
        let dunst = desktop.wait_for_window("Dunst");
        desktop.xdotool(&["mousemove", "--window", &dunst, "150", "20", "click", "1"]);
    }
}
