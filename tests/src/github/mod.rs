//! A strict stand-in for GitHub, which the real `gh` and git talk to. It has the repository `acme/shop`, and the fork of
//! the user, who is `me`. A request that GitHub would not take, or that Drover must never make, fails the test.

mod graphql;
mod rest;
mod serve;
mod state;

use std::{
    os::unix::net::UnixListener,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard},
    thread,
};

use state::State;

use crate::Sandbox;

const TOKEN: &str = "gho_dummy";

pub struct GitHub(Arc<Mutex<State>>);

impl GitHub {
    /// Signs `gh` in, and publishes `repo`, whose `origin` becomes the fork and whose `upstream` becomes `acme/shop`.
    pub fn start(sandbox: &Sandbox, repo: &Path) -> Self {
        let (root, socket) = (sandbox.folder("github"), sandbox.root().join("github.sock"));
        sandbox.link_tool("gh");
        sandbox.write("home/.config/gh/config.yml", format!("http_unix_socket: {}\n", socket.display()));
        Self::sign_in(sandbox);
        // `gh` asks ssh which host is behind a name, and git has it run its other half.
        let ssh = format!(
            "[ $1 != -G ] || {{ echo hostname $2; exit; }}\ncd '{}'\nfor last; do :; done\nexec sh -c \"git ${{last#git-}}\"",
            root.display()
        );
        sandbox.fake("ssh", &ssh);
        for (remote, name) in [("upstream", "acme/shop"), ("origin", "me/shop")] {
            let bare = sandbox.folder(root.join(format!("{name}.git")));
            sandbox.git(&bare, ["init", "--quiet", "--bare", "--initial-branch=main"]);
            sandbox.git(&bare, ["config", "receive.denyNonFastForwards", "true"]);
            sandbox.git(repo, ["remote", "add", remote, &format!("git@github.com:{name}.git")]);
            sandbox.git(repo, ["push", "--quiet", remote, "main"]);
        }

        let state = Arc::new(Mutex::new(State::new(root)));
        let (listener, shared) = (UnixListener::bind(socket).unwrap(), Arc::downgrade(&state));
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let Some(state) = shared.upgrade() else { return };
                // A client that has been killed is no fault.
                let _ = serve::answer(&stream, &state);
            }
        });
        Self(state)
    }

    /// Returns the file that holds the sign-in.
    pub fn sign_in(sandbox: &Sandbox) -> PathBuf {
        sandbox.write(
            "home/.config/gh/hosts.yml",
            format!("github.com:\n  user: me\n  oauth_token: {TOKEN}\n  git_protocol: ssh\n"),
        )
    }

    /// Requests wait for as long as this is held.
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }
}

impl Drop for GitHub {
    fn drop(&mut self) {
        if !thread::panicking() {
            assert_eq!(self.state().faults, [""; 0], "these requests should not have been made");
        }
    }
}
