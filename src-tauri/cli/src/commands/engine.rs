use drover_protocol::EngineStatus;
use drover_service::launch;

use crate::{
    Result,
    app::{App, Exit},
    output::format::{self, done},
};

fn status(app: &App, pid: Option<u32>) -> EngineStatus {
    EngineStatus { alive: pid.is_some(), pid, data_folder: app.home.folder().display().to_string() }
}

pub fn start(app: &App) -> Result<Exit> {
    let before = app.client.engine_pid()?;
    let pid = launch::start_daemon(&app.home)?;
    let already = if before == Some(pid) { "already " } else { "" };
    app.show(&status(app, Some(pid)), |out| {
        out.line(done(format!("Drover is {already}running (pid {pid}).")))
    })
}

pub fn shutdown(app: &App) -> Result<Exit> {
    let was_alive = launch::shutdown(&app.home)?;
    app.show(&status(app, None), |out| {
        out.line(done(if was_alive { "Drover has shut down." } else { "Drover was not running." }));
    })
}

pub fn daemon(app: &App, supervised: bool) -> Result<Exit> {
    drover_service::daemon::run(app.home.clone(), supervised, || {
        if !app.json {
            let logs = format::path(&app.home.logs().to_string_lossy());
            app.out.line(done(format!(
                "Drover is running (pid {}), and logs to {logs}. Ctrl-C shuts it down.",
                std::process::id()
            )));
        }
    })?;
    app.show(&status(app, None), |out| out.line(done("Drover has shut down.")))
}
