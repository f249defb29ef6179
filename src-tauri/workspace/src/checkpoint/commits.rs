//! Writes and reads a store's commits. A turn looks at them a dozen times, so git is started only for those that pruning
//! has packed.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::PathBuf,
};

use flate2::{
    Compression,
    read::{ZlibDecoder, ZlibEncoder},
};

use super::{Store, digest, snapshot::gone};
use crate::{
    Result,
    files::{At, write_whole},
};

impl Store {
    /// Returns the commit's id. `known` is a commit that is in the store already.
    pub(super) fn store_commit(&self, commit: &str, known: Option<&str>) -> Result<String> {
        let object = format!("commit {}\0{commit}", commit.len());
        let id = digest(object.as_bytes());
        if known == Some(&id) {
            return Ok(id);
        }
        let (path, mut compressed) = (self.loose_object(&id), Vec::new());
        ZlibEncoder::new(object.as_bytes(), Compression::fast()).read_to_end(&mut compressed).at(&path)?;
        fs::create_dir_all(path.parent().unwrap_or(&self.dir)).at(&path)?;
        write_whole(&self.dir.join("tmp"), &path, &compressed)?;
        Ok(id)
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
