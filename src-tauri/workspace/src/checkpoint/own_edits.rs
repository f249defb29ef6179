//! Tells a task's edits in place from those that the user made to the same files before, between or after its runs.

use std::{collections::BTreeMap, fs, path::Path};

use bstr::ByteSlice;
use drover_protocol::{ChangedFile, LeftPath, LeftReason};

use super::{Changed, Snapshot, Store};
use crate::{
    Result, ToCommit,
    commit::Part,
    diff::TreeEntry,
    files::At,
    git::text,
    spelling::{from_folder, from_top},
};

/// A file's bytes, if it exists.
type Content = Option<Vec<u8>>;
/// Entries by their path from the task's folder.
type Entries = BTreeMap<String, TreeEntry>;

impl Store {
    /// Works out what a commit of the work should hold. Also returns the changed files that no checkpoint holds, since
    /// nothing shows who changed those.
    pub fn to_commit(&self, changed: &Changed) -> Result<(ToCommit, Vec<LeftPath>)> {
        let git = &self.all.git;
        let repository = git.repository(&self.folder)?;
        let (top, prefix) = (&repository.top, text(&repository.prefix));
        let paths: Vec<_> = changed.files.iter().flat_map(ChangedFile::paths).collect();
        let head = match git.commit_of(top, "HEAD")? {
            Some(head) => entries(git.call(top, "ls-tree -r -z").arg(head).records()?, &prefix, &paths),
            None => Entries::new(),
        };
        let now = self.now()?;
        // The start and the end of each span, and then the present.
        let mut states = Vec::new();
        for snapshot in changed.spans.iter().flat_map(|(from, to)| [from, to]).chain([&now.snapshot]) {
            states.push(self.entries_of(snapshot, &paths)?);
        }

        let mut work = ToCommit::default();
        for file in &changed.files {
            // A renamed file is followed through both its names.
            let path = &file.path;
            let first_name = file.old_path.as_ref().filter(|_| !head.contains_key(path)).unwrap_or(path);
            work.whole.extend(file.old_path.clone());
            let versions: Vec<_> = [&head]
                .into_iter()
                .chain(&states)
                .map(|state| state.get(path).or(state.get(first_name)))
                .collect();
            // These pairs are around the times when no run was at work.
            let is_only_tasks = versions.chunks(2).all(|pair| pair[0] == pair[1]);
            let is_plain = versions.iter().flatten().all(|entry| entry.mode.starts_with("100"));
            if is_only_tasks || !is_plain {
                work.whole.push(path.clone());
                continue;
            }
            let read = |entry: &TreeEntry| self.call("cat-file blob").arg(&entry.id).run();
            let mut contents =
                versions[1..].iter().map(|entry| entry.map(read).transpose()).collect::<Result<Vec<_>>>()?;
            let on_disk = contents.pop().flatten();
            let read_head = |entry| self.as_on_disk(top, &from_top(&prefix, first_name), entry, &on_disk);
            let committed = versions[0].map(read_head).transpose()?;
            match (self.without_others_edits(&committed, &contents, &on_disk)?, versions[versions.len() - 1])
            {
                (Some(Some(bytes)), Some(entry))
                    if Some(&bytes) != on_disk.as_ref() && versions[0].is_some() =>
                {
                    work.parts.push(Part { path: path.clone(), mode: entry.mode.clone(), bytes })
                }
                (Some(content), _) if content == committed && content != on_disk => {}
                (content, _) => {
                    if content != Some(on_disk) {
                        work.mixed.push(path.clone());
                    }
                    work.whole.push(path.clone());
                }
            }
        }

        let dirty: Vec<_> =
            git.status(top)?.iter().map(|entry| from_folder(&prefix, &text(&entry.path))).collect();
        let mut unknown = now.skipped;
        unknown.retain(|left| {
            !work.whole.contains(&left.path) && dirty.iter().any(|path| path.starts_with(&left.path))
        });
        // `ls-files -v` gives these a tag of `S` or in lower case, and git does not see their changes.
        for line in git.call(top, "ls-files -v -z").records()? {
            if let [b'S' | b'a'..=b'z', b' ', path @ ..] = &line[..]
                && let path = from_folder(&prefix, &text(path))
                && work.whole.contains(&path)
            {
                unknown.push(LeftPath { path, reason: LeftReason::MarkedUnchanged });
            }
        }
        Ok((work, unknown))
    }

    /// Reads a committed file in the form that it has on the disk, since a checkpoint has it so.
    fn as_on_disk(&self, top: &Path, path: &str, entry: &TreeEntry, on_disk: &Content) -> Result<Vec<u8>> {
        let git = &self.all.git;
        let bytes = git.call(top, "cat-file --filters").arg(format!("HEAD:{path}")).run()?;
        // With `core.autocrlf=input`, git takes the CRs off on the way in and does not put them back.
        if on_disk.as_ref().is_some_and(|on_disk| on_disk.contains_str("\r\n")) {
            let with_returns = bytes.replace("\n", "\r\n");
            if git.call(top, "hash-object --stdin --path").arg(path).input(&with_returns).line()? == entry.id
            {
                return Ok(with_returns);
            }
        }
        Ok(bytes)
    }

    /// Applies each span's change to the committed file. Returns `None` if one overlaps an edit of the user's, or if the
    /// file on the disk no longer holds them all.
    fn without_others_edits(
        &self,
        committed: &Content,
        spans: &[Content],
        on_disk: &Content,
    ) -> Result<Option<Content>> {
        let mut content = committed.clone();
        for [before, after] in spans.as_chunks().0 {
            let Some(merged) = self.merge_file(before, &content, after)? else { return Ok(None) };
            content = merged;
        }
        let is_intact = self.merge_file(committed, on_disk, &content)?.as_ref() == Some(on_disk);
        Ok(is_intact.then_some(content))
    }

    /// Returns `None` for a conflict.
    fn merge_file(&self, base: &Content, ours: &Content, theirs: &Content) -> Result<Option<Content>> {
        if base == theirs || ours == theirs {
            return Ok(Some(ours.clone()));
        }
        if base == ours {
            return Ok(Some(theirs.clone()));
        }
        let temporary = self.temporary()?;
        let files = ["ours", "base", "theirs"].map(|name| temporary.path().join(name));
        for (file, content) in files.iter().zip([ours, base, theirs]) {
            let Some(bytes) = content else { return Ok(None) };
            fs::write(file, bytes).at(file)?;
        }
        match self.call("merge-file").args(&files).complaint()? {
            Some(_) => Ok(None),
            None => Ok(Some(Some(fs::read(&files[0]).at(&files[0])?))),
        }
    }

    fn entries_of(&self, snapshot: &Snapshot, paths: &[&String]) -> Result<Entries> {
        let manifest = self.manifest(snapshot)?;
        Ok(entries(self.call("ls-tree -r -z").arg(&manifest.tree).records()?, &manifest.prefix, paths))
    }
}

/// Picks `paths` from the output of `ls-tree`, in which the task's folder is at `prefix`.
fn entries(records: Vec<Vec<u8>>, prefix: &str, paths: &[&String]) -> Entries {
    let wanted: BTreeMap<_, _> =
        paths.iter().map(|path| (from_top(prefix, path).into_bytes(), *path)).collect();
    let parse = |record: &Vec<u8>| {
        let (entry, path) = record.split_once_str("\t")?;
        let path = (*wanted.get(path)?).clone();
        let (mode, id) = (text(entry.split_once_str(" ")?.0), text(entry.rsplit_once_str(" ")?.1));
        Some((path, TreeEntry { mode, id }))
    };
    records.iter().filter_map(parse).collect()
}
