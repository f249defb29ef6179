//! From the private folder to the real repository: decides which changes to refs are the task's to make.

use std::collections::BTreeSet;

use super::{
    Book, PrivateGit,
    checkout::{has_user_moved, read_state, state_digest},
    objects::Quarantine,
    refs::{RealRefs, Refs, is_branch_or_tag, is_id, short_name},
    those_that_pass, unless_refused,
};
use crate::{Result, files::name_some};

pub(super) const REFLOG_MESSAGE: &str = "drover: work from the sandbox";

/// What becomes of the task's change to a branch or a tag.
#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Apply,
    /// The user has changed or is using that name, so the task's side gets another.
    SaveAside,
    DropMove,
    DropDeletion,
}

struct Change<'a> {
    name: &'a str,
    /// None for a deletion.
    id: Option<&'a str>,
    verdict: Verdict,
}

impl PrivateGit {
    pub(super) fn bring_over(&self, book: &mut Book) -> Result<()> {
        let private = self.open_private()?;
        let Some(refs) = self.private_refs(&private) else {
            if !book.is_wrecked {
                book.is_wrecked = true;
                book.notes.push(
                    "The task damaged its copy of the git folder, so its latest commits and its stash are lost, \
                     but its files and your repository are not."
                        .into(),
                );
            }
            return book.save(&self.folder);
        };
        let state = private.enter(&self.layout.admin).map(|admin| read_state(&admin)).unwrap_or_default();
        let index = private.stamp(&self.layout.in_admin("index"));
        if refs == book.private && state_digest(&state) == book.state && index == book.index {
            return Ok(());
        }

        let mut real = self.real_refs()?;
        let is_checkout_ours = self.layout.has_worktree() && !has_user_moved(book, &refs, &real.refs);
        let quarantine = Quarantine::new(self, &private)?;
        quarantine.bring_lfs(&private)?;
        self.publish_refs(book, &refs, &mut real, &quarantine)?;
        if is_checkout_ours {
            self.publish_checkout(book, &private, &refs, &state, &real, &quarantine)?;
        } else if let Some(id) =
            refs.get("HEAD").filter(|id| is_id(id) && book.private.get("HEAD") != Some(id))
            && quarantine.bring(&[id], None)?
        {
            // No branch holds what the task committed on a detached HEAD.
            let name = self.save_aside("HEAD", id)?;
            book.notes
                .push(format!("The worktree was moved outside the task, so its HEAD is saved as {name}."));
        }
        book.private = refs;
        book.state = state_digest(&state);
        book.index = index;
        book.save(&self.folder)
    }

    /// Publishes branches and tags, and keeps `real` up to date.
    fn publish_refs(
        &self,
        book: &mut Book,
        refs: &Refs,
        real: &mut RealRefs,
        objects: &Quarantine,
    ) -> Result<()> {
        let before = real.clone();
        let changes = changes(book, refs, &before);
        let with = |verdict| changes.iter().filter(move |change| change.verdict == verdict);
        let wanted: Vec<_> = with(Verdict::Apply).chain(with(Verdict::SaveAside)).collect();
        let whole = those_that_pass(wanted.clone(), |changes| {
            objects.bring(&changes.iter().filter_map(|change| change.id).collect::<Vec<_>>(), None)
        })?;
        let to_apply: Vec<_> =
            whole.iter().copied().filter(|change| change.verdict == Verdict::Apply).collect();

        // New names are claimed first. After a crash they would otherwise look like the user's.
        book.created.extend(to_apply.iter().map(|change| change.name.to_owned()));
        book.created.retain(|name| book.branch.as_ref() != Some(name));
        book.save(&self.folder)?;
        for change in those_that_pass(to_apply, |changes| self.swap(changes, &real.refs))? {
            match change.id {
                Some(id) => real.refs.insert(change.name.into(), id.into()),
                None => real.refs.remove(change.name),
            };
        }
        book.created.retain(|name| real.refs.contains_key(name));
        // The next swap starts from what both sides now agree on.
        book.real.retain(|name, _| real.refs.contains_key(name) || refs.contains_key(name));
        let agreed =
            refs.iter().filter(|(name, id)| is_branch_or_tag(name) && real.refs.get(*name) == Some(id));
        book.real.extend(agreed.map(|(name, id)| (name.clone(), id.clone())));

        let mut saved = Vec::new();
        for change in &whole {
            if let Some(id) = change.id.filter(|id| real.refs.get(change.name).is_none_or(|now| now != id)) {
                saved.push(format!("{} as {}", short_name(change.name), self.save_aside(change.name, id)?));
            }
        }
        // Commits that the task has made on a branch of the user's would otherwise be lost.
        for change in with(Verdict::DropMove) {
            if let Some(id) = change.id
                && objects.bring(&[id], None)?
                && self.is_on_no_ref(id)?
            {
                saved.push(format!("{} as {}", short_name(change.name), self.save_aside(change.name, id)?));
            }
        }
        let whole: BTreeSet<_> = whole.iter().map(|change| change.name).collect();
        let name = |change: &Change| short_name(change.name).to_owned();
        let damaged = wanted.into_iter().filter(|change| !whole.contains(change.name));
        let sentences: [(&str, Vec<String>); 4] = [
            (
                "The task may not move your branches and tags, so these stay as they were",
                with(Verdict::DropMove).map(name).collect(),
            ),
            (
                "The task may not delete these branches and tags, so they stay",
                with(Verdict::DropDeletion).map(name).collect(),
            ),
            (
                "These names were changed or in use outside the task, so its side is saved under another",
                saved,
            ),
            (
                "Git found the task's commits damaged or incomplete, so these were left out",
                damaged.map(name).collect(),
            ),
        ];
        for (sentence, names) in sentences.iter().filter(|(_, names)| !names.is_empty()) {
            book.notes.push(format!("{sentence}: {}.", name_some(names)));
        }
        Ok(())
    }

    /// Applies all of the changes if each ref still has its value in `real`, or else none.
    fn swap(&self, changes: &[&Change], real: &Refs) -> Result<bool> {
        let command = |Change { name, id, .. }: &&Change| match (id, real.get(*name)) {
            (Some(new), Some(old)) => format!("update {name} {new} {old}\n"),
            (Some(new), None) => format!("create {name} {new}\n"),
            (None, Some(old)) => format!("delete {name} {old}\n"),
            (None, None) => String::new(),
        };
        let call = self.call("update-ref --no-deref --stdin -m").arg(REFLOG_MESSAGE);
        Ok(unless_refused(call.input(changes.iter().map(command).collect::<String>()).run())?.is_some())
    }

    fn is_on_no_ref(&self, id: &str) -> Result<bool> {
        let holders = unless_refused(self.call("for-each-ref --count=1 --contains").arg(id).run())?;
        Ok(holders.is_some_and(|holders| holders.is_empty()))
    }

    /// Gives `id` a name made from itself, and returns that.
    fn save_aside(&self, name: &str, id: &str) -> Result<String> {
        let aside = format!("drover-saved-{}", &id[..12]);
        let is_commit = self.call("cat-file -t").arg(id).line()? == "commit";
        let kind = if is_commit && !name.starts_with("refs/tags/") { "heads" } else { "tags" };
        let full_name = format!("refs/{kind}/{aside}");
        if self.call("rev-parse -q --verify").arg(&full_name).line_if_any()?.is_none() {
            self.call("update-ref --no-deref -m").args([REFLOG_MESSAGE, &full_name, id, ""]).run()?;
        }
        Ok(aside)
    }
}

/// The task's changes to branches and tags that the real repository does not have.
fn changes<'a>(book: &Book, refs: &'a Refs, real: &'a RealRefs) -> Vec<Change<'a>> {
    let names: BTreeSet<_> =
        refs.keys().chain(real.refs.keys()).filter(|name| is_branch_or_tag(name)).collect();
    let mut changes = Vec::new();
    for name in names {
        let value = refs.get(name);
        let is_new = value != book.private.get(name) && value != real.refs.get(name);
        if is_new && value.is_none_or(|value| is_id(value)) {
            let verdict = judge(book, real, name, value.is_none());
            changes.push(Change { name, id: value.map(String::as_str), verdict });
        }
    }
    changes
}

fn judge(book: &Book, real: &RealRefs, name: &str, is_deletion: bool) -> Verdict {
    let seen = book.real.get(name);
    let is_untouched = real.refs.get(name) == seen && !real.in_use.contains(name);
    if is_deletion {
        return if book.created.contains(name) && is_untouched {
            Verdict::Apply
        } else {
            Verdict::DropDeletion
        };
    }
    if book.is_tasks(name) {
        return if is_untouched { Verdict::Apply } else { Verdict::SaveAside };
    }
    if seen.is_some() {
        return Verdict::DropMove;
    }
    // A new tag called `main` would take that name from the user's branch.
    let namesakes = ["heads", "tags", "remotes"].map(|kind| format!("refs/{kind}/{}", short_name(name)));
    let is_taken =
        namesakes.iter().any(|other| real.refs.contains_key(other) && !book.created.contains(other));
    if is_taken { Verdict::SaveAside } else { Verdict::Apply }
}
