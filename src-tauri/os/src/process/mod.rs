//! Starting, owning and ending processes.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use system::{
    become_program, close_inherited_files_on_exec, command, end_group, hide_console, is_in_seatbelt, is_root,
    lead_group, lead_session, leave_terminal, on_request_to_end, own_descendants, own_program, shell_code,
    unbuffered_input, watch, with_low_priority,
};

/// What `watch` reports.
pub enum Watched {
    /// The child itself has exited, with this code or 128 plus its signal.
    Exited(u8),
    /// This process has been told to end, or has lost its child without learning how.
    MustEnd,
    /// This process has no child left.
    Childless,
}
