mod checkpoints;
mod clean_up;
mod commits;
mod diffs;
mod history;
mod ignored_files;
mod merges;
#[cfg(target_os = "linux")]
mod private_git;
mod pruning;
mod restore_property;
mod restores;
mod shapes;
mod stops;
mod summaries;
mod touched;
mod worktrees;
mod world;
