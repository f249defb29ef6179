//! The same money, wherever it is shown.

use drover_protocol::{Run, RunState, Timeline, Usage, display};
use drover_tests::wait_until;
use serde_json::json;

use super::*;
use crate::runs::stage;

#[test]
fn the_run_log_the_timeline_usage_and_the_command_agree() {
    let sandbox = Sandbox::with(&[]);
    let turns = json!([
        ["usage 1000000 100000"],
        ["usage 200000 0", "run touch waiting", "hang"],
        ["usage 50000 0"],
        ["fail 401 Refused"],
    ]);
    stage::add_recording_agent(&sandbox, "actor", turns);
    sandbox.drover(["agent", "edit", "actor", "--name", "=1+1"]).ok();
    sandbox.drover(["task", "add", "Spend", "--assign", "=1+1", "--model", "claude-haiku-4-5"]).ok();
    stage::completes(&sandbox, 1);
    sandbox.drover(["send", "1", "Again"]).ok();
    let folder = std::path::PathBuf::from(sandbox.runs(1)[0].workdir.as_ref().unwrap());
    wait_until("the second run to hang", || folder.join("waiting").exists());
    sandbox.drover(["stop", "1"]).ok();
    sandbox.drover(["task", "edit", "1", "--model", "brand-new"]).ok();
    for _ in 0..2 {
        sandbox.drover(["send", "1", "Again"]).ok();
        sandbox.settled(1);
    }

    let each = |run: Run| (run.state, display::spend(run.spend));
    let expected = [
        (RunState::Completed, "$1.50"),
        (RunState::Cancelled, "at least $0.20"),
        (RunState::Completed, "$0.40 (a guess)"),
    ];
    assert_eq!(
        Vec::from_iter(sandbox.runs(1).into_iter().map(each))[..3],
        expected.map(|(state, usd)| (state, usd.into()))
    );
    let (usage, timeline): (Usage, Timeline) =
        (sandbox.drover(["usage"]).json(), sandbox.drover(["timeline", "1"]).json());
    assert_eq!((&usage.total, &usage.rows), (&timeline.total, &timeline.by_agent));
    let (spend, tokens) = ("$2.10 (a guess)", "1.4M");
    assert_eq!((display::spend(usage.total.spend).as_str(), usage.total.tokens.total()), (spend, 1_350_000));
    stage::assert_has(
        &sandbox.drover(["timeline", "1"]).ok(),
        &["FOLLOWS", "cancelled", "brand-new", "1 failed, 1 cancelled."],
    );

    let window = open(&sandbox);
    open_task(&window, "Spend");
    let agrees = |place: &str| [spend, tokens].map(|figure| window.wait_for(text(figure).within(place)));
    agrees(".run-totals");
    window.wait_for(text(spend).within(".status-bar"));
    for way in [css(".run-totals"), css(".cost-bars"), named("Timeline with 1 earlier run")] {
        window.click(way);
        agrees(&format!("{DIALOG} .usage-totals"));
        window.press(&[keys::ESCAPE]);
        window.wait_until_gone(css(DIALOG));
    }
    window.press(&["i"]);
    agrees("[aria-label='By agent']");
    window.wait_for(text("$0.40 (a guess)").within("[aria-label='By model']"));
    window.wait_for(text("1 failed, 1 cancelled"));
    window.click(named("Running total"));
    window.tab_to(css(".chart-plot"));
    window.wait_for(text(spend).within(".chart-reading"));
    window.click(css(".lane"));
    window.wait_for(text("Run 1").within("[aria-label=Transcript] header"));

    window.click(named("Usage").within("nav"));
    agrees(".usage-totals");
    window.wait_for(text("Not signed in").within("[aria-label='Failures by reason']"));
    let csv = export(&window, &sandbox, "Export CSV…", "drover-usage-by-agent.csv");
    assert_eq!(csv, sandbox.drover(["usage", "--csv", "--days", "7"]).ok());
    assert!(csv.contains("\n'=1+1,4,"), "{csv}");
}

#[test]
fn the_window_and_new_schedules_follow_the_time_zone_setting() {
    let sandbox = stage::scripted();
    stage::task_add(&sandbox, &[]).args(["--at", "2099-01-01T00:15:00Z"]).ok();
    let window = open(&sandbox);
    open_task(&window, "A task");
    window.wait_for(text("12:15").within(BANNER));
    sandbox.drover(["config", "set", "time_zone", "kolkata"]).ok();
    window.wait_for(text("5:45").within(BANNER));
    let add = ["automation", "add", "Daily", "--assign", "actor", "--prompt", "Go", "--cron", "0 9 * * *"];
    assert_eq!(sandbox.drover(add).json::<serde_json::Value>()["schedule"]["zone"], "Asia/Kolkata");
}
