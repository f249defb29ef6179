//! Lets one run's approved actions out of its sandbox: a command gets a pass, and an edit has its files opened.

use std::{collections::HashMap, io, sync::Arc};

use drover_agents::adapter::Env;
use drover_protocol::{
    RunId,
    session::{Action, PermissionRequest},
};
use tokio::task::JoinSet;

use super::{
    Contained,
    approved_edit::ApprovedEdit,
    gateway::{Gateway, Pass},
    outside_command::Outside,
};
use crate::run::lines::Lines;

/// Dropping it ends the commands that are running outside.
pub struct WayOut {
    outside: Arc<Outside>,
    _serving: JoinSet<()>,
    /// By tool call.
    edits: HashMap<String, Vec<ApprovedEdit>>,
    /// The tool calls whose command has had its pass. A CLI may ask about one call twice.
    with_pass: Vec<String>,
}

impl WayOut {
    /// `env` is what a command has outside. Needs a runtime around it.
    pub fn open(run: &RunId, contained: &Contained, mut env: Env) -> io::Result<Self> {
        let Contained { sandbox, task_folder, git, stage, .. } = contained;
        let (gateway, calls) = Gateway::open(stage, &sandbox.plan)?;
        let temp = task_folder.temp();
        env.insert("TMPDIR".to_owned(), temp.display().to_string());
        let outside = Arc::new(Outside {
            run: run.clone(),
            gateway,
            sandbox: sandbox.clone(),
            env,
            temp,
            git: git.clone(),
        });
        let mut serving = JoinSet::new();
        let shared = outside.clone();
        serving.spawn(async move {
            let mut commands = JoinSet::new();
            let mut calls = Lines::new(calls);
            while let Some(call) = calls.next().await {
                while commands.try_join_next().is_some() {}
                let outside = shared.clone();
                commands.spawn(async move {
                    if let Err(error) = outside.serve(call.text).await {
                        tracing::warn!("a command outside the sandbox was cut off: {error}");
                    }
                });
            }
        });
        Ok(Self { outside, _serving: serving, edits: HashMap::new(), with_pass: Vec::new() })
    }

    /// Opens the way for an action, before its CLI is told to go ahead. `keeper` is the id of the CLI's keeper.
    pub async fn let_out(&mut self, request: PermissionRequest, keeper: u32) -> io::Result<()> {
        let PermissionRequest { call, action, .. } = request;
        let sandbox = &self.outside.sandbox;
        let folder = &sandbox.plan.folder;
        match action {
            Action::Command { command, .. } if self.outside.must_stay_inside(&command) => Ok(()),
            Action::Command { command, cwd } if !self.with_pass.contains(&call) => {
                self.with_pass.push(call.clone());
                self.outside.gateway.give(Pass {
                    call,
                    command,
                    folder: folder.join(cwd.unwrap_or_default()),
                })
            }
            Action::Edit { paths, .. } => {
                let files = paths.into_iter().map(|path| folder.join(crate::machine::expand(path))).collect();
                let opened = ApprovedEdit::open(sandbox, keeper, files).await?;
                self.edits.entry(call).or_default().extend(opened);
                Ok(())
            }
            Action::Command { .. } | Action::Read { .. } | Action::Fetch { .. } | Action::Tool { .. } => {
                Ok(())
            }
        }
    }

    /// Closes the way behind a tool call that has ended or been denied. One that has gone well keeps a pass that it has not
    /// used, since its command may still be starting in the background. Says whether a pass was taken back.
    pub async fn close(&mut self, call: &str, has_failed: bool) -> io::Result<bool> {
        self.with_pass.retain(|other| other != call);
        for edit in self.edits.remove(call).unwrap_or_default().into_iter().rev() {
            edit.close(&self.outside.sandbox).await?;
        }
        Ok(has_failed && self.outside.gateway.take(|pass| pass.call == call).is_some())
    }
}
