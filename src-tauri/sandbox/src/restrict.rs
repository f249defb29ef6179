//! What a sandbox's first process is born with on Linux, and so hands down to all the others.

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
