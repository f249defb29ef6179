//! What comes of a task's last run, once no other is left: a check, another turn, an audit, a wait, or the end of the work.

use drover_model::{Delay, DelayCause, Order, Origin, Progress, RunRow};
use drover_protocol::{TaskStatus, Trigger, display};

use super::{Snapshot, Step, blockers, orders};
use crate::{evidence, turn};

/// What a completed run leads to.
enum Continuation {
    Run(Order),
    /// The auditor could not tell, so the user is asked.
    Question(String),
    /// The claim of done has held.
    Verified,
    Nothing,
}

pub fn last_run(snapshot: &mut Snapshot) -> Vec<Step> {
    if snapshot.task.progress != Progress::Undecided
        || !snapshot.unfinished.is_empty()
        || snapshot.waits_for_answer()
    {
        return Vec::new();
    }
    let Some(last) = snapshot.last().cloned() else { return Vec::new() };
    if last.is_completed() && blockers::may_add_runs(snapshot) {
        match continuation(snapshot, &last) {
            Continuation::Run(order) => {
                snapshot.task.progress = Progress::Incomplete;
                snapshot.task.order(order);
                return orders::from_drover(snapshot);
            }
            Continuation::Question(question) => {
                snapshot.task.progress = Progress::Incomplete;
                return vec![Step::Ask { run: last.id, question }];
            }
            Continuation::Verified => {
                snapshot.task.tally.passed = true;
                snapshot.task.tally.reopened = 0;
                if snapshot.wakeups.iter().any(|wakeup| wakeup.by_agent) {
                    return vec![Step::DropAgentWakeups];
                }
            }
            Continuation::Nothing => {}
        }
    }
    if snapshot.is_asleep() { Vec::new() } else { come_to_rest(snapshot) }
}

fn continuation(snapshot: &mut Snapshot, last: &RunRow) -> Continuation {
    let is_loop = snapshot.settings.is_loop();
    if last.owes_check {
        let order = Order::new(Origin::Drover, Trigger::Check, Some(last.agent));
        return Continuation::Run(Order { follows: Some(last.id), ..order });
    }
    if last.is_audit() {
        return match &last.signals.cannot_tell {
            Some(points) => Continuation::Question(evidence::cannot_tell_question(points)),
            None if last.signals.verdict == Some(true) => Continuation::Verified,
            None if is_loop => reopen(snapshot),
            None => Continuation::Nothing,
        };
    }
    if is_loop && last.signals.claimed {
        return after_claim(snapshot, last);
    }
    if !snapshot.wakeups.is_empty() {
        return Continuation::Nothing;
    }
    match &last.signals.wait {
        Some(reason) => wait_as_asked(snapshot, last, reason),
        None if is_loop => next_turn(snapshot),
        None => Continuation::Nothing,
    }
}

/// Takes a claim of done from its check to its audit.
fn after_claim(snapshot: &mut Snapshot, claim: &RunRow) -> Continuation {
    match snapshot.evidence {
        // Something came between the claim and its check, so the claim has to be made again.
        None if snapshot.settings.check_command().is_some() => next_turn(snapshot),
        Some((_, false)) => reopen(snapshot),
        None | Some((_, true)) if snapshot.settings.is_audited() => {
            let auditor = snapshot.roster.auditor(claim.agent, &snapshot.task.tally.streaks.broken);
            Continuation::Run(Order::new(Origin::Drover, Trigger::Audit, Some(auditor)))
        }
        None | Some((_, true)) => Continuation::Verified,
    }
}

fn reopen(snapshot: &mut Snapshot) -> Continuation {
    snapshot.task.tally.reopened += 1;
    next_turn(snapshot)
}

fn next_turn(snapshot: &Snapshot) -> Continuation {
    Continuation::Run(orders::straight_after(snapshot, Trigger::Loop, None))
}

/// Gives an agent that has called `wait` another turn, after a wait that grows each time.
fn wait_as_asked(snapshot: &mut Snapshot, run: &RunRow, reason: &str) -> Continuation {
    let why =
        format!("{} is waiting: {}", snapshot.roster.agent(run.agent).name, display::excerpt(reason, 300));
    let wait = turn::decline(&mut snapshot.task.tally.streaks, why, &snapshot.settings, snapshot.awake);
    let delay = Some(Delay { until: snapshot.now + wait, cause: DelayCause::Declined });
    Continuation::Run(Order { delay, ..Order::new(Origin::Drover, Trigger::Loop, Some(run.agent)) })
}

/// Decides whether the work is complete, now that nothing follows it.
fn come_to_rest(snapshot: &mut Snapshot) -> Vec<Step> {
    let Some(run) = snapshot.outcome().cloned() else { return Vec::new() };
    let is_proven = snapshot.task.tally.passed || !snapshot.settings.is_loop();
    // In the backlog a message waits without calling for a run. The work is not complete until it has been read.
    let has_unread_message = snapshot.task.is_open() && snapshot.messages.iter().any(|it| !it.set_aside);
    let is_complete = run.is_completed() && is_proven && !snapshot.owes_run() && !has_unread_message;
    let task = &mut snapshot.task;
    let mut steps = Vec::new();
    if task.parent.is_some() && !task.is_item() && (is_complete || !run.is_completed()) {
        steps.push(Step::ReportToParent { run: run.id });
    }
    task.progress = if is_complete { Progress::Complete } else { Progress::Incomplete };
    if task.status().is_closed() {
        return steps;
    }
    if is_complete && snapshot.is_quiet {
        task.chosen_status = Some(TaskStatus::Done);
        steps.push(Step::NoteQuietClose);
    } else if is_complete {
        task.chosen_status = None;
        task.standing.status = TaskStatus::InReview;
    } else if task.status() == TaskStatus::InProgress
        || (task.chosen_status.is_none() && run.start().is_some())
    {
        task.chosen_status = None;
        task.standing.status = TaskStatus::Todo;
    }
    steps
}
