//! Finds the processes that a run's commands have left running.
//!
//! A CLI gives each command a session of its own, while it and its MCP and language servers stay in the keeper's.
//! So each other session is one job.

use std::{
    collections::{BTreeMap, HashSet},
    fs,
};

use drover_protocol::RunId;
use sysinfo::{Pid, Process, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use super::Job;
use crate::{adapter::shell, processes};

/// The state of a listening socket in the kernel's table.
const LISTENING: &str = "0A";

pub fn find(run: &RunId) -> Vec<Job> {
    let mut system = System::new();
    let details = processes::details().with_cmd(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, details);
    let of_run = processes::members(&system, std::slice::from_ref(run), None);
    let engine = Pid::from_u32(std::process::id());
    let Some(keeper) = of_run.iter().find(|process| process.parent() == Some(engine)) else {
        return Vec::new();
    };
    let mut sessions: BTreeMap<Pid, Vec<&Process>> = BTreeMap::new();
    for &process in &of_run {
        if let Some(session) = process.session_id().filter(|session| Some(*session) != keeper.session_id())
            // The keeper of a command that has left the sandbox.
            && process.parent() != Some(engine)
            && process.status() != ProcessStatus::Zombie
            && !is_kept_shell(process, session)
        {
            sessions.entry(session).or_default().push(process);
        }
    }
    sessions.into_iter().filter_map(|(session, members)| job(session, &members)).collect()
}

fn is_shell(process: &Process) -> bool {
    shell::is_shell(&process.name().to_string_lossy())
}

/// A shell with no script of its own, which a CLI keeps open for the next command.
fn is_kept_shell(process: &Process, session: Pid) -> bool {
    let has_script = process.cmd().iter().skip(1).any(|word| !word.to_string_lossy().starts_with('-'));
    process.pid() == session && is_shell(process) && !has_script
}

fn job(session: Pid, members: &[&Process]) -> Option<Job> {
    let main =
        members.iter().min_by_key(|process| (is_shell(process), process.start_time(), process.pid()))?;
    let words: Vec<_> = main.cmd().iter().map(|word| word.to_string_lossy()).collect();
    let is_server = members.iter().any(|process| listens(process.pid()));
    Some(Job { is_server, ..Job::new(&format!("session {session}"), &words.join(" ")) })
}

/// Whether it listens on a TCP port. Only Linux tells.
fn listens(pid: Pid) -> bool {
    let files = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
    let open: HashSet<_> = files.filter_map(|file| fs::read_link(file.path()).ok()).collect();
    ["tcp", "tcp6"].iter().any(|name| {
        let table = fs::read_to_string(format!("/proc/{pid}/net/{name}")).unwrap_or_default();
        table.lines().any(|row| match row.split_whitespace().collect::<Vec<_>>()[..] {
            [_, _, _, LISTENING, _, _, _, _, _, inode, ..] => {
                open.contains(std::path::Path::new(&format!("socket:[{inode}]")))
            }
            _ => false,
        })
    })
}
