//! Listens for what starts work from outside: webhook calls, changed files and wake-ups' commands.

mod files;
mod shared_watcher;
mod webhook;

use drover_engine::{Input, Listening, TRY_TIME, UserRules, check_command};
use drover_protocol::{
    FiringSource,
    folder::{Shell, ShellResult},
    session::Action,
};
use shared_watcher::SharedWatcher;
use tokio::runtime::Handle;

use crate::{
    Result,
    judge::judge,
    machine::Machine,
    mailbox::Mailbox,
    run::{remote_command::blocking, shell},
    sandbox::Role,
};

pub struct Triggers {
    mailbox: Mailbox,
    tasks: Handle,
    wanted: Listening,
    server: Option<webhook::Server>,
    watchers: Vec<files::Watcher>,
    shared_watcher: SharedWatcher,
}

impl Triggers {
    pub fn new(mailbox: Mailbox, tasks: Handle) -> Self {
        Self {
            mailbox,
            tasks,
            wanted: Listening::default(),
            server: None,
            watchers: Vec::new(),
            shared_watcher: SharedWatcher::default(),
        }
    }

    pub fn listen(&mut self, wanted: Listening) {
        if wanted != self.wanted {
            self.wanted = wanted;
            self.server.take_if(|server| Some(server.port) != self.wanted.port);
            self.serve();
            self.mend();
        }
    }

    /// Starts what is wanted and is not at work, as a port can come free and a folder come back.
    pub fn mend(&mut self) {
        if self.server.is_none() {
            self.serve();
        }
        self.watchers.retain(|watcher| watcher.is_alive() && self.wanted.files.contains(&watcher.trigger));
        for trigger in &self.wanted.files {
            if self.watchers.iter().all(|watcher| watcher.trigger != *trigger) {
                self.watchers.push(files::Watcher::start(
                    trigger.clone(),
                    self.shared_watcher.clone(),
                    self.mailbox.clone(),
                    &self.tasks,
                ));
            }
        }
    }

    fn serve(&mut self) {
        let Some(port) = self.wanted.port else { return };
        let _inside = self.tasks.enter();
        let server =
            self.server.take().map_or_else(|| webhook::Server::start(port, self.mailbox.clone()), Ok);
        let fault = server.as_ref().err().map(|error| {
            format!("Its webhook cannot listen on port {port}: {error}. Free the port, or set webhook_port to another.")
        });
        self.server = server.ok().inspect(|server| server.accept(&self.wanted.webhooks));
        for webhook in &self.wanted.webhooks {
            let (automation, fault) = (webhook.automation, fault.clone());
            drop(self.mailbox.send(Input::Listening { automation, source: FiringSource::Webhook, fault }));
        }
    }
}

/// The command is judged each time, as a script that it calls may have changed since it was set.
pub async fn try_condition(machine: Machine, mut shell: Shell, rules: UserRules) -> Result<ShellResult> {
    let action = Action::Command { command: shell.command.clone(), cwd: None };
    let (judging, folder) = (machine.clone(), shell.folder.clone());
    let judgement = blocking(move || Ok(judge(&judging, &action, &folder, &rules, true))).await?;
    check_command(&judgement.verdict, None)?;
    // One that only looks something up, such as `gh pr checks`, needs the user's credentials.
    shell.sandbox.take_if(|_| judgement.may_leave);
    shell::run(shell, machine, Role::Looks, TRY_TIME, std::future::pending::<()>()).await
}
