//! The `.geminiignore` of the user's own checkout. Gemini CLI obeys only the one in the folder that it works in,
//! and a worktree lacks one that is not committed.

use std::path::PathBuf;

use drover_protocol::session::{Action, Failure};
use globset::GlobSet;

use super::files::Files;
use crate::{adapter::paths, settings};

const NAME: &str = ".geminiignore";

pub struct Ignore {
    file: PathBuf,
    folder: PathBuf,
    lines: Vec<(String, GlobSet)>,
}

impl Ignore {
    pub fn of_checkout(files: &Files) -> Result<Option<Self>, Failure> {
        let [folder, checkout] = &files.project_folders[..] else { return Ok(None) };
        let file = checkout.join(NAME);
        let Some(text) = settings::read_text(&file)? else { return Ok(None) };
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        // As in a `.gitignore`, a line that is not a valid pattern matches nothing.
        let lines = lines.filter_map(|line| Some((line.to_owned(), matcher(line)?))).collect();
        Ok(Some(Self { file, folder: folder.clone(), lines }))
    }

    /// A sentence that names the line which hides what `action` reads.
    pub fn refusal(&self, action: &Action) -> Option<String> {
        let Action::Read { paths: written, .. } = action else { return None };
        let read: Vec<_> = written.iter().map(|path| paths::normalize(&self.folder.join(path))).collect();
        let inside = read.iter().filter_map(|path| path.strip_prefix(&self.folder).ok());
        let mut parts = inside.flat_map(|path| path.ancestors()).filter(|part| !part.as_os_str().is_empty());
        let line = parts.find_map(|part| {
            let (line, _) = self.lines.iter().rfind(|(_, matcher)| matcher.is_match(part))?;
            (!line.starts_with('!')).then_some(line)
        })?;
        Some(format!("The line `{line}` in {} hides this from Gemini CLI.", self.file.display()))
    }
}

/// As in a `.gitignore`, a pattern with no slash but at its end matches at any depth.
fn matcher(line: &str) -> Option<GlobSet> {
    let pattern = line.trim_start_matches('!').trim_end_matches('/');
    let pattern = match pattern.contains('/') {
        true => pattern.trim_start_matches('/').to_owned(),
        false => format!("**/{pattern}"),
    };
    paths::matcher(&pattern).ok()
}
