//! Drover's SQLite database: the schema, and every statement that reads or writes it. It holds no rules.

#[macro_use]
mod record;

mod attachments;
mod automations;
mod batches;
mod catalog;
mod error;
mod folders;
mod format;
mod gates;
mod jobs;
mod marks;
mod notices;
mod open;
mod progress;
mod providers;
mod queue;
mod run_row;
mod runs;
mod sandbox;
mod settings;
mod skills;
mod space;
mod sums;
mod task_row;
mod tasks;
mod teams;
mod thread;
mod transcript;
mod trials;
mod usage;
mod variables;
mod wakeups;

pub use attachments::AttachedTo;
pub use automations::{AutomationRow, FiringRow};
pub use catalog::{AgentRow, ProjectRow, RuntimeRow};
pub use error::{Error, Result};
pub use folders::{CheckpointRow, FolderRow};
pub use gates::{GateRow, GateRuleRow};
pub use jobs::JobRow;
pub use notices::NoticeRow;
pub use open::{Db, Durability};
pub use progress::{EvidenceRow, Used};
pub use providers::ProviderRow;
pub use record::{Json, Record};
pub use settings::Owner;
pub use skills::SkillRow;
pub use sums::{Among, Sums};
pub use tasks::TaskFilter;
pub use teams::{Seat, TeamRow};
pub use thread::{HistoryRow, PostRow};
pub use trials::TrialRow;
pub use usage::UsageRow;
pub use variables::VariablesOf;
pub use wakeups::WakeupRow;
