//! What processes cost, from /proc.

use std::fs;

use drover_tests::Sandbox;

/// The unit of CPU time in /proc, on every Linux.
const TICK_MS: f64 = 10.0;

/// The sandbox's processes, apart from those that were there `before`.
pub fn started_since(sandbox: &Sandbox, before: &[u32]) -> Vec<u32> {
    let mut pids: Vec<_> = sandbox.processes().into_iter().map(|process| process.pid).collect();
    pids.retain(|pid| !before.contains(pid));
    pids.sort();
    pids
}

/// Their proportional set size, which counts a shared page once among those who share it.
pub fn pss_bytes(pids: &[u32]) -> u64 {
    memory(pids, "Pss:")
}

/// The part of it that is mapped files, such as the executable, which the system can drop and read again.
pub fn file_bytes(pids: &[u32]) -> u64 {
    memory(pids, "Pss_File:")
}

fn memory(pids: &[u32], name: &str) -> u64 {
    let one = |pid| {
        let rollup = fs::read_to_string(format!("/proc/{pid}/smaps_rollup")).unwrap();
        let field = rollup.lines().find_map(|line| line.strip_prefix(name)).unwrap();
        1024 * field.trim_end_matches("kB").trim().parse::<u64>().unwrap()
    };
    pids.iter().map(one).sum()
}

/// Fields are numbered as in proc(5).
fn stat_sum(pids: &[u32], fields: &[usize]) -> u64 {
    let one = |pid| {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
        let from_third: Vec<_> = stat.rsplit_once(") ").unwrap().1.split(' ').collect();
        fields.iter().map(|field| from_third[field - 3].parse::<u64>().unwrap()).sum::<u64>()
    };
    pids.iter().map(one).sum()
}

pub fn cpu_ms(pids: &[u32]) -> f64 {
    stat_sum(pids, &[14, 15]) as f64 * TICK_MS
}

/// The page faults of their children that have exited. It grows with each, however short its life.
pub fn faults_of_children(pids: &[u32]) -> u64 {
    stat_sum(pids, &[11])
}
