//! The `.geminiignore` of the user's own checkout. Gemini CLI obeys only the one in the folder that it works in,
//! and a worktree lacks one that is not committed.

use std::path::PathBuf;

use drover_protocol::session::{Action, Failure, Launch};
use globset::{GlobBuilder, GlobMatcher};

use crate::adapter::acp::settings;

const NAME: &str = ".geminiignore";

pub struct Ignore {
    file: PathBuf,
    folder: PathBuf,
    lines: Vec<(String, GlobMatcher)>,
}

impl Ignore {
    pub fn of_checkout(launch: &Launch) -> Result<Option<Self>, Failure> {
        let Some(file) = settings::project_folders(launch).get(1).map(|checkout| checkout.join(NAME)) else {
            return Ok(None);
        };
        let Some(text) = settings::read_text(&file)? else { return Ok(None) };
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        let lines = lines.filter_map(|line| Some((line.to_owned(), matcher(line)?))).collect();
        Ok(Some(Self { file, folder: launch.folder.clone(), lines }))
    }

    /// A sentence that names the line which hides what `action` reads.
    pub fn refusal(&self, action: &Action) -> Option<String> {
        let Action::Read { paths, .. } = action else { return None };
        let inside = paths.iter().filter_map(|path| path.strip_prefix(&self.folder).ok());
        let mut parts = inside.flat_map(|path| path.ancestors()).filter(|part| !part.as_os_str().is_empty());
        let line = parts.find_map(|part| {
            let (line, _) = self.lines.iter().rfind(|(_, matcher)| matcher.is_match(part))?;
            (!line.starts_with('!')).then_some(line)
        })?;
        Some(format!("The line `{line}` in {} hides this from Gemini CLI.", self.file.display()))
    }
}

/// As in a `.gitignore`, a pattern with no slash but at its end matches at any depth.
fn matcher(line: &str) -> Option<GlobMatcher> {
    let pattern = line.trim_start_matches('!').trim_end_matches('/');
    let pattern = match pattern.contains('/') {
        true => pattern.trim_start_matches('/').to_owned(),
        false => format!("**/{pattern}"),
    };
    Some(GlobBuilder::new(&pattern).literal_separator(true).build().ok()?.compile_matcher())
}
