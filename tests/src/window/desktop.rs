use std::{
    fs,
    path::{Path, PathBuf},
};

use super::picture;
use crate::{Cmd, Running, Sandbox, target_dir, wait_for};

const SCREEN: (u32, u32) = (1600, 900);

/// No service is started on demand, so nothing of the machine's own desktop joins in.
const BUS_CONFIG: &str = r#"<busconfig>
  <type>session</type>
  <listen>unix:runtime=yes</listen>
  <policy context="default">
    <allow send_destination="*" eavesdrop="true"/>
    <allow eavesdrop="true"/>
    <allow own="*"/>
  </policy>
</busconfig>
"#;

/// A virtual screen and a session bus. The sandbox's own commands see neither.
pub struct Desktop<'a> {
    pub(super) sandbox: &'a Sandbox,
    env: Vec<(&'static str, String)>,
    _servers: [Running; 2],
}

impl<'a> Desktop<'a> {
    pub fn start(sandbox: &'a Sandbox) -> Self {
        // Abstract sockets belong to the network namespace. A socket file would be shared with the
        // machine, where another server may have the same display number.
        let only_abstract = ["-nolisten", "tcp", "-nolisten", "unix"];
        let screen = [
            "-displayfd",
            "1",
            "-noreset",
            "-nocursor",
            "-screen",
            "0",
            &format!("{}x{}x24", SCREEN.0, SCREEN.1),
        ];
        let xvfb = sandbox.tool("Xvfb").args(screen).arg("-fbdir").arg(sandbox.folder("screen"));
        let xvfb = xvfb.args(only_abstract).spawn();
        let socket = format!("--address=unix:dir={}", sandbox.root().join("run").display());
        let bus = sandbox.tool("dbus-daemon").args(["--nofork", "--print-address", &socket, "--config-file"]);
        let bus = bus.arg(sandbox.write("run/bus.conf", BUS_CONFIG)).spawn();
        let env = vec![
            ("DISPLAY", format!(":{}", xvfb.first_line())),
            ("DBUS_SESSION_BUS_ADDRESS", bus.first_line()),
            ("NO_AT_BRIDGE", "1".to_owned()),
            // With no GPU, compositing is emulated at great cost.
            ("WEBKIT_DISABLE_COMPOSITING_MODE", "1".to_owned()),
        ];
        Self { sandbox, env, _servers: [xvfb, bus] }
    }

    /// Makes a command of the sandbox run on this desktop: `desktop.on(sandbox.tool("dunst"))`.
    pub fn on(&self, command: Cmd) -> Cmd {
        command.envs(self.env.iter().cloned())
    }

    pub fn bus_address(&self) -> &str {
        self.env
            .iter()
            .find(|(name, _)| *name == "DBUS_SESSION_BUS_ADDRESS")
            .map(|(_, address)| address)
            .unwrap()
    }

    #[track_caller]
    pub fn xdotool(&self, args: &[&str]) {
        self.on(self.sandbox.tool("xdotool")).args(args).ok();
    }

    /// The id of the visible window whose whole title matches this regular expression.
    pub fn window(&self, title: &str) -> Option<String> {
        let search = ["search", "--onlyvisible", "--name", &format!("^{title}$")];
        self.on(self.sandbox.tool("xdotool")).args(search).output().stdout.lines().next().map(str::to_owned)
    }

    #[track_caller]
    pub fn wait_for_window(&self, title: &str) -> String {
        wait_for(&format!("a window titled {title:?}"), || self.window(title))
    }

    /// There is no window manager to do it.
    #[track_caller]
    pub fn focus(&self, title: &str) {
        self.xdotool(&["windowfocus", "--sync", &self.wait_for_window(title)]);
    }

    /// Real keystrokes, one after another, such as `alt+r s`. Unlike WebDriver's, they reach native menus.
    #[track_caller]
    pub fn press(&self, title: &str, keys: &str) {
        self.focus(title);
        self.xdotool(&["key"].into_iter().chain(keys.split(' ')).collect::<Vec<_>>());
    }

    /// The screen's memory, in the XWD format.
    pub fn screen_file(&self) -> PathBuf {
        self.sandbox.root().join("screen/Xvfb_screen0")
    }

    /// Saves the top left of the screen as a PNG. Unlike WebDriver's, it shows native menus and dialogs,
    /// and does not wait for a repaint that may never come.
    pub fn screenshot(&self, path: &Path, (width, height): (u32, u32)) -> std::io::Result<()> {
        let screen = fs::read(self.screen_file())?;
        path.parent().map(fs::create_dir_all).transpose()?;
        fs::write(path, picture::png(&screen, width, height))
    }

    pub(super) fn keep_failure(&self) {
        let name = std::thread::current().name().unwrap_or("window").replace("::", "-");
        let path = target_dir().join("failures").join(name + ".png");
        if self.screenshot(&path, SCREEN).is_ok() {
            eprintln!("--- a screenshot is in {}", path.display());
        }
    }
}
