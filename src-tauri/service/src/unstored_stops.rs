//! The stops that the database could not store, as on a full disk, until it can.
//!
//! Each is also an empty file whose name says what to stop. That needs no room for data, and outlasts the engine.

use std::{fs, io, path::PathBuf};

use drover_engine::StopTarget;
use drover_protocol::{Problem, RunId};

use crate::{Home, home::private_folder};

pub struct UnstoredStops {
    folder: PathBuf,
    targets: Vec<StopTarget>,
}

impl UnstoredStops {
    /// Reads those that the last engine left. The folder is made now, as there may be no room for it later.
    pub fn load(home: &Home) -> Self {
        let folder = home.unstored_stops();
        let entries = private_folder(&folder).and_then(|()| fs::read_dir(&folder));
        let entries =
            entries.inspect_err(|error| tracing::warn!("{} cannot be used: {error}", folder.display()));
        let targets = entries
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|entry| target_of(entry.file_name().to_str()?));
        Self { targets: targets.collect(), folder }
    }

    pub fn first(&self) -> Option<StopTarget> {
        self.targets.first().cloned()
    }

    /// On an error it is still remembered, but only for as long as this engine lives.
    pub fn add(&mut self, target: &StopTarget) -> io::Result<()> {
        if !self.targets.contains(target) {
            self.targets.push(target.clone());
        }
        fs::File::create(self.folder.join(file_name(target))).map(drop)
    }

    pub fn remove(&mut self, target: &StopTarget) {
        self.targets.retain(|other| other != target);
        if let Err(error) = fs::remove_file(self.folder.join(file_name(target))) {
            tracing::warn!(?target, "the note of a stop could not be removed: {error}");
        }
    }
}

/// The reply to such a stop, once its processes have ended. `cause` is why it could not be stored.
pub fn reply(target: &StopTarget, cause: Problem, outlasts_engine: bool) -> Problem {
    let what = match target {
        StopTarget::Task(task) => task.to_string(),
        StopTarget::Run(run) => format!("Run {}", run.short()),
        StopTarget::All => "Every task".to_owned(),
    };
    let condition = if outlasts_engine { "" } else { ", if it has not been shut down by then" };
    let message = format!("{what} has stopped, but that is not recorded yet. {}", cause.message);
    let advice = format!("{} Drover then records the stop{condition}, and retries nothing.", cause.advice);
    Problem::new(cause.code, message, advice)
}

fn file_name(target: &StopTarget) -> String {
    match target {
        StopTarget::Task(task) => format!("task-{task}"),
        StopTarget::Run(run) => format!("run-{run}"),
        StopTarget::All => "all".to_owned(),
    }
}

fn target_of(file_name: &str) -> Option<StopTarget> {
    match file_name.split_once('-') {
        Some(("task", task)) => task.parse().ok().map(StopTarget::Task),
        Some(("run", run)) => Some(StopTarget::Run(RunId(run.to_owned()))),
        _ => (file_name == "all").then_some(StopTarget::All),
    }
}

#[cfg(test)]
mod tests {
    use drover_protocol::TaskId;

    use super::*;

    #[test]
    fn the_next_engine_finds_every_kind_of_stop_until_it_is_removed() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path().into());
        for target in [StopTarget::Task(TaskId(12)), StopTarget::Run(RunId("ab-cd".into())), StopTarget::All]
        {
            UnstoredStops::load(&home).add(&target).unwrap();
            let mut stops = UnstoredStops::load(&home);
            assert_eq!(stops.first().as_ref(), Some(&target));
            stops.remove(&target);
            assert_eq!((stops.first(), UnstoredStops::load(&home).first()), (None, None));
        }
    }
}
