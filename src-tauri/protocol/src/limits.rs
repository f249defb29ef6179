//! Limits on input. Anything larger is refused with a message that names the limit.

pub const MIB: usize = 1024 * 1024;

pub const TITLE_CHARS: usize = 500;
pub const NAME_CHARS: usize = 64;
/// A task's body, a message, or an agent's instructions.
pub const TEXT_BYTES: usize = MIB;
pub const REQUEST_BYTES: usize = 4 * MIB;
pub const ATTACHMENT_BYTES: u64 = 20 * MIB as u64;
/// On one task or message.
pub const ATTACHMENTS: usize = 10;
/// A longer line of a CLI's output is cut, and the run goes on.
pub const LINE_BYTES: usize = 32 * MIB;
/// A run whose transcript grows past this is stopped.
pub const TRANSCRIPT_BYTES: i64 = 1024 * MIB as i64;
/// Unanswered questions on one task. An agent's next one is refused.
pub const NOTICES: usize = 20;
pub const TEAM_MEMBERS: usize = 20;
pub const PLAN_ITEMS: usize = 100;
/// A skill is copied for every run.
pub const SKILL_BYTES: u64 = 50 * MIB as u64;
pub const SKILL_FILES: usize = 5000;
/// Under one task, at all depths.
pub const SUB_TASKS: usize = 20;
pub const BATCH_ITEMS: usize = 500;
/// On one task.
pub const WARNINGS: usize = 100;
/// The longest that a gate holds its run. Every CLI is set to wait longer than this for an answer.
pub const GATE_HOLD_MINUTES: u32 = 50;
/// One file's diff is cut at whichever of these two it reaches first.
pub const DIFF_BYTES: usize = MIB;
pub const DIFF_LINES: usize = 10_000;
/// A larger file is not shown whole, as text or as an image.
pub const SHOWN_FILE_BYTES: u64 = 8 * MIB as u64;

/// On one task at a time.
pub const WAKEUPS: usize = 10;
/// How often one wake-up may fire, and agents' own may in all without a word from the user.
pub const WAKEUP_TIMES: u32 = 20;
pub const WEBHOOK_BYTES: usize = 256 * 1024;
pub const WEBHOOK_CALLS_A_MINUTE: usize = 60;
