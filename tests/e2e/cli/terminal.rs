use drover_tests::{Cmd, Sandbox};

/// A shell in tmux, 80 columns wide.
pub struct Terminal<'a>(&'a Sandbox);

impl<'a> Terminal<'a> {
    pub fn open(sandbox: &'a Sandbox) -> Self {
        let terminal = Self(sandbox);
        terminal.tmux(&["new-session", "-d", "-x", "80", "-y", "60", "bash", "--norc"]).ok();
        terminal
    }

    pub fn tmux(&self, args: &[&str]) -> Cmd {
        self.0.tool("tmux").args(["-f", "/dev/null", "-S"]).arg(self.0.root().join("tmux")).args(args)
    }

    pub fn press(&self, keys: &[&str]) {
        self.tmux(&["send-keys"]).args(keys).ok();
    }

    pub fn enter(&self, line: &str) {
        self.press(&["-l", line]);
        self.press(&["Enter"]);
    }

    /// Gives the screen, with its colours as escapes.
    #[track_caller]
    pub fn wait_for(&self, text: &str, times: usize) -> String {
        let screen = || self.tmux(&["capture-pane", "-p", "-e", "-J"]).ok();
        drover_tests::wait_for(text, || Some(screen()).filter(|screen| screen.matches(text).count() >= times))
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!(
                "--- the terminal\n{}",
                self.tmux(&["capture-pane", "-p", "-J"]).output().stdout.trim_end()
            );
        }
    }
}
