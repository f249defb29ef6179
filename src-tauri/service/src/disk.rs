//! What the gate policy asks about this machine's files.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use drover_agents::discovery;
use drover_policy::Disk;
use drover_workspace::Git;

/// An agent waits for the answer.
const GIT_TIME: Duration = Duration::from_secs(10);
const MAX_SCRIPT: u64 = 256 << 10;
/// As many links as the kernel follows.
const MAX_LINKS: usize = 40;

/// Returns the git that answers the policy's questions.
pub fn policy_git() -> Git {
    Git::new(discovery::own_variables()).with_time_limit(GIT_TIME)
}

pub struct RealDisk;

impl Disk for RealDisk {
    fn resolve(&self, path: &Path) -> PathBuf {
        resolve(path, MAX_LINKS)
    }

    fn ignored(&self, folder: &Path, path: &Path) -> Vec<PathBuf> {
        let (Ok(below), Ok(metadata)) = (path.strip_prefix(folder), path.symlink_metadata()) else {
            return Vec::new();
        };
        let relative = Path::new(".").join(below);
        let whole = if metadata.is_dir() { below.join("") } else { below.to_owned() };
        let git = policy_git();
        let list = || {
            if path != folder && git.is_ignored(folder, &relative)? {
                Ok(vec![whole.clone()])
            } else if metadata.is_dir() {
                git.ignored_inside(folder, &relative)
            } else {
                Ok(Vec::new())
            }
        };
        match list() {
            Ok(ignored) => ignored,
            // What may be ignored may be in no checkpoint, so the user is asked.
            Err(problem) if problem.is_interruption() => vec![whole],
            // The folder is no repository.
            Err(_) => Vec::new(),
        }
    }

    fn read(&self, path: &Path) -> Option<String> {
        // Opening a pipe would block.
        fs::metadata(path).ok().filter(|file| file.is_file() && file.len() <= MAX_SCRIPT)?;
        fs::read_to_string(path).ok()
    }
}

fn resolve(path: &Path, links_left: usize) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| {
        let mut real = PathBuf::new();
        for part in path {
            real.push(part);
            if let Ok(existing) = dunce::canonicalize(&real) {
                real = existing;
            } else if let Some(to) = fs::read_link(&real).ok().filter(|_| links_left > 0) {
                // Writing to a dangling link creates the file that it points to.
                real = resolve(&real.with_file_name(to), links_left / 2);
            }
        }
        real
    })
}
