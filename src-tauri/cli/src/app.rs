use std::{cell::RefCell, collections::BTreeSet};

use drover_protocol::{Call, LookAtWork, Problem, Request, TaskId};
use drover_service::{Client, Home, launch};
use serde::Serialize;
use serde_json::Value;

use crate::{Result, output::Out};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    Usage = 2,
    NeedsUser = 3,
    TimedOut = 4,
    Interrupted = 130,
}

/// What every command works with.
pub struct App {
    pub home: Home,
    pub client: Client,
    pub json: bool,
    pub out: Out,
    /// The JSON values that `each` has gathered so far.
    gathered: RefCell<Option<Vec<Value>>>,
}

impl App {
    pub fn new(json: bool) -> Result<Self> {
        let home = Home::find()?;
        Ok(Self {
            client: Client::new(home.clone()),
            home,
            json,
            out: Out::stdout(),
            gathered: RefCell::default(),
        })
    }

    pub fn read<C: Call + Into<drover_protocol::Query>>(&self, query: C) -> Result<C::Reply> {
        self.client.ask(query)
    }

    /// Has later reads know of edits that were made by hand, in one task's folder or in any that waits for review.
    pub fn look_at(&self, task: Option<TaskId>) -> Result<()> {
        self.read(LookAtWork { task })
    }

    /// Starts the engine if none is alive.
    pub fn change<C: Call + Into<drover_protocol::Command>>(&self, command: C) -> Result<C::Reply> {
        launch::ensure_engine(&self.client)?;
        let reply = self
            .client
            .request(Request::FromTerminal { command: command.into(), terminal: launch::terminal() })?;
        serde_json::from_value(reply).map_err(Problem::internal)
    }

    /// Does the same to each task, and goes on past those that refuse. With several, JSON is one list of what succeeded.
    pub fn each(&self, tasks: &[TaskId], act: impl Fn(TaskId) -> Result<Exit>) -> Result<Exit> {
        if let [task] = tasks {
            return act(*task);
        }
        self.gathered.replace(self.json.then(Vec::new));
        let (mut exit, mut seen) = (Exit::Done, BTreeSet::new());
        for &task in tasks.iter().filter(|task| seen.insert(**task)) {
            match act(task) {
                Ok(Exit::Done) => {}
                Ok(_) => exit = Exit::Failed,
                Err(problem) => {
                    Out::stderr()
                        .problem(&Problem { message: format!("{task}: {}", problem.message), ..problem });
                    exit = Exit::Failed;
                }
            }
        }
        if let Some(gathered) = self.gathered.take() {
            self.out.json(&gathered, "\n");
        }
        Ok(exit)
    }

    /// Prints `value` as JSON, or lets `for_people` print it.
    pub fn show<T: Serialize>(&self, value: &T, for_people: impl FnOnce(&Out)) -> Result<Exit> {
        if let Some(gathered) = self.gathered.borrow_mut().as_mut() {
            gathered.push(serde_json::to_value(value).map_err(Problem::internal)?);
        } else if self.json {
            self.out.json(value, "\n");
        } else {
            for_people(&self.out);
        }
        Ok(Exit::Done)
    }
}
