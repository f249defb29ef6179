//! The machine is kept awake while a run works.

use std::{
    io::{ErrorKind, Read},
    os::{fd::OwnedFd, unix::net::UnixStream},
    sync::mpsc::{Sender, channel},
};

use drover_tests::{wait_for, wait_until};

use super::stage::{add_in, completes, running, scripted};

const BUS_CONFIG: &str = r#"<busconfig>
  <listen>unix:runtime=yes</listen>
  <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>"#;

/// Stands in for logind, whose holds last until the descriptor that it hands out is closed.
struct Logind(Sender<(String, UnixStream)>);

#[zbus::interface(name = "org.freedesktop.login1.Manager")]
impl Logind {
    fn inhibit(&self, what: &str, who: &str, _why: &str, mode: &str) -> zbus::zvariant::OwnedFd {
        let (ours, theirs) = UnixStream::pair().unwrap();
        ours.set_nonblocking(true).unwrap();
        self.0.send((format!("{who}: {mode} {what}"), ours)).unwrap();
        OwnedFd::from(theirs).into()
    }
}

fn is_held(mut hold: &UnixStream) -> bool {
    hold.read(&mut [0]).is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
}

#[test]
fn the_machine_is_held_awake_until_the_work_ends() {
    let sandbox = scripted();
    let address = format!("unix:path={}/run/system-bus", sandbox.root().display());
    let bus = sandbox.tool("dbus-daemon").args(["--nofork", "--print-address", "--address", &address]);
    let bus = bus.arg("--config-file").arg(sandbox.write("run/system-bus.conf", BUS_CONFIG)).spawn();
    let (asked, holds) = channel();
    let logind =
        zbus::blocking::connection::Builder::address(bus.first_line().as_str()).and_then(|builder| {
            builder.name("org.freedesktop.login1")?.serve_at("/org/freedesktop/login1", Logind(asked))
        });
    let _logind = logind.unwrap().build().unwrap();

    let task = add_in(&sandbox, &sandbox.folder("project"), &["wait go"]);

    let (request, hold) = wait_for("a hold", || holds.try_recv().ok());
    running(&sandbox, task);
    assert_eq!((request.as_str(), is_held(&hold)), ("Drover: block idle", true));
    sandbox.write("project/go", "");
    completes(&sandbox, task);
    wait_until("the hold to be let go", || !is_held(&hold));
    assert!(sandbox.engine_pid().is_some() && holds.try_recv().is_err());
}
