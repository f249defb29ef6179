//! What a Stop ends while the database cannot be written to, as on a full disk. Nothing here writes.

use drover_protocol::{Command, RunId, StopAll, StopRun, StopTask, TaskId, Time};

use crate::{Effect, Engine, Result, find, view::View};

/// What a stop command names.
#[derive(Debug, Clone, PartialEq)]
pub enum StopTarget {
    Task(TaskId),
    Run(RunId),
    All,
}

impl From<StopTarget> for Command {
    fn from(target: StopTarget) -> Self {
        match target {
            StopTarget::Task(task) => StopTask { task }.into(),
            StopTarget::Run(run) => StopRun { run: run.0 }.into(),
            StopTarget::All => StopAll {}.into(),
        }
    }
}

impl Engine {
    /// `None` if the command is no stop. Fails if it names something that does not exist.
    pub fn stop_target(&self, command: &Command) -> Result<Option<StopTarget>> {
        Ok(match command {
            Command::StopTask(StopTask { task }) => Some(StopTarget::Task(find::task(&self.db, *task)?.id)),
            Command::StopRun(StopRun { run }) => Some(StopTarget::Run(find::run(&self.db, run)?.uuid)),
            Command::StopAll(_) => Some(StopTarget::All),
            _ => None,
        })
    }

    /// The effects that end the target's processes. The host must hand in the stop command before any other input
    /// once the database can be written to, or the runs would count as failed and be retried.
    pub fn end_processes_of(&self, target: &StopTarget) -> Result<Vec<Effect>> {
        let mut runs = self.db.active_runs()?;
        let mut jobs = self.db.jobs_in_hand()?;
        jobs.retain(|job| job.started && job.task.is_some() && !job.takeover);
        match target {
            StopTarget::Task(task) => {
                let view = View::new(&self.db, self.previous.map_or(Time(0), |now| now.wall), true);
                let mut tasks = view.descendants(&find::task(&self.db, *task)?)?;
                tasks.push(*task);
                runs.retain(|run| tasks.contains(&run.task));
                jobs.retain(|job| job.task.is_some_and(|task| tasks.contains(&task)));
            }
            StopTarget::Run(uuid) => {
                let id = find::run(&self.db, &uuid.0)?.id;
                runs.retain(|run| run.id == id);
                jobs.retain(|job| job.run == Some(id));
            }
            StopTarget::All => {}
        }
        let mut effects = Vec::from_iter(jobs.iter().map(|job| Effect::StopJob { id: job.id }));
        for run in runs {
            effects.push(Effect::CallOff { run: run.uuid.clone() });
            effects.push(Effect::Stop { run: run.uuid });
        }
        Ok(effects)
    }
}
