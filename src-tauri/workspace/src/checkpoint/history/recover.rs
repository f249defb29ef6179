//! Decides what a restore does about each ref that has lost the commit it had, and does it.

use std::{fs, path::Path};

use drover_protocol::{RefOutcome, RestoredRef, display::excerpt};

use super::{
    journal::Journal,
    layout::read_id,
    refs::{REMOTES, Refs, STASH, or_nothing},
};
use crate::{
    Result,
    files::{parent_in_the_way, parents},
    git::Call,
};

const TAGS: &str = "refs/tags/";
const BRANCHES: &str = "refs/heads/";

pub(super) struct Recovery<'a> {
    /// Runs git on the repository.
    pub call: &'a dyn Fn(&'static str) -> Call,
    /// Its git folder, from the task's folder.
    pub repository: &'a str,
    pub then: &'a Refs,
    pub now: &'a Refs,
    pub journal: &'a Journal,
    /// Where the journal stood at the checkpoint.
    pub position: u64,
}

impl Recovery<'_> {
    pub fn plan(&self) -> Result<Vec<RestoredRef>> {
        let mut plan = Vec::new();
        for (name, old) in self.then.tips.iter().filter(|(name, _)| !name.starts_with(REMOTES)) {
            if let Some((outcome, kept_as)) = self.decide(name, old)? {
                plan.push(self.describe(name, &title(name), old, outcome, kept_as));
            }
        }
        for entry in &self.then.stash {
            if self.now.stash.iter().all(|present| present.commit != entry.commit) {
                let is_users = self.was_given_up(&entry.name(), &entry.commit)?;
                let outcome = if is_users { RefOutcome::Left } else { RefOutcome::Recreated };
                let title = format!("stash entry “{}”", excerpt(&entry.message, 60));
                plan.push(self.describe(STASH, &title, &entry.commit, outcome, None));
            }
        }
        Ok(plan)
    }

    /// Returns `None` if the ref still holds `old`, and else the outcome with the name of any ref to add.
    fn decide(&self, name: &str, old: &str) -> Result<Option<(RefOutcome, Option<String>)>> {
        let now = self.now.tips.get(name);
        if self.holds(name, now, old)? || name == "HEAD" && self.is_on_a_ref(old)? {
            return Ok(None);
        }
        if self.was_given_up(name, old)? {
            return Ok(Some((RefOutcome::Left, None)));
        }
        let copy = other_name(name, "restored", old);
        let copied = (!self.now.tips.contains_key(&copy)).then_some((RefOutcome::Copied, Some(copy)));
        Ok(match now {
            _ if name == "HEAD" => copied,
            None if self.is_name_blocked(name) => copied,
            None => Some((RefOutcome::Recreated, None)),
            Some(now) if self.is_ancestor(now, old)? || !self.exists(now)? => {
                Some((RefOutcome::PutBack, None))
            }
            Some(now) if self.has_users_commit(name, now, old)? => copied,
            Some(now) => Some((RefOutcome::PutBack, Some(other_name(name, "replaced", now)))),
        })
    }

    /// Whether a ref at `tip` has kept `old`. A branch may move forward, but a tag or a stash entry may not.
    fn holds(&self, name: &str, tip: Option<&String>, old: &str) -> Result<bool> {
        let Some(tip) = tip else { return Ok(false) };
        Ok(tip == old || !name.starts_with(TAGS) && self.is_ancestor(old, tip)?)
    }

    /// Whether it was the user who last took `old` off the ref.
    fn was_given_up(&self, name: &str, old: &str) -> Result<bool> {
        for one in self.journal.moves_of(self.repository, name, self.position).into_iter().rev() {
            if self.holds(name, one.to.as_ref(), old)? {
                return Ok(false);
            }
            if self.holds(name, one.from.as_ref(), old)? {
                return Ok(one.is_surely_users);
            }
        }
        Ok(false)
    }

    /// Whether going from `now` back to `old` would drop a commit that no run is known to have put there.
    fn has_users_commit(&self, name: &str, now: &str, old: &str) -> Result<bool> {
        let moves = self.journal.moves_of(self.repository, name, self.position);
        for tip in moves.iter().filter_map(|one| one.to.as_ref()) {
            if tip == now || self.is_ancestor(tip, now)? && !self.is_ancestor(tip, old)? {
                return Ok(true);
            }
        }
        // A journal that is behind the checkpoint has been lost and begun again, so it proves nothing.
        Ok(self.journal.position() < self.position)
    }

    /// Git cannot have both `a` and `a/b`.
    fn is_name_blocked(&self, name: &str) -> bool {
        let inside = format!("{name}/");
        self.now.tips.range(inside.clone()..).next().is_some_and(|(other, _)| other.starts_with(&inside))
            || parents(name.as_bytes()).any(|parent| self.now.tips.contains_key(&name[..parent.len()]))
    }

    fn is_ancestor(&self, older: &str, newer: &str) -> Result<bool> {
        Ok(or_nothing((self.call)("merge-base --is-ancestor").args([older, newer]).run())?.is_some())
    }

    fn exists(&self, object: &str) -> Result<bool> {
        Ok(or_nothing((self.call)("cat-file -e").arg(object).run())?.is_some())
    }

    fn is_on_a_ref(&self, commit: &str) -> Result<bool> {
        let found = (self.call)("for-each-ref --count=1 --contains").arg(commit).run();
        Ok(or_nothing(found)?.is_some_and(|found| !found.is_empty()))
    }

    fn describe(
        &self,
        name: &str,
        what: &str,
        commit: &str,
        outcome: RefOutcome,
        kept_as: Option<String>,
    ) -> RestoredRef {
        let is_own = self.repository.trim_start_matches("../") == ".git/";
        let what = if is_own { what.to_owned() } else { format!("{what} in {}", self.repository) };
        let (id, other) = (abbreviated(commit), kept_as.as_deref().map(title));
        let message = match (outcome, other) {
            (RefOutcome::Recreated, _) => format!("The {what} comes back, at {id}."),
            (RefOutcome::PutBack, None) => format!("The {what} goes back to {id}."),
            (RefOutcome::PutBack, Some(other)) => {
                format!("The {what} goes back to {id}. What replaced that is kept as the {other}.")
            }
            (RefOutcome::Copied, other) => {
                format!(
                    "The {what} is left as it is. Its old commit {id} comes back as the {}.",
                    other.unwrap_or_default()
                )
            }
            (RefOutcome::Left, _) => {
                format!("The {what} was at {id}. It is left, as it was changed outside a run.")
            }
        };
        RestoredRef {
            repository: self.repository.into(),
            name: name.into(),
            commit: commit.into(),
            outcome,
            kept_as,
            message,
        }
    }

    /// With `with_remotes`, it also makes the missing remote branches again, which a fetch may otherwise prune.
    pub fn carry_out(&self, git_folder: &Path, plan: &[RestoredRef], with_remotes: bool) -> Result<()> {
        let mut create: Vec<(&str, &str)> = Vec::new();
        let mut commands = String::new();
        for RestoredRef { name, commit, outcome, kept_as, .. } in plan.iter().filter(|one| one.name != STASH)
        {
            match (outcome, self.now.tips.get(name)) {
                (RefOutcome::Recreated, _) => create.push((name, commit)),
                (RefOutcome::Copied, _) => create.extend(kept_as.as_deref().map(|copy| (copy, &commit[..]))),
                (RefOutcome::PutBack, Some(now)) => {
                    create.extend(kept_as.as_deref().map(|copy| (copy, &now[..])));
                    commands += &format!("update {name} {commit} {now}\n");
                }
                _ => {}
            }
        }
        let remotes = self.then.tips.iter().filter(|(name, _)| with_remotes && name.starts_with(REMOTES));
        create.extend(
            remotes.filter(|(name, _)| !self.is_name_blocked(name)).map(|(name, tip)| (&name[..], &tip[..])),
        );
        for (name, tip) in create.into_iter().filter(|(name, _)| !self.now.tips.contains_key(*name)) {
            remove_if_garbled(git_folder, name);
            commands += &format!("create {name} {tip}\n");
        }
        if !commands.is_empty() {
            (self.call)("update-ref --stdin -m").arg("drover: restore").input(commands).run()?;
        }
        self.bring_back_stash(git_folder, plan)
    }

    /// The entries go on top of those that are there, in their old order.
    fn bring_back_stash(&self, git_folder: &Path, plan: &[RestoredRef]) -> Result<()> {
        let is_lost = |commit: &String| {
            plan.iter()
                .any(|one| one.name == STASH && one.commit == *commit && one.outcome == RefOutcome::Recreated)
        };
        let lost: Vec<_> = self.then.stash.iter().rev().filter(|entry| is_lost(&entry.commit)).collect();
        if !lost.is_empty() && self.now.stash.is_empty() {
            // A ref that has lost its log, or a log that has lost its ref, would muddle the entries.
            remove_if_garbled(git_folder, STASH);
            (self.call)("update-ref -d").arg(STASH).run()?;
        }
        for entry in lost {
            let message = if entry.message.is_empty() { "restored" } else { &entry.message };
            (self.call)("update-ref --create-reflog -m").args([message, STASH, &entry.commit]).run()?;
        }
        Ok(())
    }
}

/// Git refuses to write a ref whose file holds no id.
fn remove_if_garbled(git_folder: &Path, name: &str) {
    let file = git_folder.join(name);
    if parent_in_the_way(git_folder, name.as_bytes()).is_none() && read_id(&file).is_none() {
        let _ = fs::remove_file(file);
    }
}

fn abbreviated(commit: &str) -> &str {
    commit.get(..7).unwrap_or(commit)
}

fn title(name: &str) -> String {
    match (name.strip_prefix(BRANCHES), name.strip_prefix(TAGS)) {
        (Some(branch), _) => format!("branch {branch}"),
        (_, Some(tag)) => format!("tag {tag}"),
        _ if name == "HEAD" => "detached HEAD".into(),
        _ => format!("ref {name}"),
    }
}

/// Makes a name such as `refs/heads/restored-main-1a2b3c4`. It has no further `/`, so that no other ref is in its way.
fn other_name(name: &str, word: &str, tip: &str) -> String {
    let place = if name.starts_with(TAGS) { TAGS } else { BRANCHES };
    format!(
        "{place}{word}-{}-{}",
        name.strip_prefix(place).unwrap_or(name).replace('/', "-"),
        abbreviated(tip)
    )
}
