//! Checks the task's objects, and brings those that are needed into the real repository.

use std::{
    fs,
    path::{Path, PathBuf},
};

use bstr::ByteSlice;

use super::{
    Folder, PrivateGit,
    folder::copy_file,
    refs::{is_hex, is_id},
    unless_refused,
};
use crate::{
    Result,
    files::{At, remove_tree},
    git::{Call, text},
};

/// A smaller pack is unpacked, since many packs would soon start a `git gc` for the user.
const UNPACK_BYTES_MAX: u64 = 1 << 20;

/// A folder out of the run's reach with nothing but the private objects in it, which git may therefore read.
pub(super) struct Quarantine<'a> {
    owner: &'a PrivateGit,
    pub dir: PathBuf,
}

impl<'a> Quarantine<'a> {
    pub fn new(owner: &'a PrivateGit, private: &Folder) -> Result<Self> {
        let dir = owner.folder.join("quarantine");
        remove_tree(&dir)?;
        fs::create_dir_all(dir.join("objects/pack")).at(&dir)?;
        for (path, _) in private.list("objects").iter().filter(|(path, _)| is_object_file(path)) {
            let to = dir.join(path);
            fs::create_dir_all(to.parent().unwrap_or(&dir)).at(&to)?;
            private.export(path, &to)?;
        }
        Ok(Self { owner, dir })
    }

    /// Whether git can read every private object. One that it cannot read would hide the real one.
    pub fn is_readable(&self) -> Result<bool> {
        let call = self.owner.call("cat-file --batch-all-objects --batch-check --unordered");
        let listed = unless_refused(call.env("GIT_OBJECT_DIRECTORY", self.dir.join("objects")).run())?;
        Ok(listed.is_some_and(|listed| !listed.contains_str("missing")))
    }

    /// Whether everything that these ids lead to is on one side or the other.
    pub fn is_complete(&self, ids: &[&str]) -> Result<bool> {
        Ok(unless_refused(self.with_private(self.walk(ids, None)).arg("--quiet").run())?.is_some())
    }

    /// Brings over what these ids and this index lead to. Returns whether the real repository now has it all.
    pub fn bring(&self, ids: &[&str], index: Option<&Path>) -> Result<bool> {
        let Some(listed) = unless_refused(self.with_private(self.walk(ids, index)).run())? else {
            return Ok(false);
        };
        if listed.is_empty() {
            return Ok(true);
        }
        let pack = self.with_private(self.owner.call("pack-objects -q --local --non-empty"));
        let Some(names) = unless_refused(pack.arg(self.dir.join("new")).input(listed).run())? else {
            return Ok(false);
        };
        for name in text(&names).lines() {
            // This works out each id from the content, and refuses what `git fsck` would.
            let pack = self.dir.join(format!("new-{name}.pack"));
            let check = self.owner.call("index-pack --fsck-objects --no-rev-index").arg(&pack);
            if unless_refused(check.run())?.is_none() {
                return Ok(false);
            }
            self.store(&pack, name)?;
        }
        Ok(unless_refused(self.walk(ids, index).arg("--quiet").run())?.is_some())
    }

    fn store(&self, pack: &Path, name: &str) -> Result<()> {
        if pack.metadata().at(pack)?.len() <= UNPACK_BYTES_MAX {
            return self.owner.call("unpack-objects -q").input(fs::read(pack).at(pack)?).run().map(drop);
        }
        // Git sees a pack once its index is there.
        for extension in ["pack", "idx"] {
            let to = self.owner.layout.common.join(format!("objects/pack/pack-{name}.{extension}"));
            add_file(&pack.with_extension(extension), &to)?;
        }
        Ok(())
    }

    /// Lists what these ids and this index lead to and no real ref does. It fails if any of it is missing.
    fn walk(&self, ids: &[&str], index: Option<&Path>) -> Call {
        let mut call = self.owner.call("rev-list --objects --single-worktree");
        if let Some(index) = index {
            call = call.env("GIT_INDEX_FILE", index).arg("--indexed-objects");
        }
        let packs = fs::read_dir(self.owner.layout.common.join("objects/pack"));
        let is_partial_clone = packs
            .into_iter()
            .flatten()
            .flatten()
            .any(|file| file.path().extension() == Some("promisor".as_ref()));
        let tips: String = ids.iter().map(|id| format!("{id}^{{object}}\n")).collect();
        call.args(is_partial_clone.then_some("--missing=allow-promisor"))
            .args(["--stdin", "--not", "--all"])
            .input(tips)
    }

    /// Lets git see the private objects as its own, and the real ones as borrowed.
    fn with_private(&self, call: Call) -> Call {
        let real = self.owner.layout.common.join("objects");
        let quoted = format!("\"{}\"", real.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\""));
        call.env("GIT_OBJECT_DIRECTORY", self.dir.join("objects"))
            .env("GIT_ALTERNATE_OBJECT_DIRECTORIES", quoted)
    }

    /// Brings over the Git LFS files that the real repository lacks, if their content fits their name.
    pub fn bring_lfs(&self, private: &Folder) -> Result<()> {
        for (path, _) in private.list("lfs/objects") {
            let Some(id) = path.rsplit('/').next().filter(|name| is_id(name)) else { continue };
            let to = self.owner.layout.common.join(format!("lfs/objects/{}/{}/{id}", &id[..2], &id[2..4]));
            let Some(mut file) = private.file(&path).filter(|_| !to.exists()) else { continue };
            let copy = self.dir.join("lfs-object");
            copy_file(&mut file, &copy).at(&copy)?;
            let pointer = unless_refused(self.owner.call("lfs pointer --file").arg(&copy).run())?;
            if pointer.is_some_and(|pointer| pointer.contains_str(format!("oid sha256:{id}\n"))) {
                add_file(&copy, &to)?;
            }
            fs::remove_file(&copy).at(&copy)?;
        }
        Ok(())
    }
}

impl Drop for Quarantine<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.dir);
    }
}

/// Whether this path in a git folder is that of a loose object, or of a part of a pack.
pub(super) fn is_object_file(path: &str) -> bool {
    match path.split('/').collect::<Vec<_>>()[..] {
        ["objects", "pack", name] => [".pack", ".idx", ".promisor"].iter().any(|end| name.ends_with(end)),
        ["objects", start, rest] => start.len() == 2 && is_hex(start) && is_id(&format!("{start}{rest}")),
        _ => false,
    }
}

/// Copies a file into the real repository whole, unless one of that name is there.
pub(super) fn add_file(from: &Path, to: &Path) -> Result<bool> {
    let parent = to.parent().unwrap_or(to);
    fs::create_dir_all(parent).at(parent)?;
    let copy = |new: &Path| copy_file(&mut fs::File::open(from)?, new)?.sync_data();
    let new = tempfile::Builder::new().prefix("tmp_").make_in(parent, copy).at(to)?;
    match new.persist_noclobber(to) {
        Err(failure) if failure.error.kind() == std::io::ErrorKind::AlreadyExists => Ok(false),
        added => added.map(|()| true).at(to),
    }
}
