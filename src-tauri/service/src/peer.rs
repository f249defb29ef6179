//! Tells the user from an agent at the other end of the socket.
//!
//! Every process of a run descends from its keeper, which adopts orphans and carries the run's marker. So
//! neither a new session, nor a double fork, nor a cleared environment hides one. On macOS a keeper cannot adopt, and
//! the sandbox takes the place of that: a process that is in one is never the user.

use drover_agents::processes;
use drover_engine::Reader;
use drover_protocol::{Problem, ProblemCode, RunId};
use sysinfo::Pid;

use crate::{Home, Result};

/// Also ends a walk that reused process ids have bent into a ring.
const ANCESTORS_MAX: usize = 256;
/// An ancestor that exits in mid-walk gives its child another parent, and the walk starts again.
const WALKS_MAX: usize = 5;

struct Process {
    parent: Option<Pid>,
    marker: Option<RunId>,
}

/// The markers of the process and of its ancestors, outermost first. `None` if the line cannot be followed,
/// as when the process has exited.
pub fn markers(pid: u32) -> Option<Vec<RunId>> {
    let markers = (0..WALKS_MAX).find_map(|_| walk(Pid::from_u32(pid), look_up))?;
    unless_orphan(markers, drover_os::process::is_in_seatbelt(pid))
}

/// A process in a sandbox that has no marker may be a run's orphan, whose line is lost.
fn unless_orphan(markers: Vec<RunId>, is_in_seatbelt: bool) -> Option<Vec<RunId>> {
    (!is_in_seatbelt || !markers.is_empty()).then_some(markers)
}

/// The run that a process with these `markers` belongs to. Another data folder's runs are nothing to this one.
pub fn run_among(reader: &Reader, markers: Option<&[RunId]>) -> Result<Option<RunId>> {
    for run in markers.ok_or_else(|| refusal("Drover cannot tell which process sent this."))? {
        if reader.has_run(run)? {
            return Ok(Some(run.clone()));
        }
    }
    Ok(None)
}

pub fn require_user(reader: &Reader, markers: Option<&[RunId]>) -> Result<()> {
    let message = "This comes from an agent's run, and an agent cannot act as the user.";
    run_among(reader, markers)?.map_or(Ok(()), |_| Err(refusal(message)))
}

/// An engine of an agent's own would carry its environment into every later run, and outlive its keeper.
pub fn require_user_to_start_engine(home: &Home) -> Result<()> {
    match markers(std::process::id()).as_deref() {
        Some([]) => Ok(()),
        markers => require_user(&Reader::open(&home.database())?, markers),
    }
}

fn refusal(message: &str) -> Problem {
    tracing::warn!("refused a request: {message}");
    Problem::new(
        ProblemCode::NotTheUser,
        message,
        "Only the user can do it, in their own terminal or the window.",
    )
}

/// Every command waits for a walk, and `sysinfo` reads much more than these two files.
#[cfg(target_os = "linux")]
fn look_up(pid: Pid) -> Option<Process> {
    // The marker is read first, so that a process which exits meanwhile is not taken for one that has none.
    let marker = processes::marker_in_proc(pid.as_u32());
    let stat = processes::read_in_proc(pid.as_u32(), "stat")?;
    // The name comes before the last parenthesis, and can hold anything.
    let fields = str::from_utf8(stat.rsplit(|byte| *byte == b')').next()?).ok()?;
    let parent: u32 = fields.split_whitespace().nth(1)?.parse().ok()?;
    Some(Process { parent: (parent != 0).then(|| Pid::from_u32(parent)), marker })
}

#[cfg(not(target_os = "linux"))]
fn look_up(pid: Pid) -> Option<Process> {
    let mut system = sysinfo::System::new();
    system.refresh_processes_specifics(sysinfo::ProcessesToUpdate::Some(&[pid]), true, processes::details());
    let process = system.process(pid)?;
    Some(Process {
        parent: process.parent(),
        marker: processes::marker(process).map(|run| RunId(run.to_owned())),
    })
}

fn walk(mut pid: Pid, look_up: impl Fn(Pid) -> Option<Process>) -> Option<Vec<RunId>> {
    let (mut markers, mut process) = (Vec::new(), look_up(pid)?);
    for _ in 0..ANCESTORS_MAX {
        markers.splice(..0, process.marker);
        let Some(parent) = process.parent else { return Some(markers) };
        match look_up(parent) {
            Some(found) => (pid, process) = (parent, found),
            // A parent that is still the parent is one that the system hides from this user, not a keeper.
            None => return (look_up(pid)?.parent == Some(parent)).then_some(markers),
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn walk_from_9(table: &[(u32, u32, &str)]) -> Option<Vec<String>> {
        let look_up = |pid: Pid| {
            let (_, parent, marker) = table.iter().find(|row| row.0 == pid.as_u32())?;
            let marker = Some(RunId(marker.to_string())).filter(|marker| !marker.0.is_empty());
            Some(Process { parent: Some(Pid::from_u32(*parent)).filter(|_| *parent != 0), marker })
        };
        walk(Pid::from_u32(9), look_up).map(|markers| markers.into_iter().map(|run| run.0).collect())
    }

    #[test]
    fn a_keepers_marker_comes_before_one_that_its_child_made_up() {
        assert_eq!(
            walk_from_9(&[(9, 8, "made up"), (8, 7, ""), (7, 1, "run"), (1, 0, "")]).unwrap(),
            ["run", "made up"]
        );
    }

    #[test]
    fn a_process_that_is_gone_or_in_a_ring_is_nobody() {
        assert_eq!(walk_from_9(&[(1, 0, "")]), None);
        assert_eq!(walk_from_9(&[(9, 8, ""), (8, 9, "")]), None);
    }

    #[test]
    fn a_process_in_seatbelt_with_no_marker_is_nobody() {
        let marked = vec![RunId("run".to_owned())];
        assert_eq!(unless_orphan(marked.clone(), true), Some(marked));
        assert_eq!(unless_orphan(Vec::new(), true), None);
        assert_eq!(unless_orphan(Vec::new(), false), Some(Vec::new()));
    }

    #[test]
    fn another_users_hidden_process_ends_the_line() {
        assert_eq!(walk_from_9(&[(9, 8, ""), (8, 2, "")]), Some(Vec::new()));
    }
}
