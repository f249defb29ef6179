//! Claude Code's command line.
//!
//! It runs a repository's hooks and MCP servers unasked unless its settings come from the user alone. That
//! also hides the repository's instructions, so they are brought back here.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use drover_protocol::{limits, session::Launch};

use crate::adapter::{Invocation, instructions};

const FLAGS: &str = "-p --input-format stream-json --output-format stream-json --verbose \
                     --include-partial-messages --permission-prompt-tool stdio --permission-mode manual \
                     --setting-sources user";
const BRIEF_FILE: &str = "brief.md";
const SUBFOLDERS: &str =
    "A subfolder may have a CLAUDE.md or AGENTS.md of its own. Read it before you work there.";

pub fn invocation(launch: &Launch, private: &Path) -> Invocation {
    let Launch { folder, brief, model, resume, .. } = launch;
    let mut invocation = Invocation::with_flags(FLAGS);
    let args = &mut invocation.args;
    args.extend(instructions::folders(folder).iter().map(|folder| format!("--add-dir={}", folder.display())));
    args.push(format!("--append-system-prompt-file={}", private.join(BRIEF_FILE).display()));
    args.extend(model.iter().map(|model| format!("--model={model}")));
    args.extend(resume.iter().map(|session| format!("--resume={}", session.id)));
    // This reads CLAUDE.md from the added folders, but not AGENTS.md.
    invocation.env.insert("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD".to_owned(), "1".to_owned());
    let files = instructions::files(folder, &["CLAUDE.md", "AGENTS.md"]).into_iter();
    let quoted = files.filter(|path| path.ends_with("AGENTS.md")).filter_map(quote);
    let parts: Vec<_> = [brief.clone(), SUBFOLDERS.to_owned()].into_iter().chain(quoted).collect();
    invocation.files.push((BRIEF_FILE, parts.join("\n\n")));
    invocation
}

fn quote(path: PathBuf) -> Option<String> {
    let mut bytes = Vec::new();
    File::open(&path).ok()?.take(limits::TEXT_BYTES as u64).read_to_end(&mut bytes).ok()?;
    Some(format!(
        "The project's instructions, from {}:\n\n{}",
        path.display(),
        String::from_utf8_lossy(&bytes)
    ))
}
