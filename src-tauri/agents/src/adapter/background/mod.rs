//! Keeps a run open while its agent's background commands are at work, on every CLI.
//!
//! They end with the run, so an answer such as "the tests are running" would be its last word. When a turn ends with
//! some still running, the agent is asked about them. They are then waited for, unless the agent says that they are
//! not needed or they are plainly servers. When one ends, the agent gets a turn to report on it.
//!
//! Waiting is no useful output, so the run's limit on silence ends it at the latest.

mod leftovers;
mod reply;

use std::time::Duration;

use drover_protocol::{RunId, display};
use reply::{NOT_NEEDED, Reply, WAITING};

use super::{Output, shell::Script};

/// How often an adapter calls `Watch::look` while it waits.
pub const LOOK_EVERY: Duration = Duration::from_secs(1);
const DESCRIPTION_CHARS: usize = 200;

/// Something that is still running.
#[derive(Clone)]
pub struct Job {
    id: String,
    description: String,
    /// It listens on a port.
    is_server: bool,
}

impl Job {
    /// For one that the CLI knows of.
    pub fn new(id: &str, description: &str) -> Self {
        Self {
            id: id.to_owned(),
            description: display::excerpt(description, DESCRIPTION_CHARS),
            is_server: false,
        }
    }
}

pub enum Next {
    /// The run is over, with this answer.
    Finish(String),
    /// The agent gets another turn, with this message.
    Prompt(String),
    Wait,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Working,
    /// The turn that is under way replies to the question about `asked_about`.
    Asking,
    /// `asked_about` is being waited for.
    Waiting,
}

pub struct Watch {
    run: RunId,
    stage: Stage,
    /// The commands that went on in the background with no report from the CLI to follow them by.
    unreported: Vec<String>,
    asked_about: Vec<Job>,
    /// What the agent had said before each time that it was asked. None of it may be lost.
    earlier: Vec<String>,
}

impl Watch {
    pub fn new(run: &RunId) -> Self {
        Self {
            run: run.clone(),
            stage: Stage::Working,
            unreported: Vec::new(),
            asked_about: Vec::new(),
            earlier: Vec::new(),
        }
    }

    /// Takes note of a command if its own text puts something in the background.
    pub fn saw_command(&mut self, command: &str) {
        if Script::parse(command).has_background {
            self.add_unreported(command);
        }
    }

    pub fn add_unreported(&mut self, command: &str) {
        if !self.unreported.iter().any(|known| known == command) {
            self.unreported.push(command.to_owned());
        }
    }

    /// Whether the run's processes must be looked at, as the CLI will not say when they end.
    pub fn has_unreported(&self) -> bool {
        !self.unreported.is_empty()
    }

    pub fn has_asked(&self) -> bool {
        !self.earlier.is_empty()
    }

    /// All that still runs, given the jobs that the CLI has `reported`.
    ///
    /// A process is a job only once the agent has put something in the background. Otherwise every run would stop
    /// to ask about the daemons that build tools leave behind.
    pub fn running(&self, mut reported: Vec<Job>) -> Vec<Job> {
        if reported.is_empty() && !self.has_unreported() {
            return reported;
        }
        let mut found = leftovers::find(&self.run);
        // Nothing says which process is which of the CLI's jobs.
        let are_servers = !found.is_empty() && found.iter().all(|job| job.is_server);
        reported.iter_mut().for_each(|job| job.is_server = are_servers);
        if !self.has_unreported() || found.len() <= reported.len() {
            return reported;
        }
        if let ([job], [command]) = (&mut found[..], &self.unreported[..]) {
            job.description = display::excerpt(command, DESCRIPTION_CHARS);
        }
        [reported, found].concat()
    }

    /// A turn has gone well, and `message` was its last.
    pub fn turn_ended(&mut self, message: &str, running: Vec<Job>, out: &mut Output) -> Next {
        let stage = std::mem::replace(&mut self.stage, Stage::Working);
        let reply = if stage == Stage::Asking { Reply::of(message) } else { Reply::Unclear };
        let message = if stage == Stage::Asking { reply::without_keyword(message) } else { message };
        if running.is_empty() && reply != Reply::Waits {
            return Next::Finish(self.answer(message));
        }
        self.earlier.push(message.to_owned());
        let has_new = running.iter().any(|job| !is_among(job, &self.asked_about));
        let has_ended = self.asked_about.iter().any(|job| !is_among(job, &running));
        let are_servers = running.iter().all(|job| job.is_server);
        match (stage, reply) {
            (Stage::Asking, Reply::Waits) if has_ended => self.report_end(running, out),
            // The CLI woke the agent by itself, and that turn may have changed what is needed.
            (Stage::Waiting, _) if has_ended => self.ask(String::new(), running, out),
            _ if has_new || stage == Stage::Working => self.ask(String::new(), running, out),
            (Stage::Asking, Reply::NotNeeded) => self.abandon(&running, out),
            (Stage::Asking, Reply::Unclear) if are_servers => self.abandon(&running, out),
            _ => {
                out.notice(format!("Waiting for:\n{}", listed(&running)));
                self.stage = Stage::Waiting;
                self.asked_about = running;
                Next::Wait
            }
        }
    }

    /// The CLI has begun a turn by itself, before `turn_ended` could be called with `message`.
    pub fn overtaken(&mut self, message: &str) {
        self.earlier.push(reply::without_keyword(message).to_owned());
        if self.stage == Stage::Asking {
            self.stage = Stage::Waiting;
        }
    }

    /// One more look at what is being waited for.
    pub fn look(&mut self, running: Vec<Job>, out: &mut Output) -> Next {
        if self.asked_about.iter().all(|job| is_among(job, &running)) {
            return Next::Wait;
        }
        self.report_end(running, out)
    }

    /// Gives the agent a turn to report on the jobs that have ended.
    fn report_end(&mut self, running: Vec<Job>, out: &mut Output) -> Next {
        let mut ended = std::mem::take(&mut self.asked_about);
        ended.retain(|job| !is_among(job, &running));
        let text = format!(
            "Drover: this has now ended:\n{}\n\nCheck how it went, do what is left to do, and report the result. \
             Your earlier answer is posted too, so add only what is new.",
            listed(&ended)
        );
        if running.is_empty() {
            self.stage = Stage::Working;
            return Next::Prompt(text);
        }
        self.ask(text + "\n\n", running, out)
    }

    fn ask(&mut self, preface: String, running: Vec<Job>, out: &mut Output) -> Next {
        let list = listed(&running);
        out.notice(format!("Drover asked the agent whether it needs these:\n{list}"));
        self.stage = Stage::Asking;
        self.asked_about = running;
        Next::Prompt(format!(
            "{preface}Drover: your turn has ended, but this is still running:\n{list}\n\n\
             - If you need a result, as of tests or a build, end your reply with the word {WAITING}. You get \
             another turn when it has finished.\n\
             - If you need none, as of a server or a watcher, end your reply with the words {NOT_NEEDED}. Whatever \
             still runs is then ended.\n\n\
             Your earlier answer is posted too, so do not repeat it."
        ))
    }

    fn abandon(&self, running: &[Job], out: &mut Output) -> Next {
        let names: Vec<_> = running.iter().map(|job| format!("`{}`", job.description)).collect();
        let sentence =
            format!("Drover ended what was still running in the background: {}.", names.join(", "));
        out.notice(&sentence);
        Next::Finish(self.answer(&sentence))
    }

    /// All that the agent has said, ending with `last`. A message that a later one repeats is left out.
    fn answer(&self, last: &str) -> String {
        let all: Vec<_> = self.earlier.iter().map(String::as_str).chain([last]).collect();
        let mut kept = Vec::new();
        for (index, message) in all.iter().enumerate() {
            if !message.is_empty() && !all[index + 1..].iter().any(|later| later.contains(message)) {
                kept.push(*message);
            }
        }
        kept.join("\n\n")
    }
}

fn is_among(job: &Job, jobs: &[Job]) -> bool {
    jobs.iter().any(|other| other.id == job.id)
}

fn listed(jobs: &[Job]) -> String {
    jobs.iter().map(|job| format!("- {}: {}", job.id, job.description)).collect::<Vec<_>>().join("\n")
}
