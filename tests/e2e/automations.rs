//! Webhooks, file triggers, wake-ups and chats, through the command and a live engine.

use std::{fs, net::TcpListener};

use drover_protocol::{
    Automation, Firing, FiringSource, InboxItem, SavedAutomation, Setting, Task, Time, Wakeup, limits,
};
use drover_tests::{Cmd, Sandbox, wait_for, wait_until};

use crate::runs::stage::{self, assert_has};

/// The status of a POST with the right secret.
pub fn curl(sandbox: &Sandbox, hook: &SavedAutomation, args: &[&str]) -> u16 {
    let secret = format!("Authorization: Bearer {}", hook.secret.as_ref().unwrap());
    let curl = sandbox.tool("curl").args([
        "-s",
        "--noproxy",
        "*",
        "-o",
        "/dev/null",
        "-w",
        "%{http_code}",
        "-X",
        "POST",
        "-H",
        &secret,
    ]);
    curl.args(args).arg(hook.automation.webhook.as_ref().unwrap()).output().stdout.parse().unwrap()
}

fn add(sandbox: &Sandbox, directives: &[&str]) -> Cmd {
    sandbox.drover(["automation", "add", "Auto", "--assign", "actor", "--prompt", &stage::script(directives)])
}

fn history(sandbox: &Sandbox) -> Vec<Firing> {
    sandbox.drover(["automation", "history", "auto"]).json()
}

fn listening(sandbox: &Sandbox) {
    wait_until("it to listen", || {
        !sandbox.drover(["automation", "show", "auto"]).json::<Automation>().listening.is_empty()
    });
}

#[test]
fn a_webhook_starts_work_only_for_a_good_call() {
    let sandbox = stage::scripted();
    let hook: SavedAutomation = add(&sandbox, &["say Done."]).arg("--webhook").json();
    let body = |bytes| format!("@{}", sandbox.write("body", "x".repeat(bytes)).display());
    for secret in ["wrong", ""] {
        assert_eq!(
            curl(&sandbox, &SavedAutomation { secret: Some(secret.into()), ..hook.clone() }, &[]),
            401
        );
    }
    assert_eq!(curl(&sandbox, &hook, &["-X", "GET"]), 405);
    for how in ["X-Plain: yes", "Transfer-Encoding: chunked"] {
        assert_eq!(
            curl(&sandbox, &hook, &["-H", how, "--data-binary", &body(limits::WEBHOOK_BYTES + 1)]),
            413
        );
    }
    assert_eq!(history(&sandbox), []);

    let keyed = ["-H", "Idempotency-Key: 7", "--data-binary", &body(limits::WEBHOOK_BYTES)];
    assert_eq!(curl(&sandbox, &hook, &keyed), 202);
    stage::completes(&sandbox, 1);
    sandbox.drover(["shutdown"]).ok();
    sandbox.drover(["start"]).ok();
    listening(&sandbox);
    assert_eq!(curl(&sandbox, &hook, &keyed), 200);
    sandbox.drover(["automation", "pause", "auto"]).ok();
    let refusal = (0..200).map(|_| curl(&sandbox, &hook, &[])).find(|status| *status != 409);
    assert_eq!((refusal, history(&sandbox).len() > limits::WEBHOOK_CALLS_A_MINUTE), (Some(429), true));
    assert_eq!(sandbox.drover(["task", "list"]).json::<Vec<Task>>().len(), 1);

    assert!(!sandbox.drover(["automation", "list", "--json"]).ok().contains(hook.secret.as_ref().unwrap()));
    sandbox.drover(["automation", "edit", "auto", "--webhook"]).ok();
    assert_eq!(curl(&sandbox, &hook, &[]), 401);
    sandbox.drover(["automation", "remove", "auto"]).ok();
    wait_until("the port to close", || curl(&sandbox, &hook, &[]) == 0);
}

#[test]
fn a_port_that_is_taken_is_in_needs_you_until_it_is_changed() {
    let (sandbox, taken) = (stage::scripted(), TcpListener::bind("127.0.0.1:0").unwrap());
    let port = taken.local_addr().unwrap().port().to_string();
    sandbox.drover(["config", "set", "webhook_port", &port]).ok();
    add(&sandbox, &[]).arg("--webhook").ok();
    let item = wait_for("a problem", || sandbox.drover(["inbox"]).json::<Vec<InboxItem>>().pop());
    assert_has(&item.message, &[&port, "webhook_port"]);
    assert_ne!(sandbox.drover(["config", "set", "webhook_port", "off"]).json::<Setting>().value, port);
    listening(&sandbox);
    assert_eq!(sandbox.drover(["inbox"]).json::<Vec<InboxItem>>(), []);
}

#[test]
fn a_saved_file_fires_it_and_its_own_edit_does_not() {
    let sandbox = stage::scripted();
    let repo = sandbox.repo("repo");
    add(&sandbox, &["run echo more >> own.md"]).args(["--watch", "*.md"]).cwd(&repo).ok();
    listening(&sandbox);
    for (task, name) in [(1, "first.md"), (2, "second.md")] {
        fs::write(repo.join("other.txt"), name).unwrap();
        // Just after a run, an edit cannot be told from the run's own.
        wait_until("a moment after the last run", || {
            let last =
                history(&sandbox).pop().and_then(|firing| sandbox.runs(firing.task?).pop()?.finished_at);
            last.is_none_or(|at| chrono::Utc::now().timestamp_millis() > at.0 + 200)
        });
        fs::write(repo.join(name), "").unwrap();
        wait_until("a firing", || history(&sandbox).len() == task);
        stage::completes(&sandbox, task);
        assert_has(
            &sandbox.drover(["task", "show", &task.to_string()]).ok(),
            &[&format!("```\n{name}\n```")],
        );
    }
    assert_eq!(
        Vec::from_iter(history(&sandbox).iter().map(|firing| firing.source)),
        [FiringSource::Files; 2]
    );
}

#[test]
fn file_triggers_share_one_watcher_and_each_hears_only_its_own_files() {
    let sandbox = stage::scripted();
    let repos = ["one", "two"].map(|name| sandbox.repo(name));
    let names = ["a", "b", "c", "d"];
    for (name, repo) in names.iter().zip(repos.iter().cycle()) {
        let add = sandbox.drover(["automation", "add", name, "--assign", "actor", "--prompt", "Go"]);
        add.args(["--watch", &format!("*.{name}")]).cwd(repo).ok();
        wait_until("it to listen", || {
            !sandbox.drover(["automation", "show", name]).json::<Automation>().listening.is_empty()
        });
    }
    let descriptors = format!("/proc/{}/fd", sandbox.engine_pid().unwrap());
    let watchers = || {
        let targets =
            fs::read_dir(&descriptors).unwrap().flatten().flat_map(|entry| fs::read_link(entry.path()));
        targets.filter(|target| target.to_string_lossy().contains("inotify")).count()
    };
    assert_eq!(watchers(), 1);

    sandbox.drover(["automation", "remove", "a"]).ok();
    for file in ["one/x.a", "one/x.b", "one/x.c", "two/x.d"] {
        sandbox.write(file, "");
    }
    let firings = || {
        ["b", "c", "d"]
            .map(|name| sandbox.drover(["automation", "history", name]).json::<Vec<Firing>>().len())
    };
    wait_until("two firings", || firings().iter().sum::<usize>() >= 2);
    assert_eq!(firings(), [0, 1, 1]);

    names[1..].iter().for_each(|name| drop(sandbox.drover(["automation", "remove", name]).ok()));
    wait_until("the watcher to go", || watchers() == 0);
}

#[test]
fn files_that_come_in_a_folder_fire_it() {
    let sandbox = stage::scripted();
    let (repo, outside) = (sandbox.repo("repo"), sandbox.write("outside/deep/moved.md", ""));
    sandbox.write("outside/node_modules/skipped.md", "");
    add(&sandbox, &[]).args(["--watch", "*.md"]).cwd(&repo).ok();
    listening(&sandbox);
    fs::rename(outside.ancestors().nth(2).unwrap(), repo.join("in")).unwrap();
    wait_until("a firing", || history(&sandbox).len() == 1);
    assert_has(&sandbox.drover(["task", "show", "1"]).ok(), &["```\nin/deep/moved.md\n```"]);
}

#[test]
fn a_schedule_is_in_the_users_zone_and_can_be_edited() {
    let sandbox = stage::scripted();
    assert_has(&add(&sandbox, &[]).args(["--cron", "9am"]).refused(), &["not a schedule", "0 9 * * mon-fri"]);
    let added = add(&sandbox, &[])
        .args(["--cron", "30 2 * * *", "--check", "true"])
        .env("TZ", "America/New_York")
        .ok();
    assert_has(&added, &["Every day at 02:30 (America/New_York)"]);
    let next = |count| {
        let times: Vec<Time> = sandbox
            .drover(["automation", "next", "auto", "--from", "2027-03-13T12:00:00Z", "--count", count])
            .json();
        Vec::from_iter(times.into_iter().map(String::from))
    };
    assert_eq!(next("2"), ["2027-03-14T07:00:00.000Z", "2027-03-15T06:30:00.000Z"]);
    let edited = sandbox
        .drover(["automation", "edit", "auto", "--cron", "0 9 * * *", "--set", "max_spend_usd=$5"])
        .ok();
    assert_has(&edited, &["check_command=true, max_spend_usd=5"]);
    assert_eq!(next("1"), ["2027-03-13T14:00:00.000Z"]);
    let from_a_day = sandbox.drover(["automation", "next", "auto", "--from", "2025-06-02"]).env("TZ", "UTC");
    assert_has(&from_a_day.ok(), &["2025-06-02 13:00"]);
}

#[test]
fn a_chat_goes_on_in_its_session_and_a_wake_up_starts_it_again() {
    let sandbox = stage::scripted();
    let chat = |word: &str| sandbox.drover(["chat", "actor", &stage::script(&[&format!("say {word}")])]).ok();
    chat("ALPHA");
    let second = chat("BRAVO");
    assert!(second.contains("BRAVO") && !second.contains("ALPHA"), "{second}");
    assert_eq!(sandbox.drover(["task", "list"]).json::<Vec<Task>>(), []);
    assert_has(&sandbox.drover(["task", "list", "--chats"]).ok(), &["T-1"]);
    sandbox.drover(["task", "keep", "1"]).ok();

    let wake = |args: [&str; 2]| sandbox.drover(["wakeup", "add", "1"]).args(args);
    assert_has(&wake(["--when-command", "git push"]).refused(), &["cannot be a wake-up's condition"]);
    assert_eq!(wake(["--at", "1h"]).args(["--status", "done"]).output().code, Some(2));
    let mistyped: Wakeup = wake(["--when-command", "tset-f ready"]).json();
    wait_until("its error", || sandbox.drover(["wakeup", "list"]).ok().contains("code 127"));
    sandbox.drover(["wakeup", "remove", &mistyped.id.to_string()]).ok();
    let later: Wakeup = wake(["--every", "2H"]).json();
    assert_has(&sandbox.drover(["wakeup", "list"]).ok(), &["T-1", "every 2 h"]);
    sandbox.drover(["wakeup", "remove", &later.id.to_string()]).ok();
    wake(["--at", "1s"]).ok();
    stage::completes(&sandbox, 1);
    let sessions: Vec<_> = sandbox.runs(1).into_iter().map(|run| run.session.unwrap()).collect();
    assert_eq!(sessions, [sessions[0].as_str(); 3]);
}
