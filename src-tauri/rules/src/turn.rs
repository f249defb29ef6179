//! How a loop moves from one iteration to the next.

use drover_model::{AgentId, AgentSignals, Declined, FolderActivity, HumanEditCheck, Streaks};
use drover_protocol::{MINUTE, Millis, SECOND, Time};

use crate::settings::Settings;

const DECLINED_WAIT_MAX: Millis = 30 * MINUTE;
/// A person who saved a file this recently is taken to be still at work.
const JUST_EDITED: Millis = 2 * MINUTE;
const EDIT_CHECK_LASTS: Millis = 5 * SECOND;

/// Counts an iteration that has completed. `changed` is whether its folder did, if that is known. Returns
/// whether it was a silent turn.
pub fn count(streaks: &mut Streaks, agent: AgentId, signals: &AgentSignals, changed: Option<bool>) -> bool {
    let silent = !signals.called && changed == Some(false);
    streaks.failures = 0;
    if silent {
        *streaks.silent.entry(agent).or_default() += 1;
    } else {
        streaks.silent.remove(&agent);
    }
    if changed == Some(true) {
        streaks.without_work = 0;
        streaks.talk = 0;
    } else if signals.wait.is_none() {
        // Waiting has its own cap.
        streaks.without_work += 1;
    }
    if signals.wait.is_none() {
        streaks.declined = None;
    }
    silent
}

/// Names the likely cause of a silent turn. `has_args` is whether the user has given the agent or its runtime arguments of their own.
pub fn cause_of_silence(signals: &AgentSignals, has_args: bool) -> &'static str {
    match (signals.loaded, signals.refused) {
        (false, _) if has_args => "its launch arguments may be mangled, as Drover's tools never loaded",
        (false, _) => "Drover's tools were not loaded",
        (true, true) => "its tools were refused",
        (true, false) => "the tools were loaded and the model did not use them",
    }
}

/// Notes one more decline, and returns how long to wait.
pub fn decline(streaks: &mut Streaks, why: String, settings: &Settings, awake: Millis) -> Millis {
    let (since_awake, times) =
        streaks.declined.as_ref().map_or((awake, 0), |was| (was.since_awake, was.times));

    let left = settings.max_wait().map(|max| since_awake + max - awake);
    let wait = (MINUTE << times.min(5)).min(DECLINED_WAIT_MAX).min(left.unwrap_or(Millis::MAX));
    streaks.declined = Some(Declined { since_awake, until_awake: awake + wait, times: times + 1, why });
    wait
}

/// Says whether a run may start without a new scan for a person's edits.
pub fn is_edit_check_passed(check: HumanEditCheck, now_awake: Millis) -> bool {
    match check {
        HumanEditCheck::Waived => true,
        HumanEditCheck::Clear { awake } => now_awake - awake <= EDIT_CHECK_LASTS,
        HumanEditCheck::Due | HumanEditCheck::Scanning => false,
    }
}

/// Says why to leave the folder alone for now. `released` is when Drover's own work there last ended.
pub fn person_at_work(found: &FolderActivity, released: Option<Time>, now: Time) -> Option<String> {
    let theirs = |(at, _): &&(Time, String)| Some(*at) > released;
    if let Some((_, what)) = found.unfinished.as_ref().filter(theirs) {
        return Some(format!("The folder is in the middle of a {what}."));
    }
    // A file dated in the future would otherwise decline every iteration until then.
    let (_, file) = found.edit.as_ref().filter(theirs).filter(|(at, _)| (now - *at).abs() < JUST_EDITED)?;
    Some(format!("Someone has just edited {file}."))
}
