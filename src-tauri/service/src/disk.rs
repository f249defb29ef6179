//! What the gate policy asks about this machine's files.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use drover_policy::Disk;

const MAX_SCRIPT: u64 = 256 << 10;
/// As many links as the kernel follows.
const MAX_LINKS: usize = 40;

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
        if path != folder && git(folder, &["check-ignore", "--quiet"], &relative).is_some() {
            return vec![if metadata.is_dir() { below.join("") } else { below.to_owned() }];
        }
        let list = ["--literal-pathspecs", "ls-files", "-z", "-oi", "--exclude-standard", "--directory"];
        let listed = metadata.is_dir().then(|| git(folder, &list, &relative)).flatten().unwrap_or_default();
        let names: Vec<_> = listed.split_terminator('\0').collect();
        // Git lists a directory that merely holds ignored files too, just before them.
        let holds_next =
            |at: usize| names.get(at + 1).is_some_and(|next| Path::new(next).starts_with(names[at]));
        (0..names.len()).filter(|at| !holds_next(*at)).map(|at| names[at].into()).collect()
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

/// What git printed, if it succeeded.
fn git(folder: &Path, args: &[&str], path: &Path) -> Option<String> {
    let mut git = Command::new("git");
    // The repository's own settings must not start a program.
    git.args(["-c", "core.fsmonitor=false"]).args(args).arg("--").arg(path).current_dir(folder);
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE").stdin(Stdio::null());
    let output = git.output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).into_owned())
}
