//! Finds out whether the task has changed where git sends things. Its settings are never published.

use super::{PrivateGit, unless_refused};
use crate::{Result, files::At};

const REMOTE_SETTINGS: &str = r"^(remote\..*url|url\..*insteadof)$";

impl PrivateGit {
    /// Says whether the task's remotes have other addresses than the real repository's.
    pub fn has_other_remotes(&self) -> Result<bool> {
        let file = self.layout.common.join("config");
        let real = std::fs::read(&file).at(&file)?;
        let Some(own) = self.open_private()?.read("config").filter(|own| *own != real) else {
            return Ok(false);
        };
        let addresses = |config: Vec<u8>| {
            let call = self.call("config --no-includes --file - --get-regexp").arg(REMOTE_SETTINGS);
            unless_refused(call.input(config).answer())
        };
        Ok(addresses(own)? != addresses(real)?)
    }
}
