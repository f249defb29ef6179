//! Drover's engine. It is synchronous: an input and the time go in, one transaction is committed, and
//! effects come out for the host to carry out. All its state is in the database, so a step after a crash
//! is like any other.

mod activity;
mod automation;
mod caps;
mod claim;
mod commands;
mod context;
mod days;
mod failover;
mod find;
mod folder;
mod gate;
mod io;
mod lifecycle;
mod looping;
mod notice;
mod pass;
mod provider;
mod run;
mod runtimes;
mod sub_task;
mod thread;
mod tools;
mod unstored_stop;
mod variables;
mod view;
mod wakeup;

use std::path::Path;

pub use drover_policy::{Concern, UserRules, Verdict};
use drover_protocol::{Millis, Problem, SECOND, wire::Variables};
pub use drover_rules::{
    automation::{Glob, digest},
    beside::EVIDENCE_IS_OLD,
    notification,
    settings::Wakefulness,
    skill,
    tools::approval_answer,
    wakeup::{TRY_TIME, check_command},
    when,
};
use drover_store::{Db, Durability};
pub use io::*;
pub use unstored_stop::StopTarget;
pub use view::Reader;

use crate::{automation::trigger, context::Context};

type Result<T, E = Problem> = std::result::Result<T, E>;

/// The longest that the host may wait before the next `Input::Tick`.
pub const HEARTBEAT: Millis = 15 * SECOND;

pub struct Engine {
    db: Db,
    /// The awake clock's reading when the host's steady clock was at zero.
    awake_base: Millis,
    /// When the last step was committed.
    previous: Option<Now>,
    quitting: bool,
}

impl Engine {
    /// The caller must hold the data folder's lock. The first input is `Started` or `CrashLoop`.
    pub fn open(database: &Path) -> Result<Self> {
        let db = Db::open(database)?;
        Ok(Self { awake_base: db.awake()?, db, previous: None, quitting: false })
    }

    /// On an error nothing is lost: the database's log stays beside it.
    pub fn close(self) -> Result<()> {
        Ok(self.db.close()?)
    }

    /// Rewrites a database that cannot shrink, as format 1's could not. Does nothing to any other.
    pub fn make_shrinkable(&self) -> Result<()> {
        Ok(self.db.make_shrinkable()?)
    }

    /// Gives a little of the database's unused space back to the disk, and says whether there is more.
    pub fn shrink(&self) -> Result<bool> {
        Ok(self.db.shrink()?)
    }

    /// Every agent's own variables, an archived one's too, for the host to hide their secrets.
    pub fn agent_variables(&self) -> Result<Vec<Variables>> {
        Ok(self.db.agents()?.into_iter().map(|agent| agent.env.0).collect())
    }

    /// On an error nothing has changed and there is nothing to carry out.
    pub fn step(&mut self, world: &dyn World, now: Now, input: Input) -> Result<Step> {
        // Even an everyday command can use up a grant, which a power cut must not bring back.
        let may_use_grant = matches!(input, Input::Judged { .. }) && self.db.has_grants()?;
        let durability =
            if input.is_only_output() && !may_use_grant { Durability::Crash } else { Durability::PowerCut };
        let mut cx = Context::new(&self.db, world, now.wall, self.awake_base + now.steady, self.quitting);
        let slept = self.previous.map_or(0, |before| (now.wall - before.wall) - (now.steady - before.steady));
        let step = self.db.write(durability, || {
            lifecycle::note_sleep(&mut cx, slept)?;
            apply(&mut cx, input)
        })?;
        (self.previous, self.quitting) = (Some(now), cx.quitting);
        Ok(step)
    }
}

fn apply(cx: &mut Context, input: Input) -> Result<Step> {
    let mut reply = None;
    let (only_output, is_tick) = (input.is_only_output(), matches!(input, Input::Tick));
    match input {
        Input::Started => lifecycle::start(cx)?,
        Input::CrashLoop => lifecycle::give_up(cx)?,
        Input::Tick => runtimes::heartbeat(cx)?,
        Input::Command(command) => reply = Some(commands::apply(cx, command)?),
        Input::FromTerminal { command, terminal } => {
            cx.terminal = Some(terminal);
            reply = Some(commands::apply(cx, command)?);
        }
        Input::Output { run, events, tool_in_flight } => {
            run::output::record(cx, &run, events, tool_in_flight)?
        }
        Input::Judged { run, request, verdict, always } => {
            gate::request::judged(cx, &run, request, verdict, always)?
        }
        Input::Tool { run, call } => reply = Some(commands::Reply::of(tools::call(cx, &run, call)?)),
        Input::Looked { run, sight } => looping::decline::looked(cx, &run, &sight)?,
        Input::Ended { run, outcome } => run::end::ended(cx, &run, outcome)?,
        Input::JobDone { id, result } => folder::job::done(cx, id, result)?,
        Input::Tried { wakeup, result } => wakeup::watch::tried(cx, wakeup, result)?,
        Input::Webhook { automation, key, payload } => {
            reply = Some(commands::Reply::of(trigger::webhook(cx, automation, key, &payload)?))
        }
        Input::FilesChanged { automation, edits } => trigger::files_changed(cx, automation, edits)?,
        Input::Listening { automation, source, fault } => {
            trigger::note_listening(cx, automation, source, fault)?
        }
        Input::Probed { runtime, program, health } => runtimes::probed(cx, runtime, &program, health)?,
    }
    // Output frees no slot and no folder, so a flood of it need not pay for scheduling.
    let mut outlook = if only_output && !cx.rescheduling { None } else { Some(pass::run(cx)?) };
    if is_tick && days::sum_next(cx)? {
        outlook = outlook.map(|outlook| Outlook { wake_in: Some(0), ..outlook });
    }
    activity::refresh_touched(cx)?;
    trigger::announce(cx)?;
    // An idle engine writes nothing, and with no run unfinished no deadline depends on this clock.
    if !cx.changes.is_empty() || outlook.is_none_or(|outlook| outlook.unfinished) {
        cx.db.set_awake(cx.awake)?;
    }
    let reply = reply.map(|reply| reply.render(cx)).transpose()?.unwrap_or_default();
    let changes = std::mem::take(&mut cx.changes).into_iter().collect();
    Ok(Step { reply, effects: std::mem::take(&mut cx.effects), changes, outlook })
}
