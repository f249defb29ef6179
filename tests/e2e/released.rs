//! A data folder that the released build wrote still opens, and its work goes on. The tasks are listed in
//! `tests/fixtures/format-1/write.sh`.

mod snapshot;

use std::{collections::BTreeSet, fs};

use drover_protocol::{
    ActivityState, Checkpoint, FailureReason, Runtime, Task, TaskDetail, TaskStatus, Trigger,
};
use drover_tests::{Sandbox, Window, named, text, wait_until};
use serde_json::Value;

use crate::runs::stage::{self, assert_has, completes};

/// Its model has no price, so what it cost is a guess that may change.
const UNPRICED_TASK: &str = "5";

/// Today's JSON may have more fields, but must have all the old ones with their values.
#[track_caller]
fn assert_keeps(old: &Value, new: &Value, at: &str, is_unpriced: bool) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            let is_unpriced = is_unpriced || old.get("model").is_some_and(|model| model == "unpriced");
            for (name, value) in old {
                let kept = new.get(name).unwrap_or_else(|| panic!("{at} has lost {name}"));
                // Advice is for people, so its words may change.
                let is_advice = name == "advice" && value.is_string() && kept.is_string();
                if !(is_advice || is_unpriced && name.starts_with("cost")) {
                    assert_keeps(value, kept, &format!("{at} .{name}"), is_unpriced);
                }
            }
        }
        (Value::Array(old), Value::Array(new)) => {
            assert_eq!(new.len(), old.len(), "the length of {at}");
            old.iter().zip(new).for_each(|(old, new)| assert_keeps(old, new, at, is_unpriced));
        }
        _ => assert_eq!(new, old, "{at}"),
    }
}

/// Runs the commands whose output the released build recorded.
#[track_caller]
fn assert_prints_the_same(sandbox: &Sandbox, wanted: impl Fn(&str) -> bool) {
    let printed = fs::read_to_string(sandbox.root().join("printed.txt")).unwrap();
    let lines = Vec::from_iter(printed.lines());
    let reads = Vec::from_iter(lines.chunks(2).filter(|read| wanted(read[0])));
    assert!(!reads.is_empty());
    for read in reads {
        let (command, old) = (read[0], serde_json::from_str(read[1]).unwrap());
        let is_unpriced = command.split(' ').next_back() == Some(UNPRICED_TASK);
        assert_keeps(&old, &sandbox.drover(command.split(' ')).json(), command, is_unpriced);
    }
}

fn has_backup(sandbox: &Sandbox) -> bool {
    sandbox.data().join("backups/format-1.db").is_file()
}

#[test]
fn with_no_engine_it_reads_as_it_did_and_nothing_starts_or_changes() {
    let sandbox = snapshot::unpack();
    let database = || ["drover.db", "drover.db-wal"].map(|name| fs::read(sandbox.data().join(name)).unwrap());
    let before = database();

    assert_prints_the_same(&sandbox, |_| true);
    let tasks: Vec<Task> = sandbox.drover(["task", "list"]).json();
    let statuses = BTreeSet::from_iter(tasks.iter().map(|task| task.status));
    let states = BTreeSet::from_iter(tasks.iter().map(|task| task.activity.state));
    assert_eq!((statuses.len(), states.len()), (TaskStatus::ALL.len(), ActivityState::ALL.len()));
    assert_has(&sandbox.drover(["status"]).ok(), &["not running", "T-23"]);
    assert!(
        sandbox.drover(["doctor"]).json::<Vec<Runtime>>().iter().any(|it| it.name == "looper" && it.online)
    );
    assert_has(&sandbox.drover(["report", "6"]).ok(), &["test -f menu.txt"]);
    assert_has(&sandbox.drover(["usage", "--by", "model"]).ok(), &["priced", "unpriced"]);
    assert_has(&sandbox.drover(["config", "get", "max_concurrent_runs"]).ok(), &["3"]);
    assert_has(&sandbox.drover(["config", "get", "idle_timeout_min", "--project", "shop"]).ok(), &["45"]);

    assert!(sandbox.processes().is_empty() && !has_backup(&sandbox));
    assert!(database() == before, "the database has changed");
}

#[test]
fn an_engine_upgrades_it_and_every_task_can_be_taken_further() {
    let sandbox = snapshot::unpack();
    let published = stage::fake_registry(&sandbox);
    let drover = |command: &str| sandbox.drover(command.split(' ')).ok();
    let read = |path: &str| fs::read_to_string(sandbox.root().join(path)).unwrap();
    let _daemon = sandbox.daemon();
    assert!(has_backup(&sandbox));

    // A wake-up and a usage limit are overdue, one run was cut off and another was in line behind it.
    [20, 21, 23, 24].into_iter().for_each(|task| completes(&sandbox, task));
    assert_eq!(sandbox.runs(20)[1].trigger, Trigger::Wakeup);
    assert_eq!(stage::failures(&sandbox, 23), [Some(FailureReason::RuntimeRecovery), None]);
    assert_eq!(Vec::from_iter(sandbox.runs(23).iter().map(|run| run.sandbox)), [Some(false), Some(true)]);
    assert_eq!(read("data/scratch/T-23/begun.txt"), "Begun");
    // The tasks that were at rest have not been touched, but for T-13, whose folder goes a week after it was closed.
    assert_prints_the_same(&sandbox, |command| {
        let number = command.rsplit([' ', '-']).next().and_then(|word| word.parse::<u32>().ok());
        number.is_some_and(|number| number <= 18 && number != 13)
    });

    for (task, command) in [
        (7, "answer T-7 Blue"),
        (9, "resume 9 --raise-to 5"),
        (10, "resume 10"),
        (11, "rerun T-11"),
        (12, "resume 12"),
        (17, "send 17 Again"),
        (19, "resume 19"),
        (2, "task edit 2 --assign actor"),
    ] {
        drover(command);
        completes(&sandbox, task);
    }
    assert_eq!(sandbox.runs(7)[1].session, sandbox.runs(7)[0].session);
    assert_eq!([read("data/scratch/T-9/whole.txt"), read("data/scratch/T-10/resumed.txt")], ["Whole", "Yes"]);

    assert_eq!(published(), "");
    for task in [8, 22] {
        drover(&format!("approve {}", stage::gated(&sandbox, task).id));
        completes(&sandbox, task);
    }
    assert_eq!(published(), "publish\npublish\n");

    let attached = sandbox.drover(["task", "show", "3"]).json::<TaskDetail>().attachments;
    assert_eq!(read(&attached[0].path), "Prices are in €.\n");
    drover("commit 3");
    let checkpoints: Vec<Checkpoint> = sandbox.drover(["checkpoints", "4"]).json();
    drover(&format!("restore {} --yes", checkpoints[1].id));
    assert_has(&drover("diff 4"), &["-1\n+2\n"]);
    drover("merge 4");
    drover("merge 6");
    assert_eq!([read("shop/price.txt"), read("shop/menu.txt")], ["2\n", "Tea"]);
    let log = sandbox.git(&sandbox.root().join("shop"), ["log", "--format=%s"]);
    assert_eq!(log, "A loop\nRaise the price\nWorked in place\nStart\n");

    drover("task edit 16 --restore");
    assert!(!sandbox.task(16).archived);
    drover("automation run nightly");
    completes(&sandbox, 25);
    // The price that was set, and the rule, apply to new work.
    completes(&sandbox, stage::add(&sandbox, &["usage 500000 0"]));
    assert_eq!(sandbox.task(26).spend.cost_usd, 1.0);
    assert_eq!(
        stage::gated(&sandbox, stage::add(&sandbox, &["pretend make deploy now"])).action,
        "make deploy now"
    );
}

#[test]
fn a_loop_that_lost_its_agent_and_has_one_again_still_waits_for_resume() {
    let sandbox = snapshot::unpack();
    let database = rusqlite::Connection::open(sandbox.data().join("drover.db")).unwrap();
    let hold = "UPDATE tasks SET hold = 'no_participants',
        activity = json_set(activity, '$.state', 'paused', '$.reason', 'no_participants') WHERE id = 6";
    database.execute(hold, []).unwrap();
    drop(database);
    let _daemon = sandbox.daemon();

    completes(&sandbox, 24);
    assert_eq!(sandbox.task(6).activity.message, "You paused this task.");
    let started = || sandbox.runs(6).iter().filter(|run| run.started_at.is_some()).count();
    let before = started();
    sandbox.drover(["resume", "6"]).ok();
    drover_tests::wait_until("its next turn", || started() > before);
}

#[test]
fn an_engine_starts_on_it_on_request_and_as_a_side_effect() {
    for command in ["start", "task add New"] {
        let sandbox = snapshot::unpack();
        sandbox.drover(command.split(' ')).ok();
        completes(&sandbox, 24);
        assert!(has_backup(&sandbox));
    }
}

#[test]
fn the_window_opens_on_it() {
    let sandbox = snapshot::unpack();
    let window = Window::open(&sandbox);
    window.wait_for(text("Which colour?"));
    window.click(named("Tasks").within("nav"));
    window.wait_for(text("Queued when killed"));
    completes(&sandbox, 24);
    assert!(has_backup(&sandbox));
}

#[test]
fn deleting_a_task_gives_its_space_back_and_the_backup_is_counted() {
    let sandbox = snapshot::unpack();
    crate::faults::database::assert_deleting_frees_space(&sandbox);
    assert_has(&sandbox.drover(["disk"]).ok(), &["Database backups"]);
}

#[test]
fn a_deleted_task_leaves_the_backup_too_which_still_opens_with_the_others() {
    let sandbox = snapshot::unpack();
    let (database, backup) = (sandbox.data().join("drover.db"), sandbox.data().join("backups/format-1.db"));
    let holds = |words: &str| String::from_utf8_lossy(&fs::read(&backup).unwrap()).contains(words);
    let listed = || sandbox.drover(["task", "list"]).json::<Vec<Task>>();
    let (before, words) = (listed(), ["Which colour?", "Queued when killed"]);
    let mut deleted = before.clone();
    deleted
        .retain(|task| words.iter().any(|it| task.title.contains(it) || task.activity.message.contains(it)));
    sandbox.drover(["start"]).ok();
    assert!(words.into_iter().all(holds));

    deleted.iter().for_each(|task| drop(sandbox.drover(["task", "delete", &task.id.to_string()]).ok()));
    wait_until("the backup to lose their text", || !words.into_iter().any(holds));

    sandbox.drover(["shutdown"]).ok();
    let _ = fs::remove_file(database.with_extension("db-wal"));
    fs::copy(&backup, &database).unwrap();
    assert_eq!(listed().len(), before.len() - deleted.len());
    assert_prints_the_same(&sandbox, |command| command == "task show 3");
}
