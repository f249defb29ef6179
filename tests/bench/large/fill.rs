//! A year of heavy use. The engine does one task of ten runs, and its rows are copied for the rest.

use drover_protocol::{Entry, ToolKind};
use drover_tests::Sandbox;
use rusqlite::Connection;

use super::copy::copy;
use crate::support::agent;

const TASKS: i64 = 10_000;
const RUNS_A_TASK: i64 = 10;
const EVENTS: i64 = 5_000_000;
const PROJECTS: i64 = 10;
const AGENTS: i64 = 5;
const YEAR_MS: i64 = 365 * 24 * 60 * 60 * 1000;
pub const LONG_EVENTS: i64 = 200_000;
pub const LONG_TITLE: &str = "The task with a long transcript";

/// What the queries ask about.
pub struct Landmarks {
    pub task: String,
    pub run: String,
    pub long_run: String,
    pub gate: String,
}

fn open(sandbox: &Sandbox) -> Connection {
    Connection::open(sandbox.data().join("drover.db")).unwrap()
}

pub fn fill(sandbox: &Sandbox) -> Landmarks {
    work(sandbox);
    let db = open(sandbox);
    db.execute_batch(
        "PRAGMA journal_mode = off; PRAGMA foreign_keys = off; PRAGMA cache_size = -500000; BEGIN",
    )
    .unwrap();
    copy_tasks(&db);
    write_events(&db);
    db.execute_batch("COMMIT").unwrap();

    let text = |sql: &str| db.query_row(sql, (), |row| row.get::<_, String>(0)).unwrap();
    for (table, wanted) in [("tasks", TASKS), ("runs", TASKS * RUNS_A_TASK), ("events", EVENTS)] {
        let count: i64 = text(&format!("SELECT count(*) || '' FROM {table}")).parse().unwrap();
        assert!(count >= wanted, "only {count} {table}");
    }
    assert!(!db.prepare("PRAGMA foreign_key_check").unwrap().exists(()).unwrap());
    Landmarks {
        task: format!("T-{}", TASKS / 2),
        run: text(&format!("SELECT uuid FROM runs WHERE task = {}", TASKS / 2)),
        long_run: text("SELECT uuid FROM runs ORDER BY id DESC"),
        gate: text("SELECT uuid FROM gates"),
    }
}

/// Whether the engine has caught up with the copies, as it does day by day in real use.
pub fn is_summed(sandbox: &Sandbox) -> bool {
    let sql = "SELECT coalesce(max(end_at), 0) > 1000 * unixepoch('now', '-1 day') FROM day_sums";
    open(sandbox).query_row(sql, (), |row| row.get(0)).unwrap()
}

/// How many tasks, posts and runs the search index still lacks.
pub fn unindexed(sandbox: &Sandbox) -> i64 {
    open(sandbox).query_row("SELECT count(*) FROM unindexed", (), |row| row.get(0)).unwrap()
}

pub fn megabytes(sandbox: &Sandbox) -> i64 {
    let sql = "SELECT page_count * page_size / 1000000 FROM pragma_page_count, pragma_page_size";
    open(sandbox).query_row(sql, (), |row| row.get(0)).unwrap()
}

/// T-1 is the one to copy. T-2 has failed, and T-3 has had a gate.
fn work(sandbox: &Sandbox) {
    let daemon = sandbox.daemon();
    (0..AGENTS).for_each(|number| agent::add(sandbox, &format!("agent-{number}")));
    for number in 0..PROJECTS {
        sandbox.drover(["project", "add"]).arg(sandbox.repo(format!("project-{number}"))).ok();
    }
    let place = ["--assign", "agent-0", "--project", "project-0"];
    let add = |body: &str| sandbox.drover(["task", "add", "A task", "--body", body]).args(place).ok();
    let turn = |number| {
        format!(
            "Go on.\ndo: write notes {number}\ndo: usage 52000 1800 40000\ndo: say The change is made, and the tests pass."
        )
    };
    add(&turn(0));
    for number in 1..RUNS_A_TASK {
        sandbox.settled(1);
        sandbox.drover(["send", "1", &turn(number)]).ok();
    }
    sandbox.settled(1);
    add("Fail.\ndo: fail 401 The key was rejected");
    sandbox.settled(2);
    add("Ask.\ndo: pretend git push --force");
    sandbox.wait_for_task(3, |task| task.activity.state == drover_protocol::ActivityState::Gated);
    sandbox.drover(["stop", "3"]).ok();
    sandbox.drover(["automation", "add", "nightly", "--prompt", "Tidy up"]).args(place).ok();
    sandbox.drover(["shutdown"]).ok();
    daemon.finish().exited(0);
}

/// Most are done. 3% wait for review, 2% are still to do and 0.5% are in error. One in ten came from the
/// automation, and one run in ten failed.
fn copy_tasks(db: &Connection) {
    let sql = format!(
        "CREATE TEMP TABLE copies AS WITH RECURSIVE numbers(n) AS (SELECT 4 UNION ALL SELECT n + 1 FROM numbers WHERE n < {last})
         SELECT n, ({last} - n) * ({YEAR_MS} / {TASKS}) AS age, n * {RUNS_A_TASK} AS runs_before,
                1 + n / 3 % {AGENTS} AS worker, 1 + n / 7 % {PROJECTS} AS place,
                CASE WHEN n % 200 = 7 THEN 'blocked' WHEN n % 33 = 0 OR n = {last} THEN 'in_review'
                     WHEN n % 50 = 1 THEN 'todo' ELSE 'done' END AS lane,
                iif(n = {last}, '{LONG_TITLE}', 'Fix the failing test number ' || n || ' of the checkout') AS words
         FROM numbers",
        last = TASKS + 3,
    );
    db.execute_batch(&sql).unwrap();
    let (task, run, uuid) =
        (("task", "n"), ("run", "runs_before + run"), ("uuid", "lower(hex(randomblob(18)))"));
    let activity = "iif(lane = 'blocked', (SELECT activity FROM tasks WHERE id = 2), activity)";
    let tasks = [
        ("id", "n"),
        ("title", "words"),
        ("search", "lower(words)"),
        ("project", "place"),
        ("assignee", "worker"),
        ("status", "lane"),
        ("chosen_status", "lane"),
        ("activity", activity),
        ("automation", "iif(n % 10 = 0, 1, NULL)"),
        ("last_run", "runs_before + last_run"),
    ];
    copy(db, "tasks", "id = 1", &tasks);
    copy(db, "bodies", "task = 1", &[task]);
    copy(db, "folders", "task = 1", &[("id", "n"), task]);
    let runs = [
        ("id", "runs_before + id"),
        uuid,
        task,
        ("agent", "worker"),
        ("folder_id", "n"),
        ("state", "iif(id = 3, 'failed', state)"),
        ("ending", "iif(id = 3, (SELECT ending FROM runs WHERE task = 2), ending)"),
    ];
    copy(db, "runs", "task = 1", &runs);
    let of_runs = format!("run <= {RUNS_A_TASK}");
    copy(
        db,
        "usage",
        &of_runs,
        &[run, ("model", "'model-' || (n % 4)"), ("cost_usd", "(1 + (n + run) % 90) / 100.0")],
    );
    copy(db, "marks", &of_runs, &[run]);
    copy(db, "posts", "task = 1", &[task, run]);
    copy(db, "history", "task = 1", &[task]);
    copy(db, "checkpoints", "task = 1", &[uuid, task, run, ("folder", "n")]);
    let firings = "INSERT INTO firings (automation, at, source, task, result, message)
                   SELECT 1, created_at, 'schedule', id, 'completed', '' FROM tasks WHERE automation = 1";
    db.execute_batch(firings).unwrap();
}

/// Words, a command and its output take turns. The last run has the long transcript, which ends in a mark.
fn write_events(db: &Connection) {
    let command = "cargo test --workspace checkout".to_owned();
    let (id, name, output) =
        ("call-#".to_owned(), "Bash".to_owned(), "test checkout::total ... ok\n".repeat(6));
    let entries = [
        Entry::ToolCall {
            id: id.clone(),
            tool: ToolKind::Command,
            name,
            summary: command.clone(),
            input: command,
        },
        Entry::ToolResult { id, output, is_error: false },
        Entry::Text {
            text: "That passes. The `total` is rounded **once** now, as far as mark-#.".to_owned(),
            continues: false,
        },
    ];
    let each = (EVENTS - LONG_EVENTS) / (TASKS * RUNS_A_TASK) + 1;
    let sql = format!(
        "UPDATE runs SET events = iif(id = (SELECT max(id) FROM runs), {LONG_EVENTS}, {each}) WHERE task > 3;
         CREATE TEMP TABLE seqs (seq INTEGER PRIMARY KEY);
         WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {LONG_EVENTS})
         INSERT INTO seqs SELECT n FROM numbers"
    );
    db.execute_batch(&sql).unwrap();
    let sql = "INSERT INTO events SELECT id << 32 | seq, started_at, CASE (events - seq) % 3
                   WHEN 2 THEN replace(?1, '#', seq) WHEN 1 THEN replace(?2, '#', seq - 1) ELSE replace(?3, '#', seq) END
               FROM runs NOT INDEXED CROSS JOIN seqs WHERE task > 3 AND seq <= events";
    db.execute(sql, entries.map(|entry| serde_json::to_string(&entry).unwrap())).unwrap();
}
