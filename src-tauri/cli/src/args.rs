use clap::{Parser, Subcommand};
use drover_protocol::TaskId;

use crate::commands::{
    agent, automation, batch, chat, config, control, gate, inbox, open, plan, price, project, review, rule,
    run, runtime, search, skill, takeover, task, team, thread, usage, wait, wakeup,
};

/// Runs coding agents on your own machine while you are away
#[derive(Parser)]
#[command(name = "drover", bin_name = "drover", version, max_term_width = 110)]
#[command(after_help = "Start in a project's folder with: drover run \"what to do\"")]
pub struct Cli {
    /// Print one JSON value instead of text
    #[arg(long, global = true, overrides_with = "json", display_order = 900)]
    pub json: bool,
    #[command(subcommand)]
    pub command: Option<Command>,
}

// In the order of the help, whose headings are in `help`.
// With `defer`, here and in each group, only the chosen command has its arguments built. That saves every call a millisecond.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Give an agent a task in this folder, and follow it live
    ///
    /// The folder becomes a project if it is not in one. On a terminal it asks at gates and about
    /// the repository's own hooks. Exits as `wait` does. Ctrl-C offers to stop the task or leave it running.
    Run(run::Args),
    /// Work through a Markdown list, onto one checked branch
    ///
    /// It shows the items, their order and the budget, and asks. Then it runs the check on the base, and exits with 3 if
    /// that is red. Each item lands as one commit. `report`, `merge` and the other commands take the batch as a task.
    Batch(batch::Args),
    /// Try Drover with a practice agent, which costs nothing
    ///
    /// Its first run fails on purpose. Rerun it, answer its gate, and see it complete.
    Tour,
    /// Add, list, edit and start tasks
    #[command(subcommand)]
    Task(task::Command),
    /// Send a message to a task's agent, which continues its session
    ///
    /// While Claude Code or Codex is working, it reaches the model in the same run. Any other agent gets it
    /// after the run.
    Send(thread::SendArgs),
    /// Talk with an agent, off the board
    ///
    /// It continues your latest chat with that agent in this project, in the same session. `task list --chats`
    /// lists chats, and `task keep` makes one a task.
    Chat(chat::Args),
    /// Start work on a schedule, a webhook or a change to files
    #[command(subcommand)]
    Automation(automation::Command),
    /// Wake a task at a time, on an event or when a command succeeds
    #[command(subcommand)]
    Wakeup(wakeup::Command),
    /// Show the active tasks, or why one task is where it is
    Status {
        /// T-12 or 12
        task: Option<TaskId>,
    },
    /// Sum up a task: what happened, its cost, changes and evidence
    Report {
        /// T-12 or 12
        task: TaskId,
    },
    /// Show a task's posts
    Thread {
        /// T-12 or 12
        task: TaskId,
    },
    /// Show a task's event history
    Events {
        /// T-12 or 12
        task: TaskId,
        /// Keep printing until the task comes to rest
        #[arg(long, short)]
        follow: bool,
    },
    /// List a task's runs
    Runs {
        /// T-12 or 12
        task: TaskId,
        /// Show whole ids
        #[arg(long)]
        full_id: bool,
    },
    /// Show where a task's time and money went, run by run
    Timeline {
        /// T-12 or 12
        task: TaskId,
    },
    /// Print a run's whole transcript
    Logs {
        /// The run's id or a unique prefix, or T-12 for that task's latest
        run: String,
        /// Keep printing until the run ends
        #[arg(long, short)]
        follow: bool,
        /// Print only the events that hold this text, whatever its letter case or accents
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with = "follow")]
        search: Option<String>,
    },
    /// Find words in all tasks, threads and transcripts
    ///
    /// It finds the places that hold all of the words, whatever their case and accents, in closed and archived tasks too.
    /// A word of three letters or more also finds those that start with it.
    Search(search::Args),
    /// Wait until a task no longer goes on by itself
    ///
    /// Exits with 0 if it completed; 1 if it is in error or idle, or no engine is alive to move it; 3 if it
    /// is paused or needs you; 4 if the time ran out.
    Wait(wait::Args),
    /// Show tokens and estimated cost
    Usage(usage::Args),
    /// List everything that needs you
    Inbox,
    /// Show the actions that wait for your approval, in full
    Gates {
        /// Only this task's: T-12 or 12
        task: Option<TaskId>,
    },
    /// Let an action that waits at a gate run, once
    Approve(gate::ApproveArgs),
    /// Refuse an action that waits at a gate
    Deny(gate::DenyArgs),
    /// Show or accept the plan that an agent has proposed
    ///
    /// A task that was added with --plan-first waits for this. To ask for another plan, send it a message.
    Plan(plan::Args),
    /// Answer an agent's question
    Answer {
        /// The question's number in the inbox, or T-12 for that task's only one
        #[arg(value_parser = inbox::which)]
        notice: inbox::Which,
        /// The answer, or - to read it from stdin
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Drop a question that the work does not depend on
    Dismiss {
        /// The question's number in the inbox, or T-12 for that task's only one
        #[arg(value_parser = inbox::which)]
        notice: inbox::Which,
    },
    /// End a task's work now, and wait until its processes are gone
    Stop(control::StopArgs),
    /// Let a task's current run finish, and start no other
    Pause(control::PauseArgs),
    /// Continue a task that is stopped, paused, failed or set for later
    Resume {
        /// T-12 or 12
        task: TaskId,
        /// First raise the cap that has paused it, such as 50, 2m or off
        #[arg(long, value_name = "VALUE")]
        raise_to: Option<String>,
        /// Agree to run, in this project, without the protection that its CLI cannot keep
        #[arg(long, conflicts_with = "raise_to")]
        without_guard: bool,
        /// Turn the sandbox off for all tasks, as it cannot work on this machine
        #[arg(long, conflicts_with_all = ["raise_to", "without_guard"])]
        without_sandbox: bool,
        /// Open the path or socket that its check or set-up command needs, for its project
        #[arg(long, conflicts_with_all = ["raise_to", "without_guard", "without_sandbox"])]
        open: bool,
    },
    /// Work in a task's session yourself, in its agent's own CLI
    ///
    /// It stops the run and holds the folder. When you leave, your edits are checkpointed and you can hand the
    /// task back. Drover's gates and caps do not apply meanwhile.
    Takeover(takeover::Args),
    /// Archive a task's thread, so that its agents start afresh
    ///
    /// It drops their sessions and the checklist, and resets every count but spend, tokens and time. The files
    /// stay as they are.
    NewThread {
        /// T-12 or 12
        task: TaskId,
    },
    /// Run a failed or cancelled run again
    Rerun {
        /// The run's id or a unique prefix, or T-12 for that task's latest
        run: String,
        /// Start a new session, and a new folder if Drover made the last one
        #[arg(long)]
        fresh: bool,
    },
    /// Show what a task changed, as a patch
    ///
    /// For a worktree, it is what a merge would bring. While a run works, it is up to this moment.
    Diff(review::diff::Args),
    /// Mark a task's changed files as viewed
    ///
    /// A mark lasts until its file changes again. With no path it also ends your review, so that `diff --since-review`
    /// shows only later changes.
    Viewed(review::viewed::Args),
    /// Show several tries at a task side by side
    Compare {
        /// The tasks; one stands for itself and its other tries
        #[arg(required = true, value_name = "TASK")]
        tasks: Vec<TaskId>,
    },
    /// Open a task's folder or file in your editor, or in a terminal
    ///
    /// The editor is the `editor` setting, or else VISUAL, EDITOR or a common one that is installed. One that
    /// runs in a terminal, such as Vim, runs in this one.
    Open(open::Args),
    /// Send comments on lines to a task's agent, as one message
    Comment(review::keep::CommentArgs),
    /// Run a task's check again, and a loop's audit
    ///
    /// It waits for the result, and exits with 1 if the check fails. For a batch whose base was red, it checks the base.
    Check {
        /// T-12 or 12
        task: TaskId,
    },
    /// Commit the files that a task changed in place
    ///
    /// It lists the files, and commits them with your hooks. Your own edits stay uncommitted wherever they can be told
    /// apart from the agent's, and what you have staged in other files stays staged.
    Commit(review::keep::CommitArgs),
    /// Merge a task's worktree into its base branch, and close it
    ///
    /// The work is squashed into one commit, which has to pass your hooks and the task's check. A conflict or a failed
    /// check changes nothing and exits with 1, unless it is handed over. A batch's commits land as they are. For an item of
    /// a batch, it accepts its warnings and lands it on the batch's branch.
    Merge(review::merge::Args),
    /// Push a task's branch, and open a pull request with gh
    ///
    /// Its work is committed first, with your hooks. A pull request that is open already gets the
    /// new commits, and keeps its title and text. Drover then follows it, and has the agent fix failed checks, review
    /// comments and conflicts. Each fix waits for you to run this again, unless you gave --keep-green.
    Pr(review::publish::Args),
    /// Remove a task's worktree or scratch folder, and cancel it
    ///
    /// A checkpoint is taken first, and restoring that brings the folder back. An item that has landed is taken off
    /// its batch's branch.
    Discard {
        /// T-12 or 12
        task: TaskId,
        /// Also take out the landed items that depend on it, without asking
        #[arg(long, short)]
        yes: bool,
    },
    /// List the saved states of a task's files
    Checkpoints {
        /// T-12 or 12
        task: TaskId,
    },
    /// Rewind the files to a checkpoint, in a way that can be undone
    Restore(review::restore::Args),
    /// Show the space that the database, checkpoints and folders take
    Disk {
        /// First remove closed tasks' folders, and prune
        #[arg(long)]
        clean: bool,
    },
    /// Manage the folders that agents work in
    #[command(subcommand)]
    Project(project::Command),
    /// Manage agents: a runtime with a model and instructions
    #[command(subcommand)]
    Agent(agent::Command),
    /// List the models and reasoning efforts that a CLI offers
    ///
    /// It asks the CLI itself, which sends no prompt and costs nothing.
    Models {
        /// An agent's or a runtime's name, in place of the default agent
        agent: Option<String>,
    },
    /// Manage teams: agents that take turns on a task
    #[command(subcommand)]
    Team(team::Command),
    /// Manage skills: SKILL.md folders that agents are given
    #[command(subcommand)]
    Skill(skill::Command),
    /// Manage the agent CLIs on this machine
    #[command(subcommand)]
    Runtime(runtime::Command),
    /// Manage what is always asked about, or always allowed
    #[command(subcommand)]
    Rule(rule::Command),
    /// Show and change settings
    #[command(subcommand)]
    Config(config::Command),
    /// Manage the prices behind the estimates
    #[command(subcommand)]
    Price(price::Command),
    /// Check the agent CLIs and the sandbox, and say what to fix
    Doctor(crate::commands::doctor::Args),
    /// Print the completion script for a shell
    Completions {
        /// The shell
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    /// Start the engine in the background, supervised
    Start,
    /// Stop the engine cleanly; its runs are retried at the next start
    Shutdown,
    /// Run the engine in the foreground, with no window or supervisor
    Daemon {
        #[arg(long, hide = true)]
        supervised: bool,
    },
}
