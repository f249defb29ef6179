//! Sets each of the engine's effects going.

use drover_agents::discovery;
use drover_engine::{Effect, Input};
use drover_protocol::RunId;
use tokio::sync::mpsc;
use tracing::Instrument;

use super::Writer;
use crate::{
    github,
    judge::{Judgement, judge},
    run, sandbox, trigger,
};

/// A CLI takes a core for a while to start, and the window or the first run needs it more.
const ROUTINE_PROBE_DELAY: std::time::Duration = std::time::Duration::from_secs(3);

impl Writer {
    pub(super) fn carry_out(&mut self, mut effect: Effect) {
        self.secrets.screen_effect(&mut effect);
        match effect {
            Effect::StartEarly(launch) => {
                let _inside = self.tasks.enter();
                let machine = self.machine.with_terminal(&launch.terminal_env);
                self.early.insert(launch.run.clone(), run::Early::start(*launch, machine));
            }
            Effect::CallOff { run } => {
                if let Some(early) = self.early.remove(&run) {
                    self.tasks.spawn(early.call_off());
                }
            }
            Effect::Launch(launch) => {
                let (early, machine) =
                    (self.early.remove(&launch.run), self.machine.with_terminal(&launch.terminal_env));
                let (control, orders) = mpsc::unbounded_channel();
                self.runs.retain(|_, control| !control.is_closed());
                self.runs.insert(launch.run.clone(), control);
                let span = tracing::info_span!("run", id = %launch.run);
                self.tasks.spawn(
                    run::drive(*launch, early, machine, self.mailbox.clone(), orders).instrument(span),
                );
            }
            Effect::Stop { run } => self.tell(&run, run::Control::Stop),
            Effect::Steer { run, steer } => self.tell(&run, run::Control::Steer(steer)),
            Effect::SweepAttachments { kept, dropped } => {
                let home = self.machine.home.clone();
                self.tasks.spawn_blocking(move || crate::attachment::sweep(&home, &kept, &dropped));
            }
            Effect::Decide { run, request, decision, outside } => {
                self.tell(&run, run::Control::Decide { request, decision, outside })
            }
            Effect::Judge { run, request, folder, rules, sandboxed } => {
                let (machine, mailbox, tasks) =
                    (self.machine.clone(), self.mailbox.clone(), self.tasks.clone());
                self.tasks.spawn_blocking(move || {
                    let Judgement { verdict, always, may_leave } =
                        judge(&machine, &request.action, &folder, &rules, sandboxed);
                    tasks.spawn(mailbox.insist(Input::Judged { run, request, verdict, always, may_leave }));
                });
            }
            Effect::ScanFolder { run, folder } => {
                let (machine, mailbox, tasks) =
                    (self.machine.clone(), self.mailbox.clone(), self.tasks.clone());
                self.tasks.spawn_blocking(move || {
                    let found = crate::folder::human_edits::check(&machine, &folder);
                    tasks.spawn(mailbox.insist(Input::FolderScanned { run, found }));
                });
            }
            Effect::Probe { runtime, kind, known, program, terminal_env, can_wait } => {
                let env = discovery::with_terminal(&self.machine.env, &terminal_env);
                let (env, mailbox) = (discovery::with_folder_of(&program, env), self.mailbox.clone());
                self.tasks.spawn(async move {
                    if can_wait {
                        tokio::time::sleep(ROUTINE_PROBE_DELAY).await;
                    }
                    let health = discovery::probe(kind, known, &program, &env).await;
                    mailbox.send(Input::Probed { runtime, program, health }).await
                });
            }
            Effect::Job { id, job, terminal_env } => self.jobs.start(
                id,
                *job,
                self.machine.with_terminal(&terminal_env),
                self.mailbox.clone(),
                &self.tasks,
            ),
            Effect::Try { wakeup, shell, terminal_env, rules } => {
                let machine = self.machine.with_terminal(&terminal_env);
                let (tried, mailbox) = (trigger::try_condition(machine, shell, rules), self.mailbox.clone());
                self.tasks
                    .spawn(async move { mailbox.insist(Input::Tried { wakeup, result: tried.await }).await });
            }
            Effect::DropSandbox { task } => {
                if let Some(folder) = sandbox::task_folder::set_aside(&self.machine.home, task) {
                    self.tasks.spawn_blocking(move || {
                        if let Err(problem) = drover_workspace::remove_tree(&folder) {
                            tracing::warn!(%task, "its temp folder stays until the next start: {problem}");
                        }
                    });
                }
            }
            Effect::LookAtPullRequest { task, question, terminal_env } => {
                let (env, mailbox) = (self.machine.with_terminal(&terminal_env).env, self.mailbox.clone());
                self.tasks.spawn(async move {
                    let address = question.address.clone();
                    let answer = github::look_at_pull_request(&env, question).await;
                    mailbox.insist(Input::PullRequestSeen { task, address, answer }).await
                });
            }
            Effect::LookAtLabel { automation, question, terminal_env } => {
                let (env, mailbox) = (self.machine.with_terminal(&terminal_env).env, self.mailbox.clone());
                self.tasks.spawn(async move {
                    let label = question.label.clone();
                    let answer = github::look_at_label(&env, question).await;
                    mailbox.insist(Input::LabelSeen { automation, label, answer }).await
                });
            }
            Effect::Listen(listening) => self.triggers.listen(listening),
            Effect::StopJob { id } => self.ending_jobs.push(Box::pin(self.jobs.stop(id))),
            Effect::ReplyLater { job } => self.asked = Some(job),
            Effect::Reply { job, reply } => drop(self.askers.remove(&job).map(|asker| asker.send(reply))),
            Effect::Exit => self.exiting = true,
        }
    }

    /// A run that no longer listens has ended, and the engine is about to hear so.
    fn tell(&self, run: &RunId, order: run::Control) {
        let _ = self.runs.get(run).map(|control| control.send(order));
    }
}
