//! What the last refresh or publish saw.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs, io,
    path::Path,
};

use serde_json::{Value, from_value, json};

use super::{layout::Layout, refs::Refs};
use crate::{
    Result,
    files::{At, write_whole},
};

const FILE: &str = "book.json";

#[derive(Default)]
pub(super) struct Book {
    pub layout: Layout,
    /// The full name of the task's own branch.
    pub branch: Option<String>,
    /// The branches and tags that the task made.
    pub created: BTreeSet<String>,
    /// The real refs. An update goes ahead only from these values.
    pub real: Refs,
    /// The private refs, the digest of the merge or rebase state and the stamp of the index, as last dealt with.
    pub private: Refs,
    pub state: String,
    pub index: Option<String>,
    /// For each copied file, the stamps of the original and of the copy.
    pub copies: BTreeMap<String, (String, String)>,
    /// The digest of the private objects and refs that were last found whole.
    pub checked: String,
    /// Whether the private folder was found wrecked, which is said only once.
    pub is_wrecked: bool,
    /// Sentences that no caller has been given yet.
    pub notes: Vec<String>,
}

impl Book {
    pub fn exists(folder: &Path) -> bool {
        folder.join(FILE).exists()
    }

    /// None if there is no book, or none that makes sense.
    pub fn load(folder: &Path) -> Result<Option<Self>> {
        match fs::read(folder.join(FILE)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            bytes => Ok(Self::parse(&bytes.at(folder)?).ok()),
        }
    }

    fn parse(bytes: &[u8]) -> serde_json::Result<Self> {
        let mut fields: BTreeMap<String, Value> = serde_json::from_slice(bytes)?;
        let mut take = |name: &str| fields.remove(name).unwrap_or_default();
        Ok(Self {
            layout: Layout {
                root: from_value(take("root"))?,
                common: from_value(take("common"))?,
                admin: from_value(take("admin"))?,
                made_at: from_value(take("made_at"))?,
            },
            branch: from_value(take("branch"))?,
            created: from_value(take("created"))?,
            real: from_value(take("real"))?,
            private: from_value(take("private"))?,
            state: from_value(take("state"))?,
            index: from_value(take("index"))?,
            copies: from_value(take("copies"))?,
            checked: from_value(take("checked"))?,
            is_wrecked: from_value(take("is_wrecked"))?,
            notes: from_value(take("notes"))?,
        })
    }

    /// Writes the book, unless it is as it was.
    pub fn save(&self, folder: &Path) -> Result<()> {
        let fields = json!({
            "root": self.layout.root.to_string_lossy(),
            "common": self.layout.common.to_string_lossy(),
            "admin": self.layout.admin,
            "made_at": self.layout.made_at,
            "branch": self.branch,
            "created": self.created,
            "real": self.real,
            "private": self.private,
            "state": self.state,
            "index": self.index,
            "copies": self.copies,
            "checked": self.checked,
            "is_wrecked": self.is_wrecked,
            "notes": self.notes,
        });
        write_whole(folder, &folder.join(FILE), fields.to_string().as_bytes())
    }

    pub fn is_tasks(&self, name: &str) -> bool {
        self.branch.as_deref() == Some(name) || self.created.contains(name)
    }
}
