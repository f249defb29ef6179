//! What a plan comes to where nothing can be put in another thing's place.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use crate::{Access, Plan, gateway};

/// Many programs use these whatever `TMPDIR` says. The last holds the temp and cache folders that macOS gives each user.
const SHARED_TEMP: [&str; 3] = ["/private/tmp", "/private/var/tmp", "/private/var/folders"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Right {
    None,
    Read,
    /// Other programs' sockets there stay out of reach.
    Write,
    WriteAndConnect,
}

#[derive(Debug, Default)]
pub struct Rights {
    /// By real path. The innermost entry decides, and what has none can be read.
    pub places: BTreeMap<PathBuf, Right>,
    /// How the paths start of the lock and temp files that a CLI makes in a folder that is read-only.
    pub spare_files: Vec<PathBuf>,
}

impl Rights {
    /// `real` resolves the links in a path.
    pub fn of(plan: &Plan, real: impl Fn(&Path) -> PathBuf) -> Self {
        let mut rights = Self::default();
        for (path, access) in &plan.places {
            let right = match access {
                Access::Link(_) => continue,
                // The real file holds the secret that the text leaves out.
                Access::Hidden | Access::Text(_) => Right::None,
                Access::Read => Right::Read,
                // The home folder has the sockets of the user's own programs.
                Access::Write if plan.home.starts_with(path) => Right::Write,
                Access::Write => Right::WriteAndConnect,
                Access::Empty | Access::Device => Right::Write,
                Access::Replaced { by, is_writable } => {
                    let by = real(by);
                    if path == Path::new(gateway::FOLDER) {
                        rights.places.insert(by.join(gateway::CALLS), Right::Write);
                    }
                    rights.places.insert(by, if *is_writable { Right::WriteAndConnect } else { Right::Read });
                    // What would have been covered is the user's own, and is never opened for that.
                    Right::Read
                }
                Access::Shadowed { copies } => {
                    rights.spare_files.extend(spare_files(plan, path, copies));
                    Right::Read
                }
            };
            rights.places.insert(real(path), right);
        }
        rights.places.extend(SHARED_TEMP.map(|folder| (folder.into(), Right::Write)));
        rights
    }

    pub fn at(&self, path: &Path) -> Right {
        path.ancestors().find_map(|around| self.places.get(around)).copied().unwrap_or(Right::Read)
    }

    /// Lists the writable folders that have something protected in them. Renaming one would take that out of its rule.
    pub fn fixed_folders(&self) -> BTreeSet<&Path> {
        let is_writable = |path: &Path| matches!(self.at(path), Right::Write | Right::WriteAndConnect);
        let protected = self.places.keys().filter(|path| !is_writable(path));
        protected.flat_map(|path| path.ancestors()).filter(|folder| is_writable(folder)).collect()
    }
}

/// A CLI writes `NAME.lock` beside its own folder, and `NAME.` with some ending beside a file that it would replace.
fn spare_files(plan: &Plan, shadowed: &Path, copies: &[String]) -> Vec<PathBuf> {
    let own = plan
        .places
        .iter()
        .filter(|(path, access)| **access == Access::Write && path.parent() == Some(shadowed));
    let locks = own.map(|(path, _)| path.with_added_extension("lock"));
    locks.chain(copies.iter().map(|name| shadowed.join(format!("{name}.")))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rights() -> Rights {
        let replaced = |by: &str, is_writable| Access::Replaced { by: by.into(), is_writable };
        let places = [
            ("/Users/dev", Access::Shadowed { copies: vec![".claude.json".to_owned()] }),
            ("/Users/dev/.claude", Access::Write),
            ("/Users/dev/.npmrc", Access::Text("registry=x".to_owned())),
            ("/Users/dev/data", Access::Hidden),
            ("/Users/dev/other/.git", replaced("/Users/dev/data/git", true)),
            ("/Users/dev/src/app", Access::Write),
            ("/Users/dev/src/app/.git/config", Access::Read),
            ("/private/tmp", replaced("/Users/dev/data/tmp", true)),
            (gateway::FOLDER, replaced("/Users/dev/data/gateway", false)),
        ];
        let places = places.map(|(path, access)| (path.into(), access)).into();
        Rights::of(&Plan { home: "/Users/dev".into(), places, ..Plan::default() }, Path::to_owned)
    }

    #[test]
    fn what_cannot_be_replaced_is_kept_from_the_run() {
        let rights = rights();
        for (path, expected) in [
            ("notes", Right::Read),
            (".claude.json", Right::Read),
            (".npmrc", Right::None),
            ("other/.git/HEAD", Right::Read),
            ("data/drover.db", Right::None),
            ("data/tmp/a", Right::WriteAndConnect),
            ("data/gateway/passes/a", Right::Read),
            ("data/gateway/calls", Right::Write),
            ("src/app/main.c", Right::WriteAndConnect),
            ("src/app/.git/config", Right::Read),
            ("/private/tmp/tmux-501/default", Right::Write),
        ] {
            assert_eq!(rights.at(&Path::new("/Users/dev").join(path)), expected, "{path}");
        }
        assert_eq!(
            rights.spare_files,
            ["/Users/dev/.claude.lock", "/Users/dev/.claude.json."].map(Path::new)
        );
    }

    #[test]
    fn a_folder_around_a_protected_file_cannot_be_renamed() {
        assert_eq!(
            rights().fixed_folders(),
            ["/Users/dev/src/app", "/Users/dev/src/app/.git"].map(Path::new).into()
        );
    }
}
