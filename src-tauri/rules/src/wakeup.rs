//! Which wake-ups can be set, when they are looked at, and how they read.

use drover_policy::Verdict;
use drover_protocol::{
    Condition, GateMode, HOUR, MINUTE, Millis, Problem, SECOND, TaskStatus, Time,
    display::{duration, excerpt},
    folder::{ShellEnd, ShellResult},
    limits,
    tool::WakeMe,
};

use crate::text;

pub const LIFE: Millis = 7 * 24 * HOUR;
/// The longest that one try of a command may take.
pub const TRY_TIME: Millis = MINUTE;

/// The condition, and its time limit if a time is given beside an event.
pub fn from_tool(call: &WakeMe, now: Time) -> Result<(Condition, Option<Time>), Problem> {
    // Models fill the arguments that they do not want with blanks and zeros.
    let given = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
    let span = |minutes: Option<f64>| {
        minutes.filter(|minutes| *minutes != 0.0).map(|minutes| (minutes * MINUTE as f64) as Millis)
    };
    let at = given(&call.at).map(|at| {
        Time::try_from(at.trim().to_owned())
            .map_err(|_| Problem::invalid("`at` is not a time.", "Write it like 2027-01-31T09:00:00+01:00."))
    });
    let status = given(&call.status).map_or(Ok(TaskStatus::InReview), |status| status.parse());
    let conditions = [
        span(call.in_minutes).map(|span| Ok::<_, Problem>(Condition::At { at: now + span })),
        at.map(|at| Ok(Condition::At { at: at? })),
        span(call.every_minutes).map(|every_ms| Ok(Condition::Every { every_ms })),
        given(&call.task).map(|task| Ok(Condition::Status { task: task.parse()?, status: status? })),
        (call.sub_tasks == Some(true)).then_some(Ok(Condition::SubTasks)),
        given(&call.command).map(|command| Ok(Condition::Command { command })),
    ];
    match &conditions.into_iter().flatten().collect::<Result<Vec<_>, _>>()?[..] {
        [condition] => Ok((condition.clone(), None)),
        [limit @ Condition::At { at }, event] if !goes_by_clock(event) => {
            check(limit.clone(), 1, now).map(|_| (event.clone(), Some(*at)))
        }
        _ => Err(Problem::invalid(
            "A wake-up needs exactly one condition.",
            "Give one of in_minutes, at, every_minutes, task, sub_tasks and command. The last three may also have \
             in_minutes, as a time limit.",
        )),
    }
}

/// The condition as it is stored.
pub fn check(condition: Condition, times: u32, now: Time) -> Result<Condition, Problem> {
    let refuse = |message: &str, advice: &str| Err(Problem::invalid(message, advice));
    let too_far = || {
        refuse(
            "A wake-up expires after 7 days, before this one would fire.",
            "Choose a nearer time, or use an automation.",
        )
    };
    match condition {
        _ if !(1..=limits::WAKEUP_TIMES).contains(&times) => refuse(
            &format!("A wake-up fires from 1 to {} times.", limits::WAKEUP_TIMES),
            "For more, use an automation.",
        ),
        Condition::At { .. } if times > 1 => refuse("A time comes only once.", "Give an interval instead."),
        Condition::At { at } if at - now < -MINUTE => refuse("That time has passed.", "Choose one to come."),
        Condition::At { at } if at - now > LIFE => too_far(),
        Condition::Every { every_ms } if every_ms > LIFE => too_far(),
        Condition::Every { every_ms } if every_ms < SECOND => {
            refuse("The interval is under a second.", "Give a longer one, such as 10m.")
        }
        Condition::Command { command } => {
            text::argument(&command)?;
            match text::prose("command", command.trim())? {
                command if command.is_empty() => {
                    refuse("The command is empty.", "Give one such as “test -f done.txt”.")
                }
                command => Ok(Condition::Command { command }),
            }
        }
        condition => Ok(condition),
    }
}

/// A condition runs many times with nobody there to approve it. `mode` is given for one that an agent has set.
pub fn check_command(verdict: &Verdict, mode: Option<GateMode>) -> Result<(), Problem> {
    let why = match verdict {
        Verdict::Ask(concern) | Verdict::Allowed(concern) => &concern.why,
        Verdict::Everyday if mode == Some(GateMode::Strict) => {
            "Gates are set to strict, so it may only read."
        }
        Verdict::Everyday | Verdict::ReadOnly => return Ok(()),
    };
    Err(Problem::refused(
        format!("This command cannot be a wake-up's condition. {why}"),
        "Use one that only looks, such as “test -f done.txt”.",
    ))
}

pub fn first_due(condition: &Condition, now: Time) -> Option<Time> {
    match condition {
        Condition::At { at } => Some(*at),
        Condition::Every { every_ms } => Some(now + *every_ms),
        Condition::Command { .. } => Some(now),
        Condition::Status { .. } | Condition::SubTasks => None,
    }
}

pub fn goes_by_clock(condition: &Condition) -> bool {
    matches!(condition, Condition::At { .. } | Condition::Every { .. })
}

/// The wait after a command's `tries`: short at first, as many waits are, and then a minute.
pub fn try_gap(tries: u32) -> Millis {
    (Millis::from(tries) * 2 * SECOND).min(MINUTE)
}

/// How a try ended, with its last line, unless it succeeded.
pub fn failed_try(ShellResult { end, output, .. }: &ShellResult) -> Option<String> {
    let how = match end {
        ShellEnd::Exited(0) | ShellEnd::Stopped => return None,
        ShellEnd::Exited(code) => format!("exited with code {code}"),
        ShellEnd::TimedOut => format!("took over {}", duration(TRY_TIME)),
    };
    let said = output.trim_end().lines().next_back().map(|line| format!(": {}", excerpt(line, 200)));
    Some(format!("The last try {how}{}", said.as_deref().unwrap_or(".")))
}

/// Completes "It wakes …".
pub fn words(condition: &Condition) -> String {
    match condition {
        Condition::At { .. } => "at a set time".to_owned(),
        Condition::Every { every_ms } => format!("every {}", duration(*every_ms)),
        Condition::Status { task, status } => format!("when {task} is {}", status_words(*status)),
        Condition::SubTasks => "when its sub-tasks have ended".to_owned(),
        Condition::Command { command } => format!("when “{}” succeeds", excerpt(command, 200)),
    }
}

/// What the agent is told when the condition is met.
pub fn news(condition: &Condition) -> String {
    match condition {
        Condition::At { .. } => "The set time has come.".to_owned(),
        Condition::Every { every_ms } => format!("Another {} has passed.", duration(*every_ms)),
        Condition::Status { task, status } => format!("{task} is {}.", status_words(*status)),
        Condition::SubTasks => "All sub-tasks have ended.".to_owned(),
        Condition::Command { .. } => "The command has succeeded.".to_owned(),
    }
}

/// What the agent is told when its time limit comes first.
pub fn out_of_time(condition: &Condition, last_try: Option<&str>) -> String {
    let news = format!("Your time limit has passed. You were to be woken {}.", words(condition));
    last_try.map_or(news.clone(), |last_try| format!("{news} {last_try}"))
}

fn status_words(status: TaskStatus) -> String {
    match status {
        TaskStatus::Backlog => "in the backlog".to_owned(),
        TaskStatus::Todo => "to do".to_owned(),
        status => status.code().replace('_', " "),
    }
}
