//! Writes and reads the objects that Drover itself makes in a store. A turn needs them a dozen times, so git is started
//! only for those that pruning has packed.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::PathBuf,
};

use flate2::{
    Compression,
    read::{ZlibDecoder, ZlibEncoder},
};
use tempfile::NamedTempFile;

use super::{Store, digest, snapshot::gone};
use crate::{
    Result,
    files::{At, write_whole},
};

/// Returns an object's id, and its bytes with git's header.
fn object(kind: &str, content: &[u8]) -> (String, Vec<u8>) {
    let object = [format!("{kind} {}\0", content.len()).as_bytes(), content].concat();
    (digest(&object), object)
}

impl Store {
    /// Returns the commit's id. `known` is a commit that is in the store already.
    pub(super) fn store_commit(&self, commit: &str, known: Option<&str>) -> Result<String> {
        let (id, object) = object("commit", commit.as_bytes());
        if known != Some(&id) {
            let (path, compressed) = self.prepare(&id, &object)?;
            write_whole(&self.dir.join("tmp"), &path, &compressed)?;
        }
        Ok(id)
    }

    /// Stores a tree that only the next command reads, so it does not wait for the disk. Returns its id.
    pub(super) fn store_passing_tree(&self, tree: &[u8]) -> Result<String> {
        let (id, object) = object("tree", tree);
        // Git knows this one without a file, and snapshots name it too.
        if tree.is_empty() {
            return Ok(id);
        }
        let (path, compressed) = self.prepare(&id, &object)?;
        let mut file = NamedTempFile::new_in(self.dir.join("tmp")).at(&path)?;
        file.write_all(&compressed).at(&path)?;
        file.persist(&path).at(&path)?;
        Ok(id)
    }

    /// Makes the folder of an object's file. Returns that file, and what it has to hold.
    fn prepare(&self, id: &str, object: &[u8]) -> Result<(PathBuf, Vec<u8>)> {
        let (path, mut compressed) = (self.loose_object(id), Vec::new());
        ZlibEncoder::new(object, Compression::fast()).read_to_end(&mut compressed).at(&path)?;
        fs::create_dir_all(path.parent().unwrap_or(&self.dir)).at(&path)?;
        Ok((path, compressed))
    }

    /// Returns the commit's text, without its last line break.
    pub(super) fn read_commit(&self, id: &str) -> Result<String> {
        let object =
            File::open(self.loose_object(id)).and_then(|file| io::read_to_string(ZlibDecoder::new(file)));
        if let Some((_, commit)) = object.as_deref().ok().and_then(|object| object.split_once('\0')) {
            return Ok(commit.strip_suffix('\n').unwrap_or(commit).to_owned());
        }
        self.call("cat-file commit").arg(id).line().or_else(|problem| {
            let is_stored = self.dir.exists() && self.call("cat-file -e").arg(id).answer()?.0;
            Err(if is_stored { problem } else { gone() })
        })
    }

    /// Returns where git keeps an object until it is packed.
    fn loose_object(&self, id: &str) -> PathBuf {
        let (folder, name) = id.split_at_checked(2).unwrap_or_default();
        self.dir.join("objects").join(folder).join(name)
    }
}
