//! What the engine counts and remembers to steer a loop.

use std::collections::BTreeMap;

use drover_protocol::{Millis, Time};
use serde::{Deserialize, Serialize};

use crate::{AgentId, PostId};

/// A task's counts since its thread began.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    /// Passes that have started, retries and audits aside.
    pub iterations: u32,
    /// Claims of done that a check or an audit has turned down since the last that held.
    pub reopened: u32,
    /// The last claim of done has held, and no work has started since.
    pub passed: bool,
    pub streaks: Streaks,
}

/// Things in a row. Any word from the user ends them all.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Streaks {
    pub failures: u32,
    pub without_work: u32,
    pub talk: u32,
    /// Runs and checks that were ended because their disk was nearly full.
    pub disk_fills: u32,
    /// How often an item could not land, and went back to its agent.
    pub hand_backs: u32,
    /// How often agents have woken each other.
    pub mentions: u32,
    /// How often agents' own wake-ups have fired.
    pub wakeups: u32,
    /// Each agent's turns with no tool call and no change.
    pub silent: BTreeMap<AgentId, u32>,
    pub declined: Option<Declined>,
    /// The agents that have failed in a way that the user must fix.
    pub broken: Vec<AgentId>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Declined {
    pub since_awake: Millis,
    /// When the latest wait ends. Time in line for a slot or a folder after that is not declining.
    pub until_awake: Millis,
    pub times: u32,
    /// The latest reason, as a sentence.
    pub why: String,
}

/// What a run's agent has shown by its use of tools.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AgentSignals {
    /// Its CLI has listed the tools.
    pub loaded: bool,
    /// A call has gone through.
    pub called: bool,
    /// A call, to any tool, has been refused.
    pub refused: bool,
    pub claimed: bool,
    /// Its reason for declining.
    pub wait: Option<String>,
    pub verdict: Option<bool>,
    /// The points that an auditor could not settle, if it found no gaps.
    pub cannot_tell: Option<String>,
    /// The post that holds its last message.
    pub last_message: Option<PostId>,
    /// The files that it has edited, for as long as it has used no tool that could change others.
    pub edits: Option<std::collections::BTreeSet<String>>,
    /// For an audit: the id of the files that it was shown.
    pub judged_tree: Option<String>,
}

/// How far a pending run has come in checking that no person is editing its folder.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HumanEditCheck {
    #[default]
    Due,
    /// The user has just asked for the run.
    Waived,
    /// The host is scanning the folder.
    Scanning,
    /// Nobody was at work there at this reading of the awake clock.
    Clear { awake: Millis },
}

/// The signs of a person at work that a scan of a folder finds.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct FolderActivity {
    /// The file that was changed last.
    pub edit: Option<(Time, String)>,
    /// "merge" or "rebase", if one has been left unfinished, and when it began.
    pub unfinished: Option<(Time, String)>,
}
