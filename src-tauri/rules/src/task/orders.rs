//! Turns the runs that a task is owed into pending runs. An agent has at most one pending run on a task.

use drover_model::{
    AgentId, AgentSignals, HumanEditCheck, Order, Origin, Owed, Pending, Phase, PlaceInLine, PostId,
    Progress, RunKey, RunKind, RunRow, StopReason, Wait,
};
use drover_protocol::{Canceller, RunId, Trigger};

use super::{Snapshot, Step, blockers};

pub(super) fn from_the_user(snapshot: &mut Snapshot) -> Vec<Step> {
    fill_first(snapshot, |order| order.origin == Origin::User)
}

pub(super) fn from_drover(snapshot: &mut Snapshot) -> Vec<Step> {
    if blockers::may_add_runs(snapshot) { fill_first(snapshot, |_| true) } else { Vec::new() }
}

/// Makes a run for a message that has none, however that came about.
pub(super) fn for_waiting_messages(snapshot: &mut Snapshot) -> Vec<Step> {
    let Some(message) = snapshot.message_without_run().filter(|_| blockers::may_add_runs(snapshot)) else {
        return Vec::new();
    };
    let order = Order::new(Origin::User, Trigger::Message, message.recipient);
    match taker(snapshot, &order) {
        Some(taker) => create(snapshot, draft(snapshot, &order, taker)),
        None => Vec::new(),
    }
}

/// Says whether `run`, which is unfinished, already does what an order with this trigger asks of its agent.
pub fn covers(run: &RunRow, trigger: Trigger) -> bool {
    match trigger {
        Trigger::Assignment | Trigger::Loop => run.is_going() && !run.only_verifies(),
        Trigger::Check => run.is_going(),
        Trigger::Message
        | Trigger::Mention
        | Trigger::Wakeup
        | Trigger::Automation
        | Trigger::PullRequest => run.will_take_messages(),
        Trigger::Retry | Trigger::Rerun | Trigger::Audit => run.is_pending() && !run.only_verifies(),
    }
}

/// The agent that gets a run, and the one in whose place it does.
#[derive(Clone, Copy)]
pub(super) struct Taker {
    pub agent: AgentId,
    pub stands_in_for: Option<AgentId>,
}

/// Finds who takes an order, if anybody can.
pub(super) fn taker(snapshot: &Snapshot, order: &Order) -> Option<Taker> {
    let roster = &snapshot.roster;
    if let Some(agent) = order.agent.filter(|agent| !roster.agent(*agent).archived) {
        return Some(Taker { agent, stands_in_for: None });
    }
    if order.trigger != Trigger::Loop {
        return Some(Taker { agent: roster.lead()?, stands_in_for: None });
    }
    let wanted = roster.turn_holder()?;
    let agent = stand_ins(snapshot, &[wanted]).first().copied().unwrap_or(wanted);
    Some(Taker { agent, stands_in_for: (agent != wanted).then_some(wanted) })
}

/// Lists a run's agent, the one that it stands in for, and then all who could take their turn. An audit by an outsider
/// can always fall to the task's own agent.
pub(super) fn stand_ins_for(snapshot: &Snapshot, run: &RunRow) -> Vec<AgentId> {
    let lead = snapshot.roster.lead().filter(|_| run.is_audit());
    stand_ins(snapshot, &Vec::from_iter([run.agent].into_iter().chain(run.stands_in_for).chain(lead)))
}

fn stand_ins(snapshot: &Snapshot, wanted: &[AgentId]) -> Vec<AgentId> {
    let Snapshot { roster, task, .. } = snapshot;
    let able = roster.stand_ins(wanted, task.assignee.team().is_some(), &task.tally.streaks.broken);
    able.into_iter().map(|agent| agent.id).collect()
}

/// Makes the run for the oldest chosen order that has a taker. Orders that a run already covers are dropped.
fn fill_first(snapshot: &mut Snapshot, is_chosen: impl Fn(&Order) -> bool) -> Vec<Step> {
    let chosen = Vec::from_iter(snapshot.task.orders().filter(|order| is_chosen(order)).cloned());
    for order in chosen {
        let Some(taker) = taker(snapshot, &order) else { continue };
        snapshot.task.owed.retain(|owed| *owed != Owed::Run(order.clone()));
        if snapshot.unfinished.iter().any(|run| run.agent == taker.agent && covers(run, order.trigger)) {
            continue;
        }
        if order.origin == Origin::Agent {
            snapshot.task.tally.streaks.mentions += 1;
        }
        let mut run = draft(snapshot, &order, taker);
        if order.trigger == Trigger::Audit
            && let Some(claim) = snapshot.last()
        {
            keep_folder(&mut run, claim);
        }
        return create(snapshot, run);
    }
    Vec::new()
}

/// Returns the kind of the task's runs that are no audits.
pub(super) fn work_kind(snapshot: &Snapshot) -> RunKind {
    if snapshot.settings.is_read_only() || snapshot.task.planning { RunKind::Ask } else { RunKind::Work }
}

/// Builds the pending run for an order.
pub(super) fn draft(snapshot: &Snapshot, order: &Order, taker: Taker) -> RunRow {
    let mut pending = Pending {
        wait: Wait::Slot,
        place: None,
        edit_check: order.edit_check,
        queued_awake: snapshot.awake,
        blocker: None,
        priority: snapshot.task.priority,
    };
    if let Some(delay) = order.delay.filter(|delay| delay.until > snapshot.now) {
        pending.defer(delay);
    }
    RunRow {
        id: RunKey::default(),
        uuid: RunId(String::new()),
        task: snapshot.task.id,
        agent: taker.agent,
        runtime: snapshot.roster.agent(taker.agent).runtime,
        trigger: order.trigger,
        kind: if order.audit { RunKind::Audit } else { work_kind(snapshot) },
        phase: Phase::Pending(pending),
        attempt: 1,
        stands_in_for: taker.stands_in_for,
        follows: order.follows,
        fresh: order.fresh,
        repeats_request: order.repeats_request,
        set_for: None,
        signals: AgentSignals::default(),
        sandboxed: false,
        owes_check: false,
        files_changed: None,
        session: None,
        resumed: false,
        answered: false,
        told_revision: 0,
        told_post: PostId::default(),
        told_brief: None,
        events: 0,
        event_bytes: 0,
        usage_partial: false,
        created_at: snapshot.now,
        heartbeat_at: None,
        working_ms: 0,
    }
}

/// Orders a run that comes straight after another of the same task, so that nobody can have edited the folder.
pub(super) fn straight_after(snapshot: &Snapshot, trigger: Trigger, agent: Option<AgentId>) -> Order {
    Order {
        edit_check: HumanEditCheck::Clear { awake: snapshot.awake },
        ..Order::new(Origin::Drover, trigger, agent)
    }
}

/// Puts a new run first in line for the folder that `before` has left, so that an audit sees the files as they were claimed.
pub(super) fn keep_folder(run: &mut RunRow, before: &RunRow) {
    if let Phase::Pending(pending) = &mut run.phase {
        pending.place = before.start().map(|start| PlaceInLine::first_for(&start.folder));
    }
}

/// Adds a run, and drops what it makes needless: audits and checks of older work, and orders for whoever has the task.
pub(super) fn create(snapshot: &mut Snapshot, mut run: RunRow) -> Vec<Step> {
    // An item that has begun goes ahead of those that have not, so that they start from its work.
    let is_due = run.pending().is_some_and(|pending| pending.delay().is_none() && pending.place.is_none());
    if let Some(last) = snapshot.last().filter(|_| snapshot.task.is_item() && is_due) {
        keep_folder(&mut run, last);
    }
    let is_member = snapshot.roster.members.contains(&run.stands_in_for.unwrap_or(run.agent));
    snapshot.task.drop_orders(|order| {
        order.audit || order.trigger == Trigger::Check || (is_member && order.agent.is_none())
    });
    snapshot.task.progress = Progress::Incomplete;
    let mut steps = vec![Step::Create(Box::new(run))];
    for needless in snapshot.pending_runs().filter(|run| run.only_verifies()) {
        steps.push(Step::Stop { run: needless.id, reason: StopReason::Cancelled(Canceller::Superseded) });
    }
    steps
}
