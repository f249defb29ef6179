//! Several tries at the same work, side by side.

use std::collections::{BTreeMap, BTreeSet};

use drover_protocol::{ChangedFile, EvidenceKind, GetChanges, GetTask, Problem, TaskDetail, TaskId, display};
use serde::Serialize;

use super::diff;
use crate::{
    Result,
    app::{App, Exit},
    output::{Line, Out, bad, bold, dim, format, good, warn},
};

#[derive(Serialize)]
struct Try {
    task: TaskDetail,
    files: Vec<ChangedFile>,
}

impl Try {
    fn check(&self) -> Line {
        match self.task.evidence.iter().rfind(|evidence| evidence.kind == EvidenceKind::Check) {
            None => dim("-"),
            Some(_) if self.task.task.evidence_outdated => warn("outdated"),
            Some(check) if check.passed => good("passed"),
            Some(_) => bad("failed"),
        }
    }

    fn size(&self) -> Line {
        let total =
            |count: fn(&ChangedFile) -> u32| self.files.iter().map(count).fold(0, u32::saturating_add);
        Line::from(display::count(self.files.len(), "file"))
            + " "
            + diff::counts(total(|file| file.added), total(|file| file.removed))
    }
}

pub fn run(app: &App, mut tasks: Vec<TaskId>) -> Result<Exit> {
    if let [task] = tasks[..] {
        tasks.extend(app.read(GetTask { task })?.alternatives.iter().map(|other| other.id));
        if tasks.len() == 1 {
            let problem =
                Problem::refused(format!("{task} has no other try."), "Name a second task, or make a try.");
            return Err(problem.with_command(format!("drover task try {task} --assign AGENT")));
        }
    }
    let mut tries = Vec::new();
    for task in tasks {
        app.look_at(Some(task))?;
        let files = app.read(GetChanges { task, ..GetChanges::default() })?.files;
        tries.push(Try { task: app.read(GetTask { task })?, files });
    }
    app.show(&tries, |out| print(out, &tries))
}

fn print(out: &Out, tries: &[Try]) {
    let row = |label: &str, cell: &dyn Fn(&Try) -> Line| {
        Vec::from_iter([dim(label)].into_iter().chain(tries.iter().map(cell)))
    };
    let mut rows = vec![
        row("", &|it| bold(it.task.task.id.to_string())),
        row("Agent", &|it| format::or_dash(it.task.task.assignee.as_ref())),
        row("Model", &|it| format::or_dash(it.task.task.model.as_ref())),
        row("Activity", &|it| format::activity(&it.task.task)),
        row("Check", &Try::check),
        row("Warnings", &|it| it.task.task.warnings.len().to_string().into()),
        row("Est. cost", &|it| display::spend(it.task.totals.spend).into()),
        row("Time", &|it| display::duration(it.task.totals.working_ms).into()),
        row("Changes", &Try::size),
        Vec::new(),
    ];
    let by_path = Vec::from_iter(
        tries.iter().map(|it| BTreeMap::from_iter(it.files.iter().map(|file| (&file.path, file)))),
    );
    for path in BTreeSet::from_iter(by_path.iter().flat_map(BTreeMap::keys)) {
        let files = Vec::from_iter(by_path.iter().map(|files| files.get(path)));
        let versions = BTreeSet::from_iter(files.iter().map(|file| file.map(|file| &file.version)));
        let sizes = files.iter().map(|file| file.map_or_else(|| dim("-"), |file| diff::size(file)));
        let same = (versions.len() == 1).then(|| dim("the same"));
        rows.push([Line::from(path)].into_iter().chain(sizes).chain(same).collect());
    }
    let width =
        |column: usize| rows.iter().filter_map(|row| row.get(column)).map(Line::width).max().unwrap_or(0);
    let widths = Vec::from_iter((0..tries.len() + 2).map(width));
    for row in &rows {
        let mut line = Line::default();
        for (column, cell) in row.iter().enumerate() {
            let gap = if column + 1 < row.len() { widths[column] + 3 - cell.width() } else { 0 };
            line = line + cell.clone() + " ".repeat(gap);
        }
        out.line(line);
    }
    out.gap();
    out.line(dim("  Next: drover diff TASK for the lines, then drover merge the one to keep"));
}
