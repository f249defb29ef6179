//! What a run's first process is born with, and so hands down to all the others.

/// Runs the desktop ahead of any run, as `nice` does by default.
#[cfg(unix)]
const NICENESS: i32 = 10;
#[cfg(target_os = "linux")]
const OOM_SCORE_FILE: &str = "/proc/self/oom_score_adj";
/// The highest there is, so that a run is the first to be killed when memory runs out.
#[cfg(target_os = "linux")]
const OOM_SCORE: &str = "1000";

/// Calls `spawn` on a thread of its own, so that the process which it starts has a low priority and the caller keeps its
/// own.
pub fn with_low_priority<T: Send>(spawn: impl FnOnce() -> T + Send) -> std::thread::Result<T> {
    #[cfg(target_os = "linux")]
    let own_score = std::fs::read_to_string(OOM_SCORE_FILE);
    let spawn_lowered = || {
        // SAFETY: It takes a number and touches no memory. Lowering a priority cannot fail.
        #[cfg(unix)]
        #[allow(unsafe_code, reason = "nix has no wrapper for it")]
        unsafe {
            nix::libc::nice(NICENESS);
        }
        #[cfg(target_os = "linux")]
        let _ = std::fs::write(OOM_SCORE_FILE, OOM_SCORE);
        spawn()
    };
    let spawned = std::thread::scope(|scope| scope.spawn(spawn_lowered).join());
    // Unlike the priority, the score is the whole process's.
    #[cfg(target_os = "linux")]
    let _ = own_score.and_then(|score| std::fs::write(OOM_SCORE_FILE, score));
    spawned
}

/// Keeps this thread, and the processes that it starts, from the abstract sockets of other processes. Those have no file
/// to hide, and the X server listens on one. A kernel before 6.12 cannot do it, and nothing happens there.
pub fn bar_abstract_sockets() -> std::io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        use landlock::{Ruleset, RulesetAttr, Scope};
        let rules = Ruleset::default().scope(Scope::AbstractUnixSocket).and_then(Ruleset::create);
        rules.and_then(|rules| rules.restrict_self()).map_err(std::io::Error::other)?;
    }
    Ok(())
}
