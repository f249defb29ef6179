use std::{io::stdin, time::Duration};

use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    io::Errno,
    termios::{self, LocalModes, OptionalActions, QueueSelector, SpecialCodeIndex},
};

use super::Typed;

/// A background job that touches its terminal is suspended.
pub fn is_foreground() -> bool {
    termios::tcgetpgrp(stdin()).map_or(true, |group| group == rustix::process::getpgrp())
}

/// `None` if nothing comes in time, and empty at the end of the input.
fn read(patience: Duration) -> Option<Vec<u8>> {
    let (stdin, patience) = (stdin(), Timespec::try_from(patience).ok()?);
    poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&patience)).ok().filter(|ready| *ready > 0)?;
    // As long as a terminal's line can be.
    let mut bytes = [0; 4096];
    match rustix::io::read(&stdin, &mut bytes[..]) {
        Err(Errno::INTR | Errno::AGAIN) => None,
        length => Some(bytes[..length.unwrap_or(0)].to_vec()),
    }
}

pub fn read_line(patience: Duration) -> Option<Typed> {
    let bytes = read(patience)?;
    let entered = bytes.ends_with(b"\n");
    Some(if entered { Typed::Line(String::from_utf8_lossy(&bytes).into_owned()) } else { Typed::Closed })
}

pub fn discard() {
    let _ = termios::tcflush(stdin(), QueueSelector::IFlush);
}

pub fn discard_until_quiet(quiet: Duration, give_up: fn() -> bool) {
    let Ok(by_line) = termios::tcgetattr(stdin()) else { return };
    // Otherwise keys cannot be seen before their Enter.
    let mut by_key = by_line.clone();
    by_key.local_modes -= LocalModes::ICANON | LocalModes::ECHO;
    by_key.special_codes[SpecialCodeIndex::VMIN] = 1;
    let _ = termios::tcsetattr(stdin(), OptionalActions::Now, &by_key);
    while !give_up() && read(quiet).is_some_and(|keys| !keys.is_empty()) {}
    let _ = termios::tcsetattr(stdin(), OptionalActions::Now, &by_line);
    discard();
}
