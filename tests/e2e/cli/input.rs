//! Input as people really type and save it.

use drover_protocol::{HOUR, Project, Runtime, SECOND, Task, TaskDetail};
use drover_tests::Sandbox;

use crate::runs::stage::{self, assert_has, scripted};

#[test]
fn a_body_file_reads_the_same_however_an_editor_saved_it() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("home/notes/plan.md", "\u{feff}Café\r\n\r\n  - one\r\n");
    let add = |file: &str| sandbox.drover(["task", "add", "-v is broken", "--body-file", file]);
    for (task, file) in [("1", "notes/plan.md"), ("2", "~/notes/plan.md")] {
        add(file).ok();
        let detail: TaskDetail = sandbox.drover(["task", "show", task]).json();
        assert_eq!((detail.task.title.as_str(), detail.body.as_str()), ("-v is broken", "Café\n\n  - one"));
    }

    sandbox.write("home/latin1.md", b"Caf\xe9");
    assert_has(&add("latin1.md").refused(), &["latin1.md", "not UTF-8", "Save it as UTF-8"]);
    assert_has(&add("absent.md").refused(), &["absent.md", "cannot be read"]);
    assert_has(&add("notes").refused(), &["notes", "cannot be read"]);
}

#[test]
fn paths_are_relative_to_where_the_command_runs() {
    let sandbox = Sandbox::with(&[]);
    sandbox.drover(["start"]).ok();
    let (app, inside) = (sandbox.folder("home/my app"), sandbox.folder("home/my app/src"));
    for typed in ["..", "../", "~/my app", "../../my app/."] {
        let project: Project = sandbox.drover(["project", "add", typed]).cwd(&inside).json();
        assert_eq!((project.name.as_str(), project.path.as_str()), ("my app", app.to_str().unwrap()));
    }
    let project_of =
        |args: &[&str], cwd| sandbox.drover(["task", "add", "A"]).args(args).cwd(cwd).json::<Task>().project;
    assert_eq!(project_of(&[], inside).as_deref(), Some("my app"));
    assert_eq!(project_of(&["--project", "./my app/"], sandbox.home()).as_deref(), Some("my app"));
    assert_eq!(project_of(&["--project", " MY APP"], sandbox.home()).as_deref(), Some("my app"));
    assert_eq!(project_of(&[], sandbox.home()), None);

    sandbox.fake("agent", "exec drover scripted-agent");
    sandbox.drover(["runtime", "add", "mine", "--acp", "--", "./agent", "--json"]).cwd(sandbox.bin()).ok();
    let runtime: Runtime =
        sandbox.drover(["runtime", "edit", "MINE", "--path", "bin/agent"]).cwd(sandbox.root()).json();
    assert!(runtime.online && runtime.args == ["--json"], "{runtime:#?}");
}

#[test]
fn a_start_time_is_local_or_a_span() {
    let sandbox = scripted();
    let at = |time: &str| {
        stage::task_add(&sandbox, &[]).args(["--at", time]).env("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
    };
    let resume_at = |time| String::from(at(time).json::<Task>().activity.resume_at.unwrap());
    assert_eq!(resume_at("2099-07-01 09:00"), "2099-07-01T07:00:00.000Z");
    assert_eq!(resume_at("2099-01-01T09:00:00-05:00"), "2099-01-01T14:00:00.000Z");
    assert_has(&at("2099-03-29 02:30").output().exited(2).stderr, &["clocks skip"]);

    let before = sandbox.task(2).created_at;
    let task: Task = sandbox.drover(["task", "add", "For the default agent", "--at", "in 2h"]).json();
    assert!((before + 2 * HOUR..=task.created_at + 2 * HOUR).contains(&task.activity.resume_at.unwrap()));
}

#[test]
fn a_task_set_for_later_starts_by_itself() {
    let sandbox = scripted();
    let before: Task = sandbox.drover(["task", "add", "A mark in time"]).json();
    stage::run(&sandbox, &[]).args(["--at", "2s"]).ok();
    assert!(sandbox.runs(2)[0].started_at.unwrap() >= before.created_at + 2 * SECOND);
}
