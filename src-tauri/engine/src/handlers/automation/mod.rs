//! Automations. The user edits them (`edit`), the clock and the host set them off (`trigger`), and each firing makes
//! a task (`firing`).

pub mod edit;
pub mod firing;
pub mod label;
pub mod trigger;
