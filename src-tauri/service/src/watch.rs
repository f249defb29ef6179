//! Hears of changes, from whichever engine is alive.

use std::{collections::BTreeSet, thread, time::Duration};

use crossbeam_channel::{Receiver, Sender, bounded};
use drover_protocol::{
    Change,
    wire::{Hello, VERSION},
};

use crate::{Home, client::Connection};

const RECONNECT: Duration = Duration::from_millis(200);

pub struct Watch(Receiver<Vec<Change>>);

impl Watch {
    pub(crate) fn start(home: Home) -> Self {
        let connect =
            move || Connection::open(&home, Hello { version: VERSION, subscribe: true }).ok().flatten();
        let (first, (sender, batches)) = (connect(), bounded(16));
        thread::spawn(move || relay(first, connect, &sender));
        Self(batches)
    }

    /// Empty if nothing changed in time. `Everything` when an engine has come or gone.
    pub fn next(&self, timeout: Duration) -> Vec<Change> {
        let batches = self.0.recv_timeout(timeout).into_iter().chain(self.0.try_iter().take(16));
        batches.flatten().collect::<BTreeSet<_>>().into_iter().collect()
    }
}

fn relay(
    mut connection: Option<Connection>,
    connect: impl Fn() -> Option<Connection>,
    sender: &Sender<Vec<Change>>,
) -> Option<()> {
    loop {
        match connection.as_mut().map(Connection::read) {
            Some(Ok(changes)) => {
                sender.send(changes).ok()?;
                continue;
            }
            Some(Err(_)) => connection = None,
            None => {
                while connection.is_none() {
                    thread::sleep(RECONNECT);
                    connection = connect();
                }
            }
        }
        sender.send(vec![Change::Everything]).ok()?;
    }
}
