//! A console's lines cannot be polled for, so one thread reads them all.

use std::{
    io,
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::Duration,
};

use super::Typed;

thread_local! {
    static LINES: Receiver<String> = {
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        lines
    };
}

pub fn is_foreground() -> bool {
    true
}

pub fn read_line(patience: Duration) -> Option<Typed> {
    match LINES.with(|lines| lines.recv_timeout(patience)) {
        Ok(line) => Some(Typed::Line(line)),
        Err(RecvTimeoutError::Timeout) => None,
        Err(RecvTimeoutError::Disconnected) => Some(Typed::Closed),
    }
}

pub fn discard() {
    LINES.with(|lines| lines.try_iter().for_each(drop));
}

pub fn discard_until_quiet(quiet: Duration, give_up: fn() -> bool) {
    while !give_up() && matches!(read_line(quiet), Some(Typed::Line(_))) {}
}
