//! Where the gateway cannot be mounted at `FOLDER`, each run reaches its own through a link, which a variable names.
//!
//! The link's path needs no quotes in a shell. It is in a folder that no run can write to, so a path of that form is always
//! Drover's own.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use drover_os::files;

use super::FOLDER;
use crate::{Access, Plan};

pub(super) const VARIABLE: &str = "DROVER_GATEWAY";
const NAME_START: &str = "gateway-";

/// Dropping it removes the link.
pub(crate) struct Link(PathBuf);

impl Link {
    /// Makes the links' folder read-only in the plan, and makes a link if the plan has a gateway.
    pub fn make(plan: &mut Plan) -> io::Result<Option<Self>> {
        let links = files::short_private_folder()?;
        plan.set(&links, Access::Read);
        let Some(Access::Replaced { by, .. }) = plan.places.get(Path::new(FOLDER)) else { return Ok(None) };
        let id = sha1_smol::Sha1::from(by.as_os_str().as_encoded_bytes()).digest();
        let link = links.join(format!("{NAME_START}{id}"));
        files::link(by, &link)?;
        plan.env.insert(VARIABLE.to_owned(), link.display().to_string());
        Ok(Some(Self(link)))
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        // One that stays leads nowhere.
        let _ = fs::remove_file(&self.0);
    }
}

/// Says whether a word of a shell command is the path of a link in the folder `links`.
pub(super) fn is_in(links: &Path, word: &str) -> bool {
    let id = word.strip_prefix(&format!("{}/{NAME_START}", links.display()));
    id.is_some_and(|id| id.chars().all(|c| c.is_ascii_hexdigit()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_link_in_drovers_own_folder_is_a_gateway() {
        let words = [
            "/tmp/d-1/gateway-0af",
            "/tmp/d-2/gateway-0af",
            "/tmp/d-1/gateway-0/../../x",
            "/tmp/d-1/gateway-0;rm",
        ];
        assert_eq!(words.map(|word| super::is_in("/tmp/d-1".as_ref(), word)), [true, false, false, false]);
    }
}
