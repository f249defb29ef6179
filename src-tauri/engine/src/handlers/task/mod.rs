//! The user's commands on a task itself.

mod add;
mod column;
mod edit;
mod remove;

pub use self::{add::*, column::*, edit::*, remove::*};
