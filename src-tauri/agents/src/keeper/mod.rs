//! The keeper: a small process between Drover and one program, which owns all that the program starts.
//!
//! Agent CLIs give each command a session of its own, so killing a process group is not enough. The keeper
//! adopts every orphan instead, and exits only when nothing is left. It ends the whole tree when the program
//! exits, when it is told to, and when its input closes, which is how it learns that Drover has died.

pub mod held;
mod order;

use std::{
    ffi::OsString,
    io::{self, BufRead, Write},
    process::{ChildStdin, Command, ExitCode, Stdio},
    sync::mpsc::{Receiver, Sender, channel},
    thread,
    time::{Duration, Instant},
};

use drover_os::{
    System,
    process::{self, Watched},
};
use drover_protocol::RunId;
use sysinfo::Signal;

pub use self::order::{Order, SandboxCommand};
use crate::processes::{self, KILL_TIME, MARKER, POLL_INTERVAL};

/// Between asking the processes to end and killing them, when a run is stopped.
const STOP_GRACE: Duration = Duration::from_secs(5);
/// The same for what a program leaves behind, and when nobody is left to hear from it.
const ORPHAN_GRACE: Duration = Duration::from_secs(1);
/// How long after the program its sandbox's last process may take to go.
const LAST_CHILD_TIME: Duration = Duration::from_millis(3);
/// The keeper's exit code when the program could not be started, as a shell's is.
const CANNOT_START: u8 = 127;

/// Stands in place of a program. The keeper then waits for `Order::Start`, so it can load while the sandbox is worked out.
pub const SANDBOXED: &str = "--sandboxed";
/// Goes before a program that joins a run which has a keeper already. This one then ends only its own descendants, and
/// not before it is told to. It prints a line with the program's exit code, which `exit_in` reads.
pub const BESIDE: &str = "--beside";
const EXIT_MARK: &str = "\0drover-exit ";

/// Returns the text before the exit code and that code, if this line of a `BESIDE` keeper's output has it.
pub fn exit_in(line: &str) -> Option<(&str, u8)> {
    let (before, code) = line.rsplit_once(EXIT_MARK)?;
    Some((before, code.parse().ok()?))
}

enum Event {
    /// The program itself has exited, with this code.
    Exited(u8),
    /// The keeper has no child left.
    Childless,
    End(Duration),
}

/// `args` is the program and its arguments. The exit code is the program's, or 128 plus its signal.
pub fn main(args: &[OsString]) -> ExitCode {
    let flag = [SANDBOXED, BESIDE].into_iter().find(|flag| args.first().is_some_and(|first| first == flag));
    let args = if flag.is_some() { &args[1..] } else { args };
    if let Err(error) = process::own_descendants() {
        let _ = writeln!(io::stderr(), "A process that detaches itself may outlive this run: {error}");
    }
    let spawn = || {
        let mut command = if flag == Some(SANDBOXED) { await_sandbox()? } else { command(args)? };
        let spawned = command.stdin(Stdio::piped()).spawn();
        spawned.map_err(|error| why_not_started(&command, &error))
    };
    let mut child =
        match process::with_low_priority(spawn).unwrap_or_else(|_| Err("The keeper failed.".into())) {
            Ok(child) => child,
            Err(why) => return give_up(&why),
        };
    let (events, inbox) = channel();
    let input = child.stdin.take();
    let watched = events.clone();
    process::watch(child, move |what| {
        let _ = watched.send(match what {
            Watched::Exited(code) => Event::Exited(code),
            Watched::MustEnd => Event::End(ORPHAN_GRACE),
            Watched::Childless => Event::Childless,
        });
    });
    thread::spawn(move || read_orders(input, &events));
    ExitCode::from(keep(&inbox, flag == Some(BESIDE)))
}

fn command(words: &[OsString]) -> Result<Command, String> {
    let (program, args) = words.split_first().ok_or("The keeper was given no program.")?;
    Ok(process::command(program, args))
}

fn why_not_started(command: &Command, error: &io::Error) -> String {
    format!("{} cannot be started: {error}", command.get_program().display())
}

/// Says why the program was not started, and returns the exit code for that.
fn give_up(why: &str) -> ExitCode {
    let _ = writeln!(io::stderr(), "{why}");
    ExitCode::from(CANNOT_START)
}

/// Restricts this thread as a sandbox's first process must be, and waits to be told that process's command.
fn await_sandbox() -> Result<Command, String> {
    let read = || -> io::Result<SandboxCommand> {
        drover_sandbox::bar_abstract_sockets()?;
        let mut line = String::new();
        io::stdin().read_line(&mut line)?;
        Ok(serde_json::from_str(&line)?)
    };
    let SandboxCommand { words, env } =
        read().map_err(|error| format!("The sandbox cannot be started: {error}"))?;
    let mut command = command(&words)?;
    command.env_clear().envs(env);
    Ok(command)
}

fn read_orders(input: Option<ChildStdin>, events: &Sender<Event>) {
    // A program that does not read must not keep the keeper from hearing its orders.
    let (relay, lines) = channel::<String>();
    thread::spawn(move || {
        input.map(|mut input| lines.iter().try_for_each(|line| input.write_all(line.as_bytes())))
    });
    let mut relay = Some(relay);
    for order in io::stdin().lock().lines().map_while(Result::ok) {
        match (order.split_at_checked(1), &relay) {
            (Some((">", line)), Some(relay)) => drop(relay.send(format!("{line}\n"))),
            (Some((".", _)), _) => relay = None,
            (Some(("!", _)), _) => {
                // With no signal to send, closing its input is the only way to ask the program.
                relay = relay.filter(|_| System::CURRENT.has_signals());
                let _ = events.send(Event::End(STOP_GRACE));
            }
            _ => {}
        }
    }
    let _ = events.send(Event::End(ORPHAN_GRACE));
}

fn keep(inbox: &Receiver<Event>, is_beside: bool) -> u8 {
    let run = std::env::var(MARKER).ok().map(RunId).filter(|_| !is_beside);
    let keeper = Some(std::process::id());
    let (mut code, mut childless, mut kill_at) = (1, false, None::<Instant>);
    loop {
        let event =
            if kill_at.is_some() { inbox.recv_timeout(POLL_INTERVAL).ok() } else { inbox.recv().ok() };
        let grace = match event {
            Some(Event::Exited(exit)) if is_beside => {
                code = exit;
                let _ = writeln!(io::stdout(), "{EXIT_MARK}{exit}");
                None
            }
            Some(Event::Exited(exit)) => {
                code = exit;
                // Mostly nothing is left, and knowing that at once spares one search through all processes.
                while let Ok(event) = inbox.recv_timeout(LAST_CHILD_TIME) {
                    if matches!(event, Event::Childless) {
                        childless = true;
                        break;
                    }
                }
                Some(ORPHAN_GRACE)
            }
            Some(Event::End(grace)) => Some(grace),
            Some(Event::Childless) | None => {
                childless |= event.is_some();
                None
            }
        };
        let (now, first) = (Instant::now(), kill_at.is_none());
        kill_at = kill_at.into_iter().chain(grace.map(|grace| now + grace)).min();
        let Some(kill_at) = kill_at else { continue };
        let signal = signal_to_send(System::CURRENT, first, now >= kill_at);
        if childless && !run.as_ref().is_some_and(processes::may_be_carried) {
            return code;
        }
        if childless || signal.is_some() {
            let left = processes::signal_all(run.as_slice(), keeper, signal);
            if childless && left == 0 {
                return code;
            }
        }
        if now > kill_at + KILL_TIME {
            let _ = writeln!(io::stderr(), "Drover could not end every process that this run started.");
            return code;
        }
    }
}

/// Processes are asked to end once, where the system can do that, and are killed when their time is up.
fn signal_to_send(system: System, is_first: bool, is_overdue: bool) -> Option<Signal> {
    if is_first { system.has_signals().then_some(Signal::Term) } else { is_overdue.then_some(Signal::Kill) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_system_kills_before_the_time_is_up() {
        let steps = [(true, false), (false, false), (false, true)];
        let sent = |system| steps.map(|(is_first, is_overdue)| signal_to_send(system, is_first, is_overdue));
        assert_eq!(sent(System::Linux), [Some(Signal::Term), None, Some(Signal::Kill)]);
        assert_eq!(sent(System::Windows), [None, None, Some(Signal::Kill)]);
    }
}
