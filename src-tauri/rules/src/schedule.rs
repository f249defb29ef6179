//! Which pending runs start now, and which wait for their folder.
//!
//! A queued run is claimed when there is a slot for it, by priority and then age. If its folder is held
//! at that moment it takes a ticket and waits, holding no slot. Tickets are served in order, and a
//! ticket reserves the folder, so a run on a parent folder is not starved by runs on its children.
//!
//! Runs that only read take no folder, and have as many slots again of their own.

use std::{
    cmp::Reverse,
    path::{Path, PathBuf},
};

use drover_model::{AgentId, RunKey};
use drover_protocol::{Priority, TaskId};

/// A run or a job that has a folder.
#[derive(Debug, Clone, Copy)]
pub struct Holder<'a> {
    pub task: TaskId,
    /// `None` for a job.
    pub agent: Option<AgentId>,
    pub folder: &'a Path,
    /// False for a job, and for a run that waits at a gate or to try an audit again.
    pub takes_slot: bool,
    pub read_only: bool,
}

/// A pending run that nothing but slots and folders keeps from starting.
#[derive(Debug, Clone, Copy)]
pub struct Candidate<'a> {
    /// Lower is older.
    pub run: RunKey,
    pub task: TaskId,
    pub agent: AgentId,
    pub agent_slots: Option<u32>,
    pub priority: Priority,
    /// A real path.
    pub folder: &'a Path,
    pub ticket: Option<i64>,
    pub read_only: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Move {
    Start,
    WaitForFolder,
    WaitForSlot,
}

/// Says whether `folder` conflicts with any of `held`.
pub fn clashes(held: &[PathBuf], folder: &Path) -> bool {
    held.iter().any(|held| folders_conflict(held, folder))
}

pub fn folders_conflict(a: &Path, b: &Path) -> bool {
    a.starts_with(b) || b.starts_with(a)
}

/// Says whether there is a slot for another run of `agent`, which has at most `agent_slots` of its own.
pub fn has_slot(
    holders: &[Holder],
    slots: usize,
    agent: AgentId,
    agent_slots: Option<u32>,
    read_only: bool,
) -> bool {
    let working = holders.iter().filter(|holder| holder.takes_slot && holder.read_only == read_only);
    let of_agent = working.clone().filter(|holder| holder.agent == Some(agent)).count();
    working.count() < slots && agent_slots.is_none_or(|max| of_agent < max as usize)
}

/// Returns a move for every candidate, in the order in which new tickets are to be given out.
pub fn plan<'a>(
    holders: &[Holder<'a>],
    mut candidates: Vec<Candidate<'a>>,
    slots: usize,
) -> Vec<(RunKey, Move)> {
    candidates.sort_by_key(|run| (run.ticket.unwrap_or(i64::MAX), Reverse(run.priority), run.run));
    let mut holders = holders.to_vec();
    let mut taken: Vec<&Path> =
        holders.iter().filter(|holder| !holder.read_only).map(|holder| holder.folder).collect();
    let mut decide = |run: Candidate<'a>| {
        let Candidate { task, agent, folder, read_only, .. } = run;
        // Without a folder lock, nothing else keeps the runs of one task apart.
        let is_in_the_way = |holder: &Holder| holder.agent == Some(agent) || holder.read_only || read_only;
        if holders.iter().any(|holder| holder.task == task && is_in_the_way(holder)) {
            return Move::WaitForSlot;
        }
        let has_slot = has_slot(&holders, slots, agent, run.agent_slots, read_only);
        if !has_slot && run.ticket.is_none() {
            return Move::WaitForSlot;
        }
        let busy = !read_only && taken.iter().any(|taken| folders_conflict(taken, folder));
        if !read_only && !taken.contains(&folder) {
            taken.push(run.folder);
        }
        match (busy, has_slot) {
            (true, _) => Move::WaitForFolder,
            (false, false) => Move::WaitForSlot,
            (false, true) => {
                holders.push(Holder { task, agent: Some(agent), folder, takes_slot: true, read_only });
                Move::Start
            }
        }
    };
    candidates.into_iter().map(|run| (run.run, decide(run))).collect()
}

#[cfg(test)]
mod tests {
    use Move::*;

    use super::*;

    fn run(run: i64, folder: &str) -> Candidate<'_> {
        let (task, folder) = (TaskId(run), Path::new(folder));
        Candidate {
            run: RunKey(run),
            task,
            agent: AgentId(1),
            agent_slots: None,
            priority: Priority::Normal,
            folder,
            ticket: None,
            read_only: false,
        }
    }

    fn plan(holders: &[Holder], candidates: Vec<Candidate>, slots: usize) -> Vec<(i64, Move)> {
        super::plan(holders, candidates, slots).into_iter().map(|(run, next)| (run.0, next)).collect()
    }

    fn holding(folder: &str) -> [Holder<'_>; 1] {
        [Holder {
            task: TaskId(99),
            agent: Some(AgentId(1)),
            folder: Path::new(folder),
            takes_slot: true,
            read_only: false,
        }]
    }

    #[test]
    fn slots_go_by_priority_then_age() {
        let urgent = Candidate { priority: Priority::Urgent, ..run(3, "/c") };
        let moves = plan(&[], vec![run(2, "/b"), run(1, "/a"), urgent], 2);
        assert_eq!(moves, [(3, Start), (1, Start), (2, WaitForSlot)]);
    }

    #[test]
    fn a_folder_conflicts_with_its_parents_and_children_but_not_its_namesakes() {
        let moves =
            plan(&holding("/a/b"), vec![run(1, "/a/bc"), run(2, "/a/b/c"), run(3, "/a"), run(4, "/z")], 3);
        assert_eq!(moves, [(1, Start), (2, WaitForFolder), (3, WaitForFolder), (4, Start)]);
    }

    #[test]
    fn a_ticket_is_not_overtaken() {
        let parent = Candidate { ticket: Some(1), ..run(1, "/a") };
        let sibling = Candidate { priority: Priority::Urgent, ..run(2, "/a/y") };
        assert_eq!(
            plan(&holding("/a/x"), vec![sibling, parent], 4),
            [(1, WaitForFolder), (2, WaitForFolder)]
        );
        assert_eq!(plan(&[], vec![sibling, parent], 4), [(1, Start), (2, WaitForFolder)]);
    }

    #[test]
    fn an_agent_at_its_limit_does_not_hold_up_the_others() {
        let limited = Candidate { agent_slots: Some(1), ..run(1, "/b") };
        let other = Candidate { agent: AgentId(2), ..run(2, "/b") };
        assert_eq!(plan(&holding("/a"), vec![limited, other], 4), [(1, WaitForSlot), (2, Start)]);
    }
}
