//! Reads and writes the refs of both sides. The private ones are always plain files, which we can read
//! without git, even if the real repository uses reftable.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
};

use super::{Folder, PrivateGit};
use crate::{Result, git::text};

/// For each full name an object's id, or `ref: NAME`. A private ref that holds junk has an empty value.
pub(super) type Refs = BTreeMap<String, String>;

pub(super) const STASH: &str = "refs/stash";
/// The refs of a checkout that lie outside `refs/`.
const ROOT_REFS: [&str; 7] =
    ["HEAD", "AUTO_MERGE", "CHERRY_PICK_HEAD", "MERGE_AUTOSTASH", "ORIG_HEAD", "REBASE_HEAD", "REVERT_HEAD"];
/// The labels of a rebase that keeps merges.
const REBASE_LABELS: &str = "refs/rewritten";
const PACKED_HEADER: &str = "# pack-refs with:";

#[derive(Clone)]
pub(super) struct RealRefs {
    pub refs: Refs,
    /// The branches that another worktree has checked out.
    pub in_use: BTreeSet<String>,
}

impl PrivateGit {
    /// The real refs that the task may see.
    pub(super) fn real_refs(&self) -> Result<RealRefs> {
        let format =
            "--format=%(refname) %(objectname) %(symref) %(if)%(worktreepath)%(then)used%(end)%(HEAD)";
        let is_reftable = self.layout.is_reftable();
        let call = self.call("for-each-ref").arg(format).args(is_reftable.then_some("--include-root-refs"));
        let has_worktree = self.layout.has_worktree();
        let mut real = RealRefs { refs: Refs::new(), in_use: BTreeSet::new() };
        for line in text(&call.run()?).lines() {
            let [name, id, target, mark, ..] = line.split(' ').collect::<Vec<_>>()[..] else { continue };
            if name != STASH && (is_common(name) || is_of_checkout(name)) {
                let value = if target.is_empty() { id.into() } else { format!("ref: {target}") };
                real.refs.insert(name.into(), value);
            }
            if mark == "used" || mark == "used*" && !has_worktree {
                real.in_use.insert(name.into());
            }
        }
        if !is_reftable {
            for name in ROOT_REFS {
                if let Ok(bytes) = fs::read(self.layout.real_admin().join(name)) {
                    real.refs.insert(name.into(), parse(&bytes));
                }
            }
        } else if !real.refs.contains_key("HEAD") {
            // Git does not list a HEAD whose branch has no commit yet.
            real.refs.insert("HEAD".into(), format!("ref: {}", self.call("symbolic-ref HEAD").line()?));
        }
        Ok(real)
    }

    /// None if the folder is wrecked, when a missing ref does not mean that the task deleted it.
    pub(super) fn private_refs(&self, private: &Folder) -> Option<Refs> {
        private.enter("objects").and(private.enter("refs"))?;
        let packed = text(&private.read("packed-refs")?);
        let mut refs = Refs::new();
        for line in packed.strip_prefix(PACKED_HEADER)?.lines().skip(1).filter(|line| !line.starts_with('^'))
        {
            let (id, name) = line.split_once(' ').filter(|(id, _)| is_id(id))?;
            if is_common(name) {
                refs.insert(name.into(), id.into());
            }
        }
        refs.extend(self.loose_refs(private));
        refs.retain(|name, _| is_valid_name(name));
        Some(refs)
    }

    fn loose_refs(&self, private: &Folder) -> Refs {
        let files = |folder: &Folder, path| {
            folder.list(path).into_iter().filter(|(_, found)| !found.is_dir()).map(|(name, _)| name)
        };
        let mut names: Vec<_> = files(private, "refs").filter(|name| is_common(name)).collect();
        if let Some(admin) = private.enter(&self.layout.admin) {
            names.extend(files(&admin, REBASE_LABELS));
            names.extend(ROOT_REFS.into_iter().filter(|name| admin.stamp(name).is_some()).map(String::from));
        }
        let value = |name: &str| parse(&private.read(&self.ref_file(name)).unwrap_or_default());
        names.into_iter().map(|name| (name.clone(), value(&name))).collect()
    }

    /// Makes the private refs the `wanted` ones, and touches none that is right.
    pub(super) fn write_private_refs(&self, private: &Folder, wanted: &Refs) -> Result<()> {
        let loose = self.loose_refs(private);
        for (name, _) in loose.iter().filter(|(name, value)| wanted.get(*name) != Some(value)) {
            private.remove(&self.ref_file(name))?;
        }
        let mut packed = format!("{PACKED_HEADER} sorted \n");
        for (name, value) in wanted {
            if is_id(value) && is_common(name) {
                packed += &format!("{value} {name}\n");
            } else {
                private.write(&self.ref_file(name), format!("{value}\n").as_bytes())?;
            }
        }
        private.write("packed-refs", packed.as_bytes())
    }

    fn ref_file(&self, name: &str) -> String {
        if is_of_checkout(name) { self.layout.in_admin(name) } else { name.into() }
    }
}

fn parse(bytes: &[u8]) -> String {
    let value = text(bytes.trim_ascii());
    let is_symbolic = value.strip_prefix("ref: ").is_some_and(is_valid_name);
    if is_symbolic || is_id(&value) { value } else { String::new() }
}

/// Whether this is the id of an object, by SHA-1 or SHA-256.
pub(super) fn is_id(value: &str) -> bool {
    matches!(value.len(), 40 | 64) && is_hex(value)
}

pub(super) fn is_hex(value: &str) -> bool {
    value.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

/// Whether git would take this as the name of a ref.
fn is_valid_name(name: &str) -> bool {
    let is_bad_part = |part: &str| part.is_empty() || part.starts_with('.') || part.ends_with(".lock");
    let has_bad_letter = name.chars().any(|letter| letter.is_ascii_control() || " ~^:?*[\\".contains(letter));
    let has_bad_run = name.contains("..") || name.contains("@{") || name.ends_with('.');
    !has_bad_letter && !has_bad_run && !name.split('/').any(is_bad_part)
}

pub(super) fn is_branch_or_tag(name: &str) -> bool {
    name.starts_with("refs/heads/") || name.starts_with("refs/tags/")
}

/// Whether the ref is HEAD, or part of the state of a merge or a rebase.
pub(super) fn is_of_checkout(name: &str) -> bool {
    ROOT_REFS.contains(&name) || name.strip_prefix(REBASE_LABELS).is_some_and(|rest| rest.starts_with('/'))
}

/// Whether all worktrees share the ref.
fn is_common(name: &str) -> bool {
    let is_of_worktree = name.starts_with("refs/bisect/") || name.starts_with("refs/worktree/");
    name.starts_with("refs/") && !is_of_worktree && !is_of_checkout(name)
}

/// The branch that HEAD is on.
pub(super) fn head_branch(refs: &Refs) -> Option<&str> {
    refs.get("HEAD")?.strip_prefix("ref: ")
}

pub(super) fn head_commit(refs: &Refs) -> Option<&String> {
    refs.get(head_branch(refs).unwrap_or("HEAD")).filter(|value| is_id(value))
}

/// `main` for `refs/heads/main`.
pub(super) fn short_name(name: &str) -> &str {
    name.splitn(3, '/').nth(2).unwrap_or(name)
}
