//! Runs the user's `notify_command` for each notification. It is the engine's host that does, so it needs no window.

use std::{
    thread,
    time::{Duration, Instant},
};

use drover_engine::{
    Input,
    notification::{Notification, Notifier},
};
use drover_protocol::{
    Change, GetInbox, InboxItem, InboxKind, ListSettings, Millis, Problem, ProblemCode, Scope, SettingKey,
    TaskId, display,
};
use serde::Serialize;
use tokio::sync::{
    broadcast::{Receiver, error::RecvError},
    watch,
};

use crate::{
    Client, Result, clock,
    machine::Machine,
    mailbox::Mailbox,
    replies::Replies,
    run::remote_command::{Invocation, Keep, RemoteCommand, Stop, block_on},
};

const TIME_MAX: Duration = Duration::from_secs(30);
/// A busy run changes its task many times a second.
const UPDATE_GAP: Duration = Duration::from_millis(300);
const OUTPUT_BYTES: usize = 2000;

/// What the command reads. docs/notifications.md describes it.
#[derive(Serialize)]
pub struct Payload {
    title: String,
    body: String,
    test: bool,
    items: Vec<Item>,
}

#[derive(Serialize)]
struct Item {
    kind: InboxKind,
    message: String,
    task: Option<TaskId>,
    task_title: Option<String>,
    project: Option<String>,
    pull_request: Option<String>,
}

impl Payload {
    pub fn test() -> Self {
        Self {
            title: "A test from Drover".to_owned(),
            body: "Your notify command works.".to_owned(),
            test: true,
            items: Vec::new(),
        }
    }

    fn of(Notification { title, body, causes }: Notification) -> Self {
        let item = |item: &InboxItem| {
            let task = item.task.as_ref();
            Item {
                kind: item.kind,
                message: item.message.clone(),
                task: task.map(|task| task.id),
                task_title: task.map(|task| task.title.clone()),
                project: task.and_then(|task| task.project.clone()),
                pull_request: task.and_then(|task| task.pull_request.clone()),
            }
        };
        Self { title, body, test: false, items: causes.into_iter().map(item).collect() }
    }
}

/// The command line is the user's alone, so no word of an agent's reaches a shell.
pub async fn run(machine: &Machine, command: &str, payload: &Payload, stop: Stop) -> Result<()> {
    let (program, args) = drover_os::System::CURRENT.shell(command);
    let invocation = Invocation {
        program,
        args: &args,
        env: &machine.env,
        folder: &std::env::home_dir().unwrap_or_else(std::env::temp_dir),
        input: Some(serde_json::to_string(payload).map_err(Problem::internal)?),
    };
    let ended = RemoteCommand::new(TIME_MAX, stop).capture(invocation, Keep::End(OUTPUT_BYTES)).await;
    let Some(said) = ended.map_or_else(Some, |ended| ended.failure) else { return Ok(()) };
    let message = format!("Your notify command has failed: {}", display::excerpt(&said, 400));
    Err(Problem::new(ProblemCode::Refused, message, "Mend it, and test it again.")
        .with_command("drover doctor --notify"))
}

/// Starts the thread that follows Needs you for as long as there is a command.
pub fn start(machine: Machine, mailbox: Mailbox) {
    let (mut changes, mut notifier) = (mailbox.changes.subscribe(), Notifier::new(clock::wall()));
    let (client, started) = (Client::new(machine.home.clone()), Instant::now());
    thread::spawn(move || {
        let (mut replies, mut settings) = (Replies::default(), None);
        while let Some(changed) = next_changes(&mut changes, settings.is_some() && notifier.is_gathering()) {
            if changed.iter().any(|change| matches!(change, Change::Settings | Change::Everything)) {
                settings = read_settings(&client);
            }
            let Some((command, wanted)) = &settings else {
                // What happened before there was a command is no news.
                notifier = Notifier::new(clock::wall() + -(UPDATE_GAP.as_millis() as Millis));
                continue;
            };
            if !notifier.is_gathering()
                && changed.iter().all(|change| matches!(change, Change::Transcript { .. }))
            {
                continue;
            }
            replies.follow(&client, &changed);
            let Ok(mut inbox) = client.ask(GetInbox {}) else { continue };
            inbox.retain(|item| item.kind != InboxKind::NotifyCommand);
            inbox.extend(replies.items());
            for notification in notifier.update(&inbox, None, wanted, started.elapsed().as_millis() as Millis)
            {
                let (_go_on, stop) = watch::channel(());
                let failure = block_on(run(&machine, command, &Payload::of(notification), stop)).err();
                drop(mailbox.send(Input::Notified(failure)));
            }
        }
    });
}

/// Waits for changes, unless it `must_go_on`, and then lets more gather. Returns `None` once the engine has gone.
fn next_changes(changes: &mut Receiver<Vec<Change>>, must_go_on: bool) -> Option<Vec<Change>> {
    let read = |changes: &mut Receiver<_>| match changes.blocking_recv() {
        Ok(changed) => Some(changed),
        Err(RecvError::Lagged(_)) => Some(vec![Change::Everything]),
        Err(RecvError::Closed) => None,
    };
    let mut all = if must_go_on { Vec::new() } else { read(changes)? };
    thread::sleep(UPDATE_GAP);
    for _ in 0..changes.len() {
        if !changes.is_empty() {
            all.extend(read(changes)?);
        }
    }
    all.sort();
    all.dedup();
    Some(all)
}

/// Returns the command and the value of `notifications`, if there is a command.
fn read_settings(client: &Client) -> Option<(String, String)> {
    let settings = client.ask(ListSettings { scope: Scope::Global }).ok()?;
    let find = |key| settings.iter().find(|setting| setting.key == key);
    let command = find(SettingKey::NotifyCommand).filter(|setting| setting.value != setting.default)?;
    Some((command.value.clone(), find(SettingKey::Notifications)?.value.clone()))
}
