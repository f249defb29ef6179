//! Lets a command that runs outside use the files that it names in the sandbox's `/tmp`, as in
//! `gh pr create --body-file /tmp/body.md`, without changing the text that the user has approved.

use std::{
    collections::BTreeSet,
    fs, io,
    path::{Path, PathBuf},
};

use drover_os::files::link;

const TEMP: &str = "/tmp";

/// The names that a command uses directly under `/tmp`. Each of the task's is a link there until this is dropped, and a
/// file that the command has made under another is then moved to the task.
pub struct SharedTemp {
    own: PathBuf,
    linked: Vec<String>,
    new: Vec<String>,
}

impl SharedTemp {
    /// `own` is the task's temp folder. `is_own` says whether the sandbox sees that at a path, and not the machine's file.
    pub fn open(command: &str, own: &Path, is_own: impl Fn(&Path) -> bool) -> Result<Self, String> {
        let mut shared = Self { own: own.into(), linked: Vec::new(), new: Vec::new() };
        for name in names_in(command) {
            let (inside, outside) = (own.join(&name), Path::new(TEMP).join(&name));
            let is_inside = inside.symlink_metadata().is_ok() && is_own(&outside);
            if is_inside {
                link(&inside, &outside).map_err(|_| {
                    format!("{TEMP}/{name} is another file there. Write $TMPDIR/{name} in its place, and ask again.")
                })?;
                shared.linked.push(name);
            } else if outside.symlink_metadata().is_err() {
                shared.new.push(name);
            }
        }
        Ok(shared)
    }
}

impl Drop for SharedTemp {
    fn drop(&mut self) {
        for name in self.linked.iter().chain(&self.new) {
            let (inside, outside) = (self.own.join(name), Path::new(TEMP).join(name));
            let moved = match outside.symlink_metadata() {
                Ok(_) if fs::read_link(&outside).is_ok_and(|target| target == inside) => {
                    fs::remove_file(&outside)
                }
                Ok(found) if found.is_file() => move_in(&outside, &inside),
                _ => Ok(()),
            };
            if let Err(error) = moved {
                tracing::warn!("{} stays outside the sandbox: {error}", outside.display());
            }
        }
    }
}

/// The run may have put a link at `inside`, which must not be followed.
fn move_in(outside: &Path, inside: &Path) -> io::Result<()> {
    let _ = fs::remove_file(inside);
    let mut copy = fs::File::create_new(inside)?;
    io::copy(&mut fs::File::open(outside)?, &mut copy)?;
    copy.set_permissions(outside.metadata()?.permissions())?;
    fs::remove_file(outside)
}

fn names_in(command: &str) -> BTreeSet<String> {
    let is_in_name = |c: char| c.is_alphanumeric() || "._-+".contains(c);
    let starts = command.match_indices("/tmp/").filter(|(at, _)| !command[..*at].ends_with(is_in_name));
    let names = starts.filter_map(|(at, start)| command[at + start.len()..].split(|c| !is_in_name(c)).next());
    names.filter(|name| !["", ".", ".."].contains(name)).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_names_directly_under_the_temp_folder_count() {
        let command = "gh pr create -F=/tmp/body.md >'/tmp/logs/é.txt' ./tmp/no /var/tmp/no /tmp/../no /tmp/";
        assert_eq!(Vec::from_iter(super::names_in(command)), ["body.md", "logs"]);
    }
}
