//! Listing and deciding gates.

use drover_protocol::{ApproveGate, DenyGate, Gate, GateState, GetTask, ListGates, Problem, TaskId, display};

use crate::{
    Result,
    app::{App, Exit},
    output::{dim, format, gate},
};

const PREFIX_DIGITS_MIN: usize = 4;

#[derive(clap::Args)]
pub struct ApproveArgs {
    /// The gate's id or a unique prefix
    gate: String,
    /// Also allow it in this project from now on
    #[arg(long)]
    always: bool,
    /// Also tell the agent something
    #[arg(long, short, allow_hyphen_values = true)]
    note: Option<String>,
}

#[derive(clap::Args)]
pub struct DenyArgs {
    /// The gate's id or a unique prefix
    gate: String,
    /// Tell the agent why, or what to do instead
    #[arg(long, short, allow_hyphen_values = true)]
    note: Option<String>,
}

pub fn list(app: &App, task: Option<TaskId>) -> Result<Exit> {
    let gates = app.read(ListGates { task })?;
    app.show(&gates, |out| {
        if gates.is_empty() {
            out.line("Nothing waits for approval.");
        }
        for (index, gate) in gates.iter().enumerate() {
            if index > 0 {
                out.gap();
            }
            gate::print(out, gate);
            let parked =
                if gate.state == GateState::Parked { "; parked, so your answer resumes it" } else { "" };
            out.gap();
            out.line(dim(format!("  Asked {}{parked}.", format::ago(gate.opened_at))));
            out.line(dim(format!("  Next: {}", gate::answers(&gate.id))));
        }
    })
}

/// Elsewhere 3 means T-3. As a prefix it could decide a gate of any other task.
fn not_a_task(typed: String) -> Result<String> {
    match typed.parse::<TaskId>() {
        Ok(task) if typed.trim().len() < PREFIX_DIGITS_MIN || typed.contains(['T', 't']) => {
            Err(Problem::invalid(
                format!("“{}” looks like a task, and this takes a gate's id.", typed.trim()),
                format!("`drover gates {task}` shows that task's gates with their ids."),
            ))
        }
        _ => Ok(typed),
    }
}

pub fn approve(app: &App, ApproveArgs { gate, always, note }: ApproveArgs) -> Result<Exit> {
    let gate = app.change(ApproveGate { gate: not_a_task(gate)?, always, note })?;
    let lasting = if always { format!(" {}", now_allowed(&gate)) } else { String::new() };
    decided(app, &gate, "Approved", &lasting)
}

pub fn deny(app: &App, DenyArgs { gate, note }: DenyArgs) -> Result<Exit> {
    let gate = app.change(DenyGate { gate: not_a_task(gate)?, note })?;
    decided(app, &gate, "Denied", if gate.note.is_some() { " The agent gets your note." } else { "" })
}

pub fn now_allowed(gate: &Gate) -> String {
    let project = gate.project.as_deref().unwrap_or_default();
    format!("From now on {project} allows {}.", gate::rules(&gate.always))
}

fn decided(app: &App, gate: &Gate, verb: &str, more: &str) -> Result<Exit> {
    let task = app.read(GetTask { task: gate.task })?.task;
    app.show(gate, |out| {
        out.line(format::done(format!("{verb} “{}”.{more}", display::excerpt(&gate.action, 100))));
        format::standing(out, &task);
    })
}
