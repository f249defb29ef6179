//! The real CLIs, from the window, in a repository that has rules of its own.

use drover_protocol::{GetTask, RuntimeKind, TaskId, display};
use drover_tests::Step;

use super::*;
use crate::cli::open::{opened, stand_in};

/// `rules` deny `mkdir` and ask about `touch`, and `named_as` is how the gate names the second.
fn obeys_the_repository(cli: RuntimeKind, file: &str, rules: &str, named_as: &str) {
    let sandbox = Sandbox::with(&[cli]);
    let repo = sandbox.repo("home/shop");
    sandbox.write(repo.join(file), rules);
    sandbox.git(&repo, ["add", "."]);
    sandbox.git(&repo, ["commit", "--quiet", "--message=Set rules"]);
    stand_in(&sandbox, "code");
    let steps = [
        Step::shell("mkdir denied"),
        Step::shell("touch asked; echo hello > made.txt"),
        Step::text("Made it."),
    ];
    sandbox.model.push(steps.map(|step| step.usage(20_000, 1000, 0, 0)));
    let window = open(&sandbox);
    sandbox.drover(["config", "set", "max_spend_usd", "5"]).ok();

    window.wait_for(text(cli.code()).within("[aria-label=Assignee]"));
    window.type_into(named("Folder"), "~/shop");
    enter(&window, named("Task"), "Make a file");
    window.click(named("Review…").within(BANNER));
    window.wait_for(text(named_as).within(DIALOG));
    assert!(!repo.join("asked").exists());
    window.click(named("Approve once"));
    wait_for_activity(&window, "completed");
    assert!(repo.join("asked").exists() && !repo.join("denied").exists());

    let detail = sandbox.client().ask(GetTask { task: TaskId(1) }).unwrap();
    let cost = display::spend(detail.task.spend);
    assert!(detail.task.spend.cost_usd > 0.1, "{detail:#?}");
    assert_eq!(detail.caps[0].words, format!("{cost} of $5.00"));
    for (words, place) in [(&detail.caps[0].words, "main"), (&cost, RUN_LOG), (&cost, ".status-bar")] {
        window.wait_for(text(words).within(place));
    }

    window.click(named("Changes").within("nav"));
    window.click(named("Open line 1 in the editor").within("[aria-label=Diff] [aria-label='made.txt']"));
    assert_eq!(opened(&sandbox).pop(), Some(format!("{}:1", repo.join("made.txt").display())));
}

#[test]
fn claude_obeys_the_repository() {
    let rules = r#"{"permissions": {"deny": ["Bash(mkdir:*)"], "ask": ["Bash(touch:*)"]}}"#;
    obeys_the_repository(RuntimeKind::Claude, ".claude/settings.json", rules, "Bash(touch:*)");
}

#[test]
fn codex_obeys_the_repository() {
    let rules = r#"
prefix_rule(pattern=["mkdir"], decision="forbidden")
prefix_rule(pattern=["touch"], decision="prompt")
"#;
    obeys_the_repository(RuntimeKind::Codex, ".codex/rules/shop.rules", rules, "shop.rules");
}
