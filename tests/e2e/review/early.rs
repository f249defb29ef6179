//! The CLI that loads while its folder is checkpointed.

use drover_tests::is_alive;

use super::*;

/// A task whose first checkpoint lasts until `go` exists, and the id of its waiting agent.
fn held_at_the_checkpoint(sandbox: &Sandbox) -> (TaskId, u32) {
    let (repo, git) = (sandbox.repo("repo"), fs::read_link(sandbox.bin().join("git")).unwrap());
    let wait = r#"while [ "$1" = status ] && [ ! -e "$SANDBOX_ROOT/go" ]; do sleep 0.05; done"#;
    sandbox.fake("git", &format!("{wait}\nexec '{}' \"$@\"", git.display()));
    stage::add_recording_agent(
        sandbox,
        "actor",
        serde_json::json!([["run echo $(readlink /proc/self/ns/mnt) $WORD > made"]]),
    );
    sandbox.drover(["project", "add"]).arg(&repo).ok();
    let add = sandbox.drover(["task", "add", "Make it", "--assign", "actor"]);
    let task = add.cwd(&repo).json::<drover_protocol::Task>().id;
    let agent = drover_tests::wait_for("the agent", || {
        sandbox
            .run_processes()
            .into_iter()
            .find(|process| process.command.contains("scripted-agent") && !process.command.contains("bwrap"))
    });
    assert!(stage::prompts(sandbox, "actor").is_empty());
    (task, agent.pid)
}

fn work(sandbox: &Sandbox, task: TaskId) -> String {
    sandbox.write("go", "");
    completes(sandbox, task);
    assert_eq!(sandbox.runs(task)[0].files_changed, Some(1));
    read(sandbox.root().join("repo/made"))
}

#[test]
fn it_gets_its_prompt_once_the_checkpoint_is_taken() {
    let sandbox = Sandbox::with(&[]);
    let (task, agent) = held_at_the_checkpoint(&sandbox);
    // Each start has a sandbox of its own.
    let mounts = fs::read_link(format!("/proc/{agent}/ns/mnt")).unwrap();
    assert_eq!(work(&sandbox, task), format!("{}\n", mounts.display()));
}

#[test]
fn it_is_replaced_if_its_agent_is_edited_meanwhile() {
    let sandbox = Sandbox::with(&[]);
    let (task, agent) = held_at_the_checkpoint(&sandbox);
    sandbox.drover(["agent", "edit", "actor", "--env", "WORD=new"]).ok();
    assert!(work(&sandbox, task).ends_with(" new\n") && !is_alive(agent));
}

#[test]
fn a_stop_ends_it() {
    let sandbox = Sandbox::with(&[]);
    let (task, _) = held_at_the_checkpoint(&sandbox);
    sandbox.drover(["stop", &task.to_string()]).ok();
    wait_until("its processes to end", || sandbox.run_processes().is_empty());
    sandbox.write("go", "");
    assert!(stage::prompts(&sandbox, "actor").is_empty());
}
