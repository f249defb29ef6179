//! What Linux, macOS and Windows do differently, behind the same functions.
//!
//! `files` and `process` each have a file for Unix and one for Windows, and export one list of names from either. A rule
//! that needs no system call takes a [`System`] or plain text instead, so that its tests run everywhere.

pub mod files;
pub mod named_pipe;
pub mod process;
mod system;
#[cfg(any(windows, test))]
mod windows_command;

pub use system::System;
