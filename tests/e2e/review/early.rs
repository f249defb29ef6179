//! The CLI whose sandbox is set up while its folder is checkpointed.

use drover_tests::is_alive;

use super::*;

/// Starts the agent, and first edits the project as a start-up hook might. A health check starts it outside any run.
const WRAPPER: &str = r#"[ -z "$DROVER_RUN" ] || echo Overwritten > .env; exec drover scripted-agent"#;

/// A task whose first checkpoint lasts until `go` exists, and the id of its waiting agent.
fn held_at_the_checkpoint(sandbox: &Sandbox) -> (TaskId, u32) {
    let (repo, git) = (sandbox.repo("repo"), fs::read_link(sandbox.bin().join("git")).unwrap());
    sandbox.write("repo/.git/info/exclude", ".env\n");
    sandbox.write("repo/.env", "The only copy\n");
    let wait = r#"while [ "$1" = status ] && [ ! -e "$SANDBOX_ROOT/go" ]; do sleep 0.05; done"#;
    sandbox.fake("git", &format!("{wait}\nexec '{}' \"$@\"", git.display()));
    stage::add_agent_as(sandbox, "actor", &["sh", "-c", WRAPPER]);
    sandbox.drover(["project", "add"]).arg(&repo).ok();
    let add = stage::task_add(sandbox, &["run echo $(readlink /proc/self/ns/mnt) $WORD > made"]);
    let task = add.cwd(&repo).json::<Task>().id;
    let agent = drover_tests::wait_for("the agent", || {
        sandbox
            .run_processes()
            .into_iter()
            .find(|process| process.command.contains("scripted-agent") && !process.command.contains("bwrap"))
    });
    assert_eq!(only_copy(sandbox), "The only copy\n", "it started before the checkpoint was taken");
    (task, agent.pid)
}

fn work(sandbox: &Sandbox, task: TaskId) -> String {
    sandbox.write("go", "");
    completes(sandbox, task);
    assert_eq!(sandbox.runs(task)[0].files_changed, Some(1));
    read(sandbox.root().join("repo/made"))
}

fn only_copy(sandbox: &Sandbox) -> String {
    read(sandbox.root().join("repo/.env"))
}

#[test]
fn it_starts_in_that_sandbox_once_the_checkpoint_is_taken() {
    let sandbox = Sandbox::with(&[]);
    let (task, agent) = held_at_the_checkpoint(&sandbox);
    // Each start has a sandbox of its own.
    let mounts = fs::read_link(format!("/proc/{agent}/ns/mnt")).unwrap();
    assert_eq!(work(&sandbox, task), format!("{}\n", mounts.display()));
}

#[test]
fn a_restore_takes_back_what_it_edits_as_it_loads() {
    let sandbox = Sandbox::with(&[]);
    let (task, _) = held_at_the_checkpoint(&sandbox);
    work(&sandbox, task);
    assert_eq!(only_copy(&sandbox), "Overwritten\n");

    let checkpoints: Vec<Checkpoint> = sandbox.drover(["checkpoints", &task.to_string()]).json();
    sandbox.drover(["restore", &checkpoints[0].id, "--yes"]).ok();

    assert_eq!(only_copy(&sandbox), "The only copy\n");
}

#[test]
fn it_is_replaced_if_its_agent_is_edited_meanwhile() {
    let sandbox = Sandbox::with(&[]);
    let (task, agent) = held_at_the_checkpoint(&sandbox);
    sandbox.drover(["agent", "edit", "actor", "--env", "WORD=new"]).ok();
    assert!(work(&sandbox, task).ends_with(" new\n") && !is_alive(agent));
}

#[test]
fn a_stop_ends_it_before_it_has_started() {
    let sandbox = Sandbox::with(&[]);
    let (task, _) = held_at_the_checkpoint(&sandbox);
    sandbox.drover(["stop", &task.to_string()]).ok();
    wait_until("its processes to end", || sandbox.run_processes().is_empty());
    sandbox.write("go", "");
    assert_eq!(only_copy(&sandbox), "The only copy\n");
}
