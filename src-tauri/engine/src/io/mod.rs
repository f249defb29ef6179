//! What goes into the engine and what comes out.

mod host;
mod input;
mod output;

pub use self::{host::*, input::*, output::*};
