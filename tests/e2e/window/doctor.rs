//! The sandbox's state and its questions, a low disk, and the trial of a runtime.

use drover_protocol::Cause;

use super::*;
use crate::{
    doctor::{add_obedient_agent, break_bubblewrap},
    runs::stage,
};

const SANDBOX: &str = "section[aria-label=Sandbox]";

#[test]
fn the_user_goes_on_without_the_sandbox_mends_it_and_tries_two_runtimes() {
    let sandbox = Sandbox::with(&[]);
    let cure = break_bubblewrap(&sandbox);
    let _daemon = sandbox.daemon();
    stage::add_agent(&sandbox, "actor", &[]);
    add_obedient_agent(&sandbox, "good");
    let task = stage::add(&sandbox, &[]);
    let window = open(&sandbox);

    window.wait_for(text("The sandbox cannot work here").within(&row("A task")));
    photograph(&window, "sandbox-unavailable");
    window.click(named("Run without the sandbox"));
    sandbox.wait_for_task(task, |task| task.activity.reason == Cause::Finished.into());
    open_task(&window, "A task");
    window.wait_for(text("Without the sandbox").within(&run_row(1)));

    window.click(named("Agents").within("nav"));
    window.click(named("Use the sandbox"));
    window.wait_for(text("Cannot work").within(SANDBOX));
    window.script(&format!("document.querySelector('{SANDBOX}').scrollIntoView()"));
    photograph(&window, "sandbox-state");
    cure();
    window.click(named("Check again"));
    window.wait_for(text("On, and working").within(SANDBOX));

    for (runtime, state) in [("good", "passed"), ("actor", "failed")] {
        window.click(named(&format!("Try {runtime}")));
        window.wait_for(text("a few cents").within(DIALOG));
        window.click(named("Run the trial"));
        window.wait_for(css(&format!("{} .trial[data-state={state}]", row(runtime))));
        window.wait_until_gone(css(DIALOG));
    }
    window.wait_for(text("The model did not run the command").within("main"));
    photograph(&window, "trials");
}

#[test]
fn a_low_disk_a_gate_and_a_wall_each_say_what_they_mean() {
    let sandbox = Sandbox::with(&[]);
    let _daemon = sandbox.daemon();
    stage::add_agent(&sandbox, "actor", &[]);
    let _published = stage::fake_registry(&sandbox);
    let check = format!("touch {}/made", sandbox.folder("home/tools").display());
    sandbox.drover(["config", "set", "check_command", &check]).ok();
    sandbox.drover(["config", "set", "min_free_gb", "1000000"]).ok();
    let task = stage::add_in(&sandbox, &sandbox.folder("project"), &["run npm publish"]);
    let window = open(&sandbox);

    window.wait_for(text("the free space on the disk").within(&row("A task")));
    photograph(&window, "low-disk");
    sandbox.drover(["config", "set", "min_free_gb", "off"]).ok();

    window.wait_for(text("it runs outside the sandbox").within(&row("A task")));
    window.click(named("Review…"));
    window.wait_for(text("it runs outside the sandbox").within(DIALOG));
    photograph(&window, "gate-outside");
    window.click(named("Approve once"));
    window.wait_until_gone(css(DIALOG));

    open_task(&window, "A task");
    window.wait_for(text("Its check needs").within(BANNER));
    photograph(&window, "sandbox-wall");
    window.click(named("Open it for the project"));
    wait_for_activity(&window, "completed");
    assert!(sandbox.home().join("tools/made").exists() && !sandbox.task(task).check_failed);
    window.wait_for(named("In the sandbox").within(&run_row(2)));
}
