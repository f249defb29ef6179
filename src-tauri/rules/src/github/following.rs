//! How what Drover remembers of a pull request changes with each push, look and round.

use drover_model::{Following, Polling, RunKey};
use drover_protocol::{
    CheckState, Problem, PullRequest, PullRequestNews, PullRequestState, PullRequestStatus, Time,
    github::{Finding, PullRequestAnswer},
};

use super::{address, polling};

/// How often the agent is sent to fix a pull request, without a word from the user.
pub const ROUNDS_MAX: u32 = 3;
/// How often in a row catching up or pushing may fail.
pub const FAILURES_MAX: u32 = 3;

/// Returns what is known once the work has been pushed, or `None` if the address is not one of GitHub's.
pub fn pushed(
    before: Option<Following>,
    opened: &PullRequest,
    last_run: Option<RunKey>,
    now: Time,
) -> Option<Following> {
    let address = address::of_pull_request(&opened.url)?;
    let mut following = before.filter(|before| before.address == address).unwrap_or_else(|| Following {
        address,
        keep_green: false,
        polling: Polling::default(),
        news: PullRequestNews { base: opened.base.clone(), ..PullRequestNews::default() },
        seen_at: None,
        trouble: None,
        head: String::new(),
        earlier_heads: Vec::new(),
        known: Default::default(),
        findings: Vec::new(),
        rounds: 0,
        is_fixing: false,
        has_unpushed_work: false,
        pushed_run: None,
        pushed_at: now,
        failure: None,
        failures: 0,
    });
    move_head(&mut following, &opened.commit);
    polling::soon(&mut following.polling, now);
    following.news.state = Default::default();
    Some(Following {
        is_fixing: false,
        has_unpushed_work: false,
        pushed_run: last_run,
        pushed_at: now,
        failure: None,
        failures: 0,
        ..following
    })
}

/// Records that the worktree has the pull request's last commit, which is `head`.
pub fn move_head(following: &mut Following, head: &str) {
    let replaced = [std::mem::replace(&mut following.head, head.to_owned()), following.news.head.clone()];
    following.earlier_heads.extend(replaced.into_iter().filter(|earlier| earlier != head));
    if following.news.head != head {
        begin_at(following, head);
    }
}

/// Forgets what was only true of the last commit.
fn begin_at(following: &mut Following, head: &str) {
    let news = &mut following.news;
    (news.head, news.checks, news.conflicts) = (head.to_owned(), Vec::new(), false);
    following.findings.retain(|finding| matches!(finding, Finding::Comment { .. }));
}

/// Takes in what GitHub has said.
pub fn seen(
    following: &mut Following,
    PullRequestAnswer { mut news, findings, .. }: PullRequestAnswer,
    now: Time,
) {
    let before = following.news.clone();
    let is_stale = news.head != following.head && following.earlier_heads.contains(&news.head);
    if is_stale {
        (news.head, news.checks, news.conflicts) =
            (before.head.clone(), before.checks.clone(), before.conflicts);
    } else {
        following.earlier_heads.clear();
    }
    if news.head != before.head {
        begin_at(following, &news.head);
    }
    // Somebody may have run a failed check again, or settled the conflict.
    following.findings.retain(|finding| match finding {
        Finding::FailedCheck { name, .. } => {
            news.checks.iter().any(|check| check.name == *name && check.state == CheckState::Failed)
        }
        Finding::Conflict => news.conflicts,
        Finding::Comment { .. } => true,
    });
    // GitHub also reports no conflict while it works that out anew, so one that comes back counts again.
    if !news.conflicts {
        following.known.remove(&Finding::conflict_key(&news.head));
    }
    let mut has_changed = news != before;
    for (key, finding) in findings {
        let is_about_head = matches!(finding, Some(Finding::FailedCheck { .. } | Finding::Conflict));
        if !(is_stale && is_about_head) && following.known.insert(key) {
            has_changed |= finding.is_some();
            following.findings.extend(finding);
        }
    }
    polling::answered(&mut following.polling, now, has_changed);
    following.failure.take_if(|_| following.failures < FAILURES_MAX);
    (following.news, following.seen_at, following.trouble) = (news, Some(now), None);
}

pub fn job_failed(following: &mut Following, problem: Problem, now: Time) {
    following.failure = Some(problem);
    following.failures += 1;
    polling::soon(&mut following.polling, now);
}

/// Gives it its rounds and tries back, as the user has had a word. What the agent does next is no mere fix.
pub fn start_over(following: &mut Following) {
    following.is_fixing = false;
    (following.rounds, following.failures, following.failure) = (0, 0, None);
}

/// Says whether the user may have GitHub asked now. A pull request that was closed may have been reopened.
pub fn can_follow(following: &Following, is_task_open: bool) -> bool {
    is_task_open && following.news.state != PullRequestState::Merged
}

pub fn status(following: Following, is_task_open: bool) -> PullRequestStatus {
    let followed = is_task_open && following.is_open();
    PullRequestStatus {
        followed,
        can_follow: can_follow(&following, is_task_open),
        next_look_at: followed.then_some(following.polling.next_at).filter(|_| !following.polling.is_asking),
        problem: following.trouble.filter(|_| followed),
        news: following.news,
        keep_green: following.keep_green,
        rounds: following.rounds,
        rounds_max: ROUNDS_MAX,
        seen_at: following.seen_at,
    }
}
