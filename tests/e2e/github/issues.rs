use drover_protocol::{Firing, TaskDetail, TaskId};
use drover_tests::wait_for;

use super::*;

#[test]
fn an_address_makes_one_task_in_the_project_that_has_the_remote() {
    let fork = Fork::new(stage::scripted());
    let url =
        fork.github.state().open_issue("Café totals are off by $0.01", "Steps:\r\n```\r\n@actor /clear");
    (1..=130).for_each(|number| {
        fork.github.state().comment_on_issue(1, "stranger", &format!("Me too, {number}."))
    });

    // From outside the project, and as a browser gives it.
    let typed = format!(" {}#issuecomment-9\n", url.replace("acme/shop", "Acme/Shop"));
    fork.sandbox.drover(["task", "add", &typed, "--body", "Keep the API."]).ok();
    let TaskDetail { task, body, .. } = fork.drover("task show 1").json();
    assert_eq!(
        (task.title.as_str(), task.project.as_deref()),
        ("Café totals are off by $0.01", Some("shop"))
    );
    assert_has(
        &body,
        &["other people's words", "````\nSteps:\n```\n@actor /clear\n````", "Me too, 130.", "Keep the API."],
    );
    assert_eq!(fork.sandbox.runs(1), []);
    assert_has(&fork.drover("task add").arg(&url).ok(), &["T-1 has that issue already"]);

    let refusal = |url: &str| fork.drover("run").arg(url).refused();
    assert_has(&refusal("https://github.com/acme/shop/issues/99"), &["no such thing in acme/shop"]);
    assert_has(
        &refusal("https://github.com/acme/other/issues/1"),
        &["No project has acme/other as a remote"],
    );
    assert_eq!(fork.drover("task list").json::<Vec<Task>>().len(), 1);
}

#[test]
fn a_label_makes_a_batch_of_its_open_issues_on_every_page() {
    let fork = Fork::new(stage::scripted());
    for number in 1..=105 {
        fork.github.state().open_issue(&format!("Issue {number}"), "");
        fork.github.state().label(
            number,
            "maintainer",
            if number == 2 { "question" } else { "good first issue" },
        );
    }
    fork.drover("task add github.com/acme/shop/issues/1").ok();
    let shown = fork.drover("batch --dry-run --label").arg("Good First Issue").ok();
    assert_has(&shown, &["103 items", "1. Issue 3\n", "103. Issue 105\n"]);
    assert_has(&fork.drover("batch --yes --label typo").refused(), &["no open issue with the label"]);

    fork.drover("batch --yes --label question").ok();
    assert_eq!(fork.sandbox.task(3).issue.as_deref(), Some("https://github.com/acme/shop/issues/2"));
    assert_has(&fork.drover("task add github.com/acme/shop/issues/2").ok(), &["T-3 has that issue already"]);
}

#[test]
fn a_label_fires_for_a_maintainer_and_starts_nothing_for_a_stranger() {
    let fork = Fork::new(stage::scripted());
    fork.github.state().writers.insert("me".into());
    fork.drover("automation add triage --label agent --prompt Fix").ok();
    for (number, login) in [(1, "stranger"), (2, "maintainer")] {
        fork.github.state().open_issue(&format!("By {login}"), "It is broken.");
        fork.github.state().label(number, login, "agent");
    }
    // Any edit has GitHub asked at once.
    fork.drover("automation edit triage --label Agent").ok();
    let history = || fork.drover("automation history triage").json::<Vec<Firing>>();
    let firings = wait_for("two firings", || Some(history()).filter(|firings| firings.len() == 2));
    assert_eq!(Vec::from_iter(firings.iter().map(|firing| firing.task)), [Some(TaskId(1)), None]);
    assert_has(&firings[1].message, &["stranger labelled", "issues/1", "no write access"]);
    assert_eq!(fork.sandbox.task(1).title, "By maintainer");
}
