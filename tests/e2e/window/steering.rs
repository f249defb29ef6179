//! Messages, Ask and Take over, with the real clipboard, terminal and Claude Code.

use std::fs;

use drover_protocol::{Canceller, RuntimeKind};
use drover_tests::{Hold, Running, Step, wait_until, workspace_root};

use super::*;
use crate::runs::stage::{self, completes};

const ATTACHED: &str = "[aria-label=Attachments]";

/// The clipboard holds it for as long as the result lives.
fn paste_image(sandbox: &Sandbox, window: &Window, png: &[u8]) -> Running {
    let xclip =
        || window.desktop.on(sandbox.tool("xclip")).args(["-selection", "clipboard", "-t", "image/png"]);
    let owner = xclip().arg("-quiet").arg(sandbox.write("copied.png", png)).spawn();
    owner.wait_for_output("Waiting for selection request");
    window.press(&[keys::CONTROL, "v"]);
    owner
}

#[test]
fn a_pasted_screenshot_and_a_message_reach_the_model_in_mid_run() {
    let sandbox = Sandbox::with(&[RuntimeKind::Claude]);
    let png = fs::read(workspace_root().join("icons/128x128.png")).unwrap();
    let (first, second) = (Hold::new(), Hold::new());
    sandbox.model.push([
        Step::shell("true").held(&first),
        Step::text("Never said.").held(&second),
        Step::text("Done."),
    ]);
    sandbox.drover(["task", "add", "Fix the header", "--assign", "claude"]).ok();
    let window = open(&sandbox);
    open_task(&window, "Fix the header");
    first.wait_until_reached();

    window.type_into(named("Message"), "Like this");
    let _first = paste_image(&sandbox, &window, &png);
    window.wait_for(css("img").within(ATTACHED));
    let _second = paste_image(&sandbox, &window, &[&png[..], &vec![0; 20 << 20]].concat());
    window.wait_for(text("over the limit of 20 MiB").within("[role=alert]"));
    assert_eq!(window.property(named("Message"), "value"), "Like this");
    assert_eq!(window.count(css("li").within(ATTACHED)), 1);

    window.click(named("Send"));
    window.wait_for(text("next step").within(THREAD));
    first.release();
    second.wait_until_reached();
    let request = sandbox.model.requests().pop().unwrap();
    assert!(request.contains("Like this") && request.images() == 1);

    choose(&window, "When to send", "Interrupt and send");
    enter(&window, named("Message"), "No, the footer");
    window.wait_for(text("Interrupted the run").within(THREAD));
    wait_for_activity(&window, "completed");
    assert_eq!(sandbox.runs(1)[0].cancelled_by, Some(Canceller::Redirected));
    assert_eq!(window.count(css("img").within(THREAD)), 1);
    second.release();
}

#[test]
fn take_over_opens_the_session_in_the_user_s_terminal() {
    let sandbox = Sandbox::with(&[RuntimeKind::Claude]);
    let repo = sandbox.repo("shop");
    sandbox.model.push([Step::text("Begun."), Step::text("Went on.")]);
    sandbox.drover(["run", "Fix the header"]).cwd(&repo).ok();
    let window = open(&sandbox);
    open_task(&window, "Fix the header");
    window.click(named("Take over"));
    window.wait_for(text("No terminal program was found.").within("[role=alert]"));

    sandbox.link_tool("xterm");
    sandbox.skip_first_launch(RuntimeKind::Claude, &repo);
    window.click(named("Take over"));
    window.wait_for(text("open in a terminal").within(BANNER));
    let resumes = format!("--resume={}", sandbox.runs(1)[0].session.clone().unwrap());
    let open_session = || sandbox.processes().into_iter().find(|process| process.command.contains(&resumes));
    wait_until("the session to open", || open_session().is_some());
    sandbox.write("shop/mine.txt", "mine\n");

    let terminal = sandbox.processes().into_iter().find(|process| process.command.contains("xterm -e"));
    drover_tests::kill(terminal.unwrap().pid);
    window.wait_for(text("mine.txt").within(THREAD));
    window.click(named("Hand back").within(BANNER));
    window.wait_for(text("Went on.").within(THREAD));
    assert!(sandbox.model.requests().pop().unwrap().contains("mine.txt"));
    wait_until("the session to close with its terminal", || open_session().is_none());
}

#[test]
fn an_ask_changes_nothing_and_a_pull_request_stays_on_its_task() {
    let sandbox = stage::scripted();
    let repo = sandbox.repo("shop");
    sandbox.git(&repo, ["init", "--bare", "../remote.git"]);
    sandbox.git(&repo, ["remote", "add", "origin", "../remote.git"]);
    sandbox.drover(["project", "add", "."]).cwd(&repo).ok();
    stage::task_add(&sandbox, &["write a 1", "say Added a."]).arg("--worktree").cwd(&repo).ok();
    completes(&sandbox, 1);

    let window = open(&sandbox);
    open_task(&window, "A task");
    window.click(named("Review changes").within(BANNER));
    window.click(named("Pull request…"));
    wait_until("the summary", || window.property(named("Description"), "value") == "Added a.");
    window.fill(named("Title").within(DIALOG), "Add a");
    window.click(named("Push and open"));
    window.wait_for(text("not on the PATH").within(DIALOG));
    sandbox.fake("gh", "echo \"$@\" > ~/gh-args; echo https://example.test/pull/7");
    window.click(named("Push and open"));
    window.wait_for(css("[title='https://example.test/pull/7']"));
    let args = fs::read_to_string(sandbox.home().join("gh-args")).unwrap();
    assert!(args.ends_with("--title=Add a --body=Added a.\n"), "{args}");

    window.click(named("New task").within("nav"));
    choose(&window, "Access", "Ask only");
    enter(&window, named("Task").within(DIALOG), "do: write b 2");
    window.wait_for(text("Ask only").within("main"));
    sandbox.settled(2);
    assert!(sandbox.task(2).read_only && !repo.join("b").exists());
}
