//! Records the moves of refs that no run made, so that a restore does not undo the user's own.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::refs::{REMOTES, Refs};

const MOVES_MAX: usize = 2000;

#[derive(Default, Serialize, Deserialize)]
pub struct Journal {
    /// Oldest first.
    moves: Vec<Move>,
    next_number: u64,
    /// The number of the first move since work began, until that work is known to have ended.
    work_began: Option<u64>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Move {
    number: u64,
    repository: String,
    name: String,
    pub from: Option<String>,
    pub to: Option<String>,
    /// False if a run may have made it, because no checkpoint marks that run's end.
    pub is_surely_users: bool,
}

impl Journal {
    pub fn is_at_work(&self) -> bool {
        self.work_began.is_some()
    }

    pub(super) fn position(&self) -> u64 {
        self.next_number
    }

    pub(super) fn begin_work(&mut self) {
        self.work_began = Some(self.next_number);
    }

    /// Forgets the moves since work began, as the work made them.
    pub(super) fn end_work(&mut self) {
        if let Some(began) = self.work_began.take() {
            self.moves.retain(|one| one.number < began);
        }
    }

    /// Notes how a repository's refs differ from the last time that they were read.
    pub(super) fn note(&mut self, repository: &str, before: &Refs, after: &Refs) {
        if before == after {
            return;
        }
        let (before, after) = (before.all(), after.all());
        for name in BTreeSet::from_iter(before.keys().chain(after.keys())) {
            let (from, to) = (before.get(name).cloned(), after.get(name).cloned());
            if from != to && !name.starts_with(REMOTES) {
                let (number, is_surely_users) = (self.next_number, !self.is_at_work());
                let (repository, name) = (repository.into(), name.clone());
                self.moves.push(Move { number, repository, name, from, to, is_surely_users });
                self.next_number += 1;
            }
        }
        self.moves.drain(..self.moves.len().saturating_sub(MOVES_MAX));
    }

    /// Lists the moves of one ref from `position` on, oldest first.
    pub(super) fn moves_of(&self, repository: &str, name: &str, position: u64) -> Vec<&Move> {
        let matches =
            |one: &&Move| one.number >= position && one.name == name && one.repository == repository;
        self.moves.iter().filter(matches).collect()
    }
}
