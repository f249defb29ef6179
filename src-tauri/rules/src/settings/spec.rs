//! What each setting means and accepts.

use drover_protocol::{SettingKey, limits};

use super::{ASK, OFF, SYSTEM};

#[derive(Clone, Copy)]
pub enum Kind {
    Count,
    /// A whole number, or `off`.
    Limit,
    /// Or `off`.
    Dollars,
    /// Or `off`.
    Percent,
    /// Or `off`.
    Minutes,
    MinutesUpTo(u32),
    Choice(&'static [&'static str]),
    /// Or `off`.
    Agent,
    /// Or `off`.
    Gigabytes,
    /// Or `off`.
    Port,
    /// A command or a branch, kept as it is typed. Or `off`.
    Text,
    /// A list with commas. Or `off`.
    Guards,
    /// Paths and names of variables, with commas. Or `off`.
    Openings,
    /// Or `system`.
    Zone,
}

pub struct Spec {
    pub kind: Kind,
    pub default: &'static str,
    pub global_only: bool,
    pub meaning: &'static str,
}

pub fn spec(key: SettingKey) -> Spec {
    let anywhere = |kind, default, meaning| Spec { kind, default, global_only: false, meaning };
    let global = |kind, default, meaning| Spec { kind, default, global_only: true, meaning };
    match key {
        SettingKey::DefaultAgent => anywhere(
            Kind::Agent,
            OFF,
            "The agent for tasks that name none. Unless set, the oldest agent whose CLI is available.",
        ),
        SettingKey::MaxConcurrentRuns => {
            global(Kind::Count, "4", "How many runs may work at once. Asks have as many again.")
        }
        SettingKey::IdleTimeoutMin => anywhere(
            Kind::Minutes,
            "60",
            "Minutes without useful output before a run is ended. Twice as long while a tool is running.",
        ),
        SettingKey::AgentTimeoutMin => anywhere(Kind::Minutes, OFF, "Minutes that one run may take in all."),
        SettingKey::ReconnectGraceMin => {
            anywhere(Kind::Minutes, "180", "Minutes that a queued run waits for its CLI to come back.")
        }
        SettingKey::Workspace => anywhere(
            Kind::Choice(&["in_place", "worktree"]),
            "in_place",
            "A task works in place, in the project's folder and one run at a time, or in a git worktree and branch \
             of its own. A task that has started keeps its folder until it is started fresh.",
        ),
        SettingKey::BaseBranch => anywhere(
            Kind::Text,
            OFF,
            "The branch that a new worktree starts from and merges into. Unless set, the one the project is on.",
        ),
        SettingKey::SetupCommand => anywhere(
            Kind::Text,
            OFF,
            "A shell command that prepares each new worktree, such as npm ci. It may take 30 minutes.",
        ),
        SettingKey::Checkpoints => anywhere(
            Kind::Choice(&["on", OFF]),
            "on",
            "Saves the files before and after every run. When off, a run cannot be undone, and only a worktree has a diff.",
        ),
        SettingKey::MaxCheckpointGb => global(
            Kind::Gigabytes,
            "5",
            "Gigabytes of checkpoints to keep. Past that, the oldest of closed tasks are dropped.",
        ),
        SettingKey::MinFreeGb => global(
            Kind::Gigabytes,
            "1",
            "Gigabytes that must stay free on the disks that runs write to. Below that, they pause until there is room. \
             Unless set, it is at most 5% of the disk.",
        ),
        SettingKey::ReadOnly => anywhere(
            Kind::Choice(&["on", OFF]),
            OFF,
            "Makes a task an Ask. Its agent may only read, so it waits neither for the folder nor behind other work.",
        ),
        SettingKey::PlanFirst => anywhere(
            Kind::Choice(&["on", OFF]),
            OFF,
            "A task that you add begins with a plan. Its agent may only read until you have accepted that.",
        ),
        SettingKey::UntilDone => anywhere(
            Kind::Choice(&["on", OFF]),
            OFF,
            "Gives the agent turn after turn, until its work passes the check and the audit. A team always works so.",
        ),
        SettingKey::CheckCommand => anywhere(
            Kind::Text,
            OFF,
            "A command that Drover itself runs when an agent is done, such as `npm test`. If it fails, a loop goes on.",
        ),
        SettingKey::AuditByAgent => anywhere(
            Kind::Choice(&["on", OFF]),
            "on",
            "Whether a loop's result is compared with the task by an auditor in a new session.",
        ),
        SettingKey::MaxSpendUsd => anywhere(
            Kind::Dollars,
            OFF,
            "Estimated US dollars that a task may spend, with its sub-tasks or items. Unless set, 25 for a loop, a batch or \
             an automation.",
        ),
        SettingKey::MaxItemSpendUsd => anywhere(
            Kind::Dollars,
            OFF,
            "Estimated US dollars that one item of a batch may spend. Unless set, it is a share of the batch's \
             max_spend_usd: from a tenth for a long list to a half for a short one.",
        ),
        SettingKey::DailySpendUsd => global(
            Kind::Dollars,
            OFF,
            "Estimated US dollars that all tasks may spend in a day. Work goes on at midnight.",
        ),
        SettingKey::MaxTokens => {
            anywhere(Kind::Limit, OFF, "Tokens, cached ones too, that a task and its sub-tasks may use.")
        }
        SettingKey::MaxRuntimeMin => anywhere(
            Kind::Minutes,
            OFF,
            "Minutes that a task and its sub-tasks may work in all. Waits do not count.",
        ),
        SettingKey::MaxIterations => anywhere(Kind::Limit, "50", "Turns that a loop may take."),
        SettingKey::MaxTalkTurns => {
            anywhere(Kind::Limit, "6", "Posts in a row that are only talk before a loop pauses.")
        }
        SettingKey::MaxAcceptChecks => {
            anywhere(Kind::Limit, "3", "How often a failed check or audit may reopen a loop.")
        }
        SettingKey::MaxWaitMin => {
            anywhere(Kind::Minutes, "240", "Minutes that a task may keep declining to start.")
        }
        SettingKey::MaxWindowPercent => anywhere(
            Kind::Percent,
            OFF,
            "The share of a provider's usage window that loops and automations may use, so that some is left for you.",
        ),
        SettingKey::PaidOverage => anywhere(
            Kind::Choice(&["on", OFF]),
            OFF,
            "Whether a run goes on with paid credits when its subscription's limit is reached. When off, it waits \
             for the reset.",
        ),
        SettingKey::SkipWhileActive => anywhere(
            Kind::Choice(&["on", OFF]),
            "on",
            "Skips an automation's firing while its last one is still active.",
        ),
        SettingKey::CloseUnchanged => anywhere(
            Kind::Choice(&["on", OFF]),
            OFF,
            "Closes an automation's task that ends with nothing changed and nothing asked.",
        ),
        SettingKey::WebhookPort => global(
            Kind::Port,
            OFF,
            "The port on 127.0.0.1 that webhooks listen on. Unless set, the first webhook picks a free one.",
        ),
        SettingKey::GateMode => anywhere(
            Kind::Choice(&["gated", "strict", "auto"]),
            "gated",
            "When Drover asks first. Gated: before what cannot be undone. Strict: before every command, \
             edit and fetch. Auto: only where an ask rule in your CLI says so, and it logs what else it would have asked.",
        ),
        SettingKey::GateHoldMin => anywhere(
            Kind::MinutesUpTo(limits::GATE_HOLD_MINUTES),
            "15",
            "Minutes that a run waits at a gate before it ends and frees its folder. You can still answer later.",
        ),
        SettingKey::TrustRepoConfig => anywhere(
            Kind::Choice(&[ASK, "on", OFF]),
            ASK,
            "Whether a repository's own agent hooks and MCP servers may run. With ask they do not, until you \
             have answered.",
        ),
        SettingKey::WaivedGuards => anywhere(
            Kind::Guards,
            OFF,
            "The protections of your CLIs that Drover cannot keep, and that you have agreed to run without.",
        ),
        SettingKey::Sandbox => anywhere(
            Kind::Choice(&["on", OFF]),
            "on",
            "Runs agents, checks and set-up commands in a sandbox, where they can change only the task's folder. \
             When off, they can do whatever you can.",
        ),
        SettingKey::SandboxOpen => anywhere(
            Kind::Openings,
            OFF,
            "Paths and sockets that can be read and written inside the sandbox, and the names of hidden variables to \
             pass in. Separate them with commas. No restore covers these paths.",
        ),
        SettingKey::Editor => global(
            Kind::Text,
            OFF,
            "The command that opens a file or a folder in your editor, such as `code`. Unless set, Drover finds one.",
        ),
        SettingKey::Notifications => global(
            Kind::Choice(&["all", "needs_you", OFF]),
            "all",
            "Notifications, on the desktop and by notify_command. They can leave out work that has completed.",
        ),
        SettingKey::NotifyCommand => global(
            Kind::Text,
            OFF,
            "A shell command that is run for each notification, also with no window open. It gets the notification as \
             JSON on its standard input, and may take 30 seconds.",
        ),
        SettingKey::KeepAwake => global(
            Kind::Choice(&["on", "working", OFF]),
            "on",
            "Keeps the machine awake. On: while a run works and, on mains power, through waits that end by \
             themselves. Working: only while a run works.",
        ),
        SettingKey::TimeZone => global(
            Kind::Zone,
            SYSTEM,
            "The zone of the window's times, of new schedules, and of the days in usage and the daily cap. A name \
             such as Europe/Berlin, or system.",
        ),
    }
}
