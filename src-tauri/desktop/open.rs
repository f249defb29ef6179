//! Opens a task's folder or file in the user's own programs. The page names only a task and a path inside its
//! folder. It has none of the shell plugin's permissions, so it cannot choose what runs.

use std::{path::PathBuf, sync::mpsc, thread};

use drover_protocol::{Problem, TaskId};
use drover_service::{
    Client,
    open::{self, Place, Tool},
    program::{Program, START_TIME},
};
use tauri::AppHandle;
use tauri_plugin_shell::{ShellExt, process::CommandEvent};

use crate::bridge::with_home;

/// How much of a program's error output is kept, in case it fails.
const ERROR_BYTES: usize = 4096;

#[tauri::command]
pub async fn open_task_folder(
    app: AppHandle,
    task: TaskId,
    tool: Tool,
    path: Option<PathBuf>,
    line: Option<u32>,
) -> Result<(), Problem> {
    with_home(app.clone(), move |home| {
        let client = Client::new(home.clone());
        let place = Place::of(&client, task)?.inside(&path.unwrap_or_default(), line)?;
        start(&app, &open::plan(&client, &place, tool, false)?.program)
    })
    .await
}

/// Blocks for up to `START_TIME`, to see whether it fails.
fn start(app: &AppHandle, program: &Program) -> Result<(), Problem> {
    let Program { path, args, folder, env, .. } = program;
    let command = app.shell().command(path).args(args).envs(env).env("PWD", folder).current_dir(folder);
    // In a group of its own, it outlives a Ctrl-C in the terminal that Drover was started from.
    let spawned = command.set_process_group(true).set_raw_out(true).spawn();
    let (mut events, _) = spawned.map_err(|error| program.did_not_start(error))?;
    let (tell, ended) = mpsc::channel();
    // Its output is read for as long as it runs, as it would block on a full pipe.
    thread::spawn(move || {
        let mut errors = Vec::new();
        while let Some(event) = events.blocking_recv() {
            match event {
                CommandEvent::Stderr(bytes) if errors.len() < ERROR_BYTES => errors.extend(bytes),
                CommandEvent::Terminated(end) => drop(tell.send((end.code, std::mem::take(&mut errors)))),
                _ => {}
            }
        }
    });
    ended.recv_timeout(START_TIME).map_or(Ok(()), |(code, errors)| program.ended(code, &errors))
}
