use drover_protocol::{CleanUp, GetDiskUse, display::bytes};

use crate::{
    Result,
    app::{App, Exit},
    output::{Line, bold, dim, format, warn},
};

pub fn run(app: &App, clean: bool) -> Result<Exit> {
    if clean {
        app.change(CleanUp {})?;
    }
    let disk = app.read(GetDiskUse {})?;
    let bound = disk.checkpoints_bytes_max.map(|max| format!(" of {} (max_checkpoint_gb)", bytes(max)));
    app.show(&disk, |out| {
        out.fields([
            ("Database", Some(Line::from(bytes(disk.database_bytes)) + dim(" (tasks and transcripts)"))),
            ("Database backups", (disk.backups_bytes > 0).then(|| bytes(disk.backups_bytes).into())),
            ("Checkpoints", Some(Line::from(bytes(disk.checkpoints_bytes)) + dim(bound.unwrap_or_default()))),
            ("Worktrees", Some(bytes(disk.worktrees_bytes).into())),
            ("Scratch and temp folders", Some(bytes(disk.scratch_bytes).into())),
        ]);
        for folder in &disk.kept {
            out.gap();
            out.line(warn("! kept  ") + bold(folder.task.to_string()) + "  " + format::path(&folder.path));
            out.block("  ", folder.note.as_deref().unwrap_or_default());
        }
    })
}
