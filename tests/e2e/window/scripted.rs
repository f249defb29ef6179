//! With the scripted agent: a daemon that comes and goes, and a flood of output.

use drover_tests::{Running, Sandbox, css, keys, named, text, wait_for};

use super::*;
use crate::runs::stage;

/// A daemon that is at work on T-1, whose agent follows these directives.
fn daemon_with_task(sandbox: &Sandbox, directives: &[&str]) -> Running {
    let daemon = sandbox.daemon();
    stage::add_agent(sandbox, "actor", &[]);
    let body: String = directives.iter().flat_map(|directive| ["do: ", directive, "\n"]).collect();
    sandbox.drover(["task", "add", "From the terminal", "--body", &body, "--assign", "actor"]).ok();
    daemon
}

#[test]
fn the_app_attaches_to_a_daemon_and_takes_over_when_it_shuts_down() {
    let sandbox = Sandbox::with(&[]);
    let daemon = daemon_with_task(&sandbox, &["say Hosted by the daemon."]);
    let window = open(&sandbox);
    open_task(&window, "From the terminal");
    wait_for_activity(&window, "completed");
    sandbox.drover(["send", "T-1", "do: say Seen as it happens."]).ok();
    window.wait_for(text("Seen as it happens.").within("[data-author=agent]"));
    sandbox.settled("T-1");
    assert_eq!(sandbox.engine_pid(), Some(daemon.pid()));

    let daemon_pid = daemon.pid();
    sandbox.drover(["shutdown"]).ok();
    daemon.finish().exited(0);
    let host = wait_for("another engine", || sandbox.engine_pid().filter(|&pid| pid != daemon_pid));
    let host = sandbox.processes().into_iter().find(|process| process.pid == host).unwrap();
    assert!(host.command.contains("drover-desktop"), "{host:?}");

    enter(&window, named("Message"), "do: say Hosted by the app.");
    window.wait_for(text("Hosted by the app.").within("[data-author=agent]"));
    window.wait_for(text("Hosted by the daemon.").within(THREAD));
    window.wait_for(text("Engine running"));

    // What the app has set for its own window does not reach the agent.
    let run = stage::run(
        &sandbox,
        &["run echo \"[$WEBKIT_DISABLE_MEMORY_PRESSURE_MONITOR$DROVER_APP_ONLY]\" > seen"],
    );
    run.cwd(sandbox.folder("project")).ok();
    assert_eq!(std::fs::read_to_string(sandbox.root().join("project/seen")).unwrap(), "[]\n");
}

#[test]
fn a_flood_and_a_huge_result_are_paged_and_the_window_stays_in_control() {
    let sandbox = Sandbox::with(&[]);
    let go = sandbox.root().join("go");
    let wait = format!("wait {}", go.display());
    let directives =
        ["say Opening words.", "run seq 40000", &wait, "flood 200000", "run echo closing-words", "hang"];
    let _daemon = daemon_with_task(&sandbox, &directives);
    let window = open(&sandbox);
    open_task(&window, "From the terminal");
    window.click(named("Full transcript"));
    window.wait_for(text("seq 40000").within(TRANSCRIPT));
    let shown = format!("document.querySelector('{TRANSCRIPT}').textContent");

    sandbox.write(go, "");
    window.wait_for_script(&format!("return {shown}.includes('closing-words')"));
    assert!(window.script(&format!("return {shown}.length")).as_u64().unwrap() < 300_000);

    assert_eq!(window.count(named("Latest")), 0, "it stopped following by itself");
    window.type_into(css(TRANSCRIPT), keys::PAGE_UP);
    window.click(named("Latest"));
    window.wait_until_gone(named("Latest"));
    let scrollbar = format!(
        "const box = document.querySelector('{TRANSCRIPT}').getBoundingClientRect();
         return [box.right - 5, box.top + box.height / 2].map((px) => px.toFixed())"
    );
    let [x, y]: [String; 2] = serde_json::from_value(window.script(&scrollbar)).unwrap();
    window.desktop.xdotool(&["mousemove", &x, &y, "click", "1"]);
    window.wait_for(named("Latest"));

    window.type_into(css(TRANSCRIPT), keys::HOME);
    window.click(text("seq 40000").within(&format!("{TRANSCRIPT} [data-kind=tool]")));
    window.wait_for(named("Show all"));
    assert_eq!(window.script(&format!("return {shown}.includes('\\n15000\\n')")), false);
    window.click(named("Show all"));
    window.wait_for_script(&format!("return {shown}.includes('\\n15000\\n')"));

    window.click(named("Stop").within(HEADER));
    wait_for_activity(&window, "idle");
}
