//! Who may write to a repository.

use std::collections::BTreeMap;

use drover_protocol::github::{Repository, Trouble};
use serde::Deserialize;

use super::{Gh, api::escaped};
use crate::Result;

#[derive(Deserialize)]
pub struct User {
    pub login: String,
}

/// An account that has been deleted is null.
pub fn login(user: Option<&User>) -> &str {
    user.map_or("ghost", |user| &user.login)
}

/// The answers so far, by login.
#[derive(Default)]
pub struct Writers(BTreeMap<String, Option<bool>>);

impl Writers {
    /// Says whether someone has write access. GitHub tells only those who have it themselves, so it may be `None`.
    pub async fn include(
        &mut self,
        gh: &mut Gh,
        repository: &Repository,
        login: &str,
    ) -> Result<Option<bool>, Trouble> {
        if let Some(known) = self.0.get(login) {
            return Ok(*known);
        }
        let reply = gh.request(repository, &format!("collaborators/{}/permission", escaped(login))).await?;
        let may_write = match reply.status {
            403 => None,
            404 => Some(false),
            _ => Some(matches!(
                reply.into_result(repository)?.body["permission"].as_str(),
                Some("admin" | "write")
            )),
        };
        self.0.insert(login.to_owned(), may_write);
        Ok(may_write)
    }
}
