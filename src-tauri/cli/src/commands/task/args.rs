//! The subcommands of `drover task`, and their help.

use std::path::PathBuf;

use drover_protocol::{Priority, TaskId, TaskStatus};

use crate::{
    Result,
    commands::work,
    input::{Choice, text},
};

const STATUS: Choice<TaskStatus> = Choice(TaskStatus::ALL, TaskStatus::code);

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Add a task; once assigned, it starts by itself unless it is in the backlog
    ///
    /// Outside any project, the task gets a scratch folder.
    Add {
        /// One line that names the work, or the address of an issue on GitHub
        #[arg(allow_hyphen_values = true)]
        title: String,
        #[command(flatten)]
        body: Body,
        /// An agent's, a team's or a runtime's name; with --at or --after, the default agent if left out
        #[arg(long, short, value_name = "AGENT", alias = "agent")]
        assign: Option<String>,
        /// The column to start in
        #[arg(long, value_parser = STATUS)]
        status: Option<TaskStatus>,
        #[command(flatten)]
        start: work::Start,
        #[command(flatten)]
        options: work::Options,
    },
    /// List the tasks of every project, newest first
    #[command(alias = "ls")]
    List {
        /// Words that the title or id must hold
        search: Option<String>,
        /// Only this project's, by name or folder
        #[arg(long, short)]
        project: Option<String>,
        /// Only this agent's or team's
        #[arg(long, short, value_name = "AGENT", alias = "agent", alias = "assign")]
        assignee: Option<String>,
        /// Only those with one of these statuses, separated by commas
        #[arg(long, value_delimiter = ',', value_parser = STATUS)]
        status: Option<Vec<TaskStatus>>,
        /// The archived tasks in place of the others
        #[arg(long)]
        archived: bool,
        /// The chats in place of the tasks
        #[arg(long)]
        chats: bool,
    },
    /// Put a chat, or a run_only automation's task, on the board
    Keep {
        /// T-12 or 12
        task: TaskId,
    },
    /// Show a task with its description
    Show {
        /// T-12 or 12
        task: TaskId,
    },
    /// Put a copy of a task in the backlog, with none of its work
    Duplicate {
        /// T-12 or 12
        task: TaskId,
    },
    /// Give the same task to another agent or model, from the same start
    ///
    /// It works in a worktree of its own, made from the commit that the task started from. `drover compare` then shows
    /// the two side by side.
    Try {
        /// T-12 or 12
        task: TaskId,
        /// An agent's, a team's or a runtime's name
        #[arg(long, short, value_name = "AGENT", alias = "agent")]
        assign: String,
        /// The model, in place of the agent's
        #[arg(long, short)]
        model: Option<String>,
        /// How hard the model reasons, such as low or high
        #[arg(long)]
        effort: Option<String>,
    },
    /// Change one task, or several alike
    Edit {
        /// T-12 or 12; there may be several
        #[arg(required = true, value_name = "TASK")]
        tasks: Vec<TaskId>,
        #[command(flatten)]
        edits: Edits,
    },
    /// Delete a task with its thread and transcripts; its spend stays in the totals
    Delete {
        /// T-12 or 12
        task: TaskId,
    },
    /// Run a task's assignee now
    Start {
        /// T-12 or 12
        task: TaskId,
        /// Start a new session, and a new folder if Drover made the last one
        #[arg(long)]
        fresh: bool,
    },
}

#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Body {
    /// The description
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    body: Option<String>,
    /// Read the description from a UTF-8 file, or with -, from stdin
    #[arg(long, value_name = "FILE")]
    body_file: Option<PathBuf>,
}

impl Body {
    pub fn read(self) -> Result<Option<String>> {
        Ok(self.body_file.map(|file| text::from_file(&file)).transpose()?.or(self.body))
    }
}

#[derive(clap::Args)]
pub struct Edits {
    /// The title
    #[arg(long, allow_hyphen_values = true)]
    pub title: Option<String>,
    #[command(flatten)]
    pub body: Body,
    /// An agent's or a runtime's name; "" for nobody
    #[arg(long, short, value_name = "AGENT", alias = "agent")]
    pub assign: Option<String>,
    /// The column; done and cancelled drop the runs still to come
    #[arg(long, value_parser = STATUS)]
    pub status: Option<TaskStatus>,
    /// Higher priorities get a free slot first
    #[arg(long, value_parser = Choice(Priority::ALL, Priority::code))]
    pub priority: Option<Priority>,
    /// The model; "" for the agent's
    #[arg(long, short)]
    pub model: Option<String>,
    /// How hard the model reasons; "" for the agent's
    #[arg(long)]
    pub effort: Option<String>,
    /// The tasks that must land first, separated by commas, or none
    #[arg(long, value_name = "TASKS", value_parser = task_list)]
    pub after: Option<std::vec::Vec<TaskId>>,
    /// Put it away, and cancel its runs
    #[arg(long)]
    pub archive: bool,
    /// Bring it back from the archive
    #[arg(long, conflicts_with = "archive")]
    pub restore: bool,
}

fn task_list(typed: &str) -> Result<Vec<TaskId>> {
    let names = typed.split([',', ' ']).filter(|name| !name.is_empty() && !name.eq_ignore_ascii_case("none"));
    names.map(str::parse).collect()
}
