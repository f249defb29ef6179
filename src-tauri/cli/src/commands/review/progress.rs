//! Shows the steps of a merge or a pull request while the command waits for it.

use std::thread;

use drover_protocol::{GetHistory, HistoryKind, TaskId};

use crate::{
    Result,
    app::App,
    follow::POLL_INTERVAL,
    output::{Out, dim},
};

pub fn shown<T>(app: &App, task: TaskId, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let client = app.client.clone();
    let mut after = client.ask(GetHistory { task, after: None })?.last().map(|event| event.id);
    let (working, ended) = std::sync::mpsc::channel::<()>();
    let printer = thread::spawn(move || {
        loop {
            let is_last =
                ended.recv_timeout(POLL_INTERVAL) != Err(std::sync::mpsc::RecvTimeoutError::Timeout);
            for event in client.ask(GetHistory { task, after }).unwrap_or_default() {
                after = Some(event.id);
                if event.kind == HistoryKind::Progress {
                    Out::stderr().line(dim(format!("· {}", event.message)));
                }
            }
            if is_last {
                return;
            }
        }
    });
    let result = work();
    drop(working);
    let _ = printer.join();
    result
}
