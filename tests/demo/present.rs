//! What the user comes back to: a task in every state.

use drover_protocol::{ActivityState, HOUR};

use crate::{
    cast::AGENTS,
    past::{LIMIT, go_to, pass},
    stage::{Stage, minutes_ago},
};

/// What an agent does with anything that the user asks of it.
const ENCORE: &str = "
    think Reading what was asked.
    sleep 1500
    pretend npm test
    sleep 1500
    usage 12000 800 90000
    say I am one of the demo’s scripted agents, so this is all that I can say.";

/// About two hours of it.
fn long_work() -> String {
    let step = |step: u32| {
        let part = ["ProductCard", "CartDrawer", "SizePicker", "ReviewList"][step as usize % 4];
        format!(
            "say Converting `{part}`.\npretend npx tsc --noEmit\nsleep 4000\npretend npx vitest run {part}\nsleep 4000\n"
        )
    };
    (0..900).map(step).collect()
}

pub fn set(stage: &Stage) {
    let start = |agent: &str, options: &str, title: &str, turn: &str| {
        stage.cue(agent, &[turn]);
        stage.add(&format!("--assign {agent} {options}"), title, "")
    };
    let (shop, billing) = ("--project storefront --worktree", "--project billing-api --worktree");

    go_to(stage, minutes_ago(75));
    let turn =
        pass("src/images.ts", r"export const FORMAT = 'avif';\n", 12, "Half of the images are converted.");
    let capped = format!("{shop} --until-done --set max_spend_usd=0.5");
    stage.play(start("builder", &capped, "Serve product images as AVIF", &turn));
    let turn = pass(
        "ar/returns.md",
        r"# سياسة الإرجاع\n",
        5,
        "Translated the page. Two legal terms are marked for a second look.",
    );
    stage.play(start(
        "scribe",
        "--project handbook --worktree",
        "Translate سياسة الإرجاع, the returns policy",
        &turn,
    ));
    stage.play(start(
        "scribe",
        "--project handbook --worktree",
        "Draft the release notes for 2.4.0",
        "fail 401 The API key has expired.",
    ));
    let blocked = r#"+ 3
        call report_blocked {"reason": "The sandbox account has no permission to create refunds."}
        usage 26000 2100 190000
        say The tests are written, and run once it has that permission."#;
    stage.play(start("fixer", billing, "Test partial refunds against the sandbox", blocked));
    let question = r#"+ 4
        call ask_user {"question": "Should a guest’s cart survive signing in, or give way to the saved one?"}
        usage 31000 2600 240000
        say Both are a few lines, so I will go on as soon as you choose."#;
    stage.play(start("builder", shop, "Keep the cart when a guest signs in", question));

    go_to(stage, minutes_ago(20));
    let title = "Review the new rate limiter for races between the token refill, the burst allowance and the per-customer overrides";
    let limited = start("reviewer", billing, title, &format!("+ 6\ncost 1.12\n{LIMIT}"));
    stage.play_until(limited, |task| task.activity.state == ActivityState::RateLimited);

    go_to(stage, minutes_ago(0));
    stage.pass(HOUR);
    let gated = "write src/flags.ts export const NEW_CHECKOUT = true;\\n\npretend npm publish --tag next\nusage 19000 1500 120000\nsay Published.";
    stage.play(start("builder", shop, "Publish the checkout widget as a preview", gated));
    stage.begin(start(
        "fixer",
        "--project storefront",
        "Move the components to strict TypeScript",
        &long_work(),
    ));
    AGENTS.iter().filter(|(agent, _)| *agent != "sentry").for_each(|(agent, _)| stage.cue(agent, &[ENCORE]));

    stage.add("--assign builder --project storefront", "Remove the unused CSS", "");
    stage.add("--assign fixer --project billing-api --priority high", "Index invoices by customer", "");
    stage.add("--assign builder --project billing-api --at 5h", "Vacuum the ledger outside office hours", "");
    let paused = stage.add("--assign fixer --project handbook", "Check the handbook’s links", "");
    stage.on(paused, "pause", &[]);
    stage.add("--project storefront --priority urgent", "Оплата не проходит в Safari", "");
    for title in ["Dark mode for the account pages", "Replace the date picker"] {
        stage.add("--project storefront --status backlog --priority low", title, "");
    }
    let old = stage.add("--project handbook --status cancelled", "Move the handbook to a wiki", "");
    stage.on(old, "task edit --archive", &[]);
}
