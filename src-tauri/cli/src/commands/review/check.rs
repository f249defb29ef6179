use drover_protocol::{Change, CheckTask, GetTask, TaskId};

use crate::{
    Result,
    app::{App, Exit},
    commands::{batch, report, wait},
    follow::Follower,
    output::{Out, dim, format},
};

pub fn run(app: &App, task: TaskId) -> Result<Exit> {
    let started = app.change(CheckTask { task })?;
    if started.batch.is_some() {
        return batch::show_start(app, task);
    }
    Out::stderr().line(dim(format!("· {}", started.activity.message)));
    let mut follower = Follower::new(app, None);
    loop {
        let mut detail = app.read(GetTask { task })?;
        if let Some(exit) = wait::outcome(&mut follower, &detail.task) {
            // The check itself may have changed a file.
            app.look_at(Some(task))?;
            detail = app.read(GetTask { task })?;
            app.show(&detail, |out| {
                format::standing(out, &detail.task);
                report::print_evidence(out, &detail);
            })?;
            let has_failed = detail.evidence.last().is_some_and(|last| !last.passed);
            return Ok(if has_failed && exit == Exit::Done { Exit::Failed } else { exit });
        }
        follower.pause(|change| *change == Change::Task { task });
    }
}
