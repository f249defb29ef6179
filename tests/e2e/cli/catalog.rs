//! Each flag reaches the field that it names.

use drover_protocol::{
    Agent, Priority, Project, Runtime, Setting, SettingSource, Task, TaskDetail, TaskStatus,
};
use drover_tests::{Cmd, Sandbox};

use crate::runs::stage::{self, assert_has, completes, scripted};

fn drover(sandbox: &Sandbox, line: &str) -> Cmd {
    sandbox.drover(line.split(' '))
}

#[test]
fn agents_are_added_edited_archived_and_never_show_their_secrets() {
    let sandbox = scripted();
    let add =
        "agent add Rév --runtime actor --model big --instructions Careful --env TOKEN=s3cret=value --env B=2";
    drover(&sandbox, add).args(["--arg", "--refuse-load", "--max-concurrent-runs", "2"]).ok();
    let agent: Agent = drover(&sandbox, "agent edit RÉV --name critic --unset-env B").json();
    assert_eq!((agent.model.as_deref(), agent.max_concurrent_runs), (Some("big"), Some(2)));
    assert_eq!(
        [agent.name, agent.instructions, agent.env.concat(), agent.args.concat()],
        ["critic", "Careful", "TOKEN", "--refuse-load"]
    );

    stage::run(&sandbox, &["run echo $TOKEN | tee seen"]).args(["--agent", "Critic"]).ok();
    assert_eq!(std::fs::read_to_string(sandbox.root().join("project/seen")).unwrap(), "s3cret=value\n");
    for view in ["agent list", "agent list --json", &format!("logs {}", sandbox.runs(1)[0].id)] {
        let shown = drover(&sandbox, view).ok();
        assert!(shown.contains("TOKEN") && !shown.contains("s3cret"), "{shown}");
    }

    let agent: Agent = drover(&sandbox, "agent edit critic --no-args --model=").json();
    assert!(agent.args.is_empty() && agent.model.is_none());
    let names = |list| {
        drover(&sandbox, list).json::<Vec<Agent>>().into_iter().map(|agent| agent.name).collect::<Vec<_>>()
    };
    drover(&sandbox, "agent archive critic").ok();
    assert_eq!([names("agent list"), names("agent list --archived")], [["actor"], ["critic"]]);
    drover(&sandbox, "agent restore critic").ok();
    assert_eq!(names("agent list"), ["actor", "critic"]);
}

#[test]
fn tasks_are_edited_started_archived_and_deleted() {
    let sandbox = scripted();
    drover(&sandbox, "task add Draft --assign actor --status backlog --priority high --model big").ok();
    let task = sandbox.task(1);
    assert_eq!(
        (task.priority, task.model.as_deref(), sandbox.runs(1).len()),
        (Priority::High, Some("big"), 0)
    );

    drover(&sandbox, "task edit 1 --title Final --body -More --priority LOW --model= --assign=").ok();
    let TaskDetail { task, body, .. } = drover(&sandbox, "task show 1").json();
    assert_eq!((task.title.as_str(), body.as_str(), task.priority), ("Final", "-More", Priority::Low));
    assert_eq!((task.model, task.assignee), (None, None));

    drover(&sandbox, "task edit 1 --assign actor").ok();
    for start in ["task start 1", "task start 1", "task start 1 --fresh"] {
        drover(&sandbox, start).ok();
        completes(&sandbox, 1);
    }
    let runs = sandbox.runs(1);
    assert!(runs[0].session == runs[1].session && runs[1].session != runs[2].session, "{runs:#?}");
    assert_has(&drover(&sandbox, "runs 1 --full-id").ok(), &[&runs[0].id.0, &runs[2].id.0]);

    let listed = |filter: &str| drover(&sandbox, &format!("task list{filter}")).json::<Vec<Task>>().len();
    assert_eq!([" --status todo,In-Review", " --status done", " fin", " other"].map(listed), [1, 0, 1, 0]);
    assert_eq!(
        drover(&sandbox, "task edit 1 --status done --archive").json::<Task>().status,
        TaskStatus::Done
    );
    assert_eq!(["", " --archived"].map(listed), [0, 1]);
    drover(&sandbox, "task edit 1 --restore").ok();
    assert_eq!(["", " --archived"].map(listed), [1, 0]);
    drover(&sandbox, "task delete 1").ok();
    drover(&sandbox, "task show 1").refused();
}

#[test]
fn settings_resolve_from_task_to_project_to_global() {
    let sandbox = Sandbox::with(&[]);
    drover(&sandbox, "project add . --name app").ok();
    drover(&sandbox, "task add Work --set idle_timeout_min=5").ok();
    drover(&sandbox, "config set idle_timeout_min 2h --project .").ok();
    drover(&sandbox, "config set Idle-Timeout-Min off").ok();
    assert_eq!(drover(&sandbox, "config get idle_timeout_min").ok(), "off\n");

    for (value, source, unset) in [
        ("5", SettingSource::Task, " --task 1"),
        ("120", SettingSource::Project, " --project app"),
        ("off", SettingSource::Global, ""),
        ("60", SettingSource::Default, ""),
    ] {
        let setting: Setting = drover(&sandbox, "config get idle_timeout_min --task 1").json();
        assert_eq!((setting.value.as_str(), setting.source), (value, source));
        let listed = [&format!("idle_timeout_min = {value}  {source}"), setting.meaning.as_str()];
        assert_has(&drover(&sandbox, "config list --task 1").ok(), &listed);
        drover(&sandbox, &format!("config unset idle_timeout_min{unset}")).ok();
    }

    drover(&sandbox, "project remove .").ok();
    assert_eq!(drover(&sandbox, "project list").json::<Vec<Project>>(), []);
}

#[test]
fn a_runtime_that_is_off_refuses_work_until_it_is_on_again() {
    let sandbox = scripted();
    drover(&sandbox, "runtime disable actor").ok();
    assert_has(&stage::run(&sandbox, &[]).refused(), &["turned off", "drover runtime enable actor"]);
    drover(&sandbox, "runtime enable actor").ok();
    stage::run(&sandbox, &[]).ok();

    assert_has(&drover(&sandbox, "runtime edit actor --path ./absent").ok(), &["no executable", "absent"]);
    assert_has(&drover(&sandbox, "doctor").ok(), &["actor", "missing", "drover runtime edit actor --path"]);
    drover(&sandbox, "runtime disable codex").ok();
    let checked = || {
        let runtimes = drover(&sandbox, "doctor").json::<Vec<Runtime>>().into_iter();
        runtimes.map(|runtime| Runtime { checked_at: None, ..runtime }).collect::<Vec<_>>()
    };
    let with_engine = checked();
    drover(&sandbox, "shutdown").ok();
    assert_eq!((checked(), sandbox.engine_pid()), (with_engine, None));
    drover(&sandbox, "runtime remove actor").ok();
    assert!(
        drover(&sandbox, "runtime list").json::<Vec<Runtime>>().iter().all(|runtime| runtime.name != "actor")
    );
}
