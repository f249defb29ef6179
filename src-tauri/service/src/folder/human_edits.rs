//! Looks for signs that a person is at work in a folder.

use std::{path::Path, time::SystemTime};

use drover_agents::adapter::Env;
use drover_engine::FolderActivity;
use drover_protocol::Time;
use drover_workspace::{Git, Touched, Unfinished};

use crate::machine::Machine;

/// Finds the newest edit, and any merge or rebase under way. It blocks.
pub fn check(machine: &Machine, folder: &Path) -> FolderActivity {
    let Touched { newest_edit, unfinished } = Git::new(Env::clone(&machine.env)).last_touched(folder);
    let time = |at: SystemTime| {
        Time(at.duration_since(SystemTime::UNIX_EPOCH).map_or(0, |since| since.as_millis() as i64))
    };
    let name = |what| if what == Unfinished::Merge { "merge" } else { "rebase" };
    FolderActivity {
        edit: newest_edit.map(|(at, path)| (time(at), path.to_string_lossy().into_owned())),
        unfinished: unfinished.map(|(what, at)| (time(at), name(what).to_owned())),
    }
}
