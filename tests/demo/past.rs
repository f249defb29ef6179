//! The week so far.

use drover_protocol::{GetAutomation, ListFirings, MINUTE, TaskId, Time};
use drover_tests::wait_for;

use crate::{
    cast::{AUDIT, NIGHTLY},
    night,
    stage::{Stage, local_time, minutes_ago},
};

pub const LIMIT: &str = "fail 429 You have hit your usage limit.";

/// Goes on to a time, by way of each night's automation.
pub fn go_to(stage: &Stage, time: Time) {
    println!("On to {}.", time.utc());
    let automation = || NIGHTLY.to_owned();
    while let Some(slot) =
        stage.ask(GetAutomation { automation: automation() }).next_at.filter(|slot| *slot <= time)
    {
        stage.cue("sentry", &[&format!("+ 3\n{AUDIT}")]);
        stage.pass(slot - stage.lag.now());
        let fired = wait_for("the automation to fire", || {
            let firings = stage.ask(ListFirings { automation: automation(), limit: Some(1) });
            firings.into_iter().find(|firing| firing.slot == Some(slot))
        });
        fired.task.map(|task| stage.play(task));
        // It may next fire while another task plays, with nobody to end its pause.
        stage.cue("sentry", &[AUDIT]);
    }
    stage.pass(time - stage.lag.now());
}

/// A pass that reads, edits one file, tests and reports. `size` scales its time and its tokens.
pub fn pass(file: &str, text: &str, size: i64, summary: &str) -> String {
    format!(
        "think I will read what is there before I change it.
         run git log --oneline -3
         + {size}
         write {file} {text}
         pretend npm test
         + {}
         usage {} {} {} {}
         say {summary}",
        size / 3 + 1,
        size * 9_130,
        size * 2_170,
        size * 241_000,
        size * 11_800,
    )
}

fn approve_after(stage: &Stage, task: TaskId, minutes: i64) {
    stage.pass(minutes * MINUTE);
    let gate = stage.ask(drover_protocol::ListGates { task: Some(task) }).remove(0).id;
    stage.drover("approve", &[&gate]).ok();
    stage.play(task);
}

pub fn live(stage: &Stage) {
    let work = |(days_ago, hour, minute), agent: &str, project: &str, title: &str, turns: &[&str]| {
        go_to(stage, local_time(days_ago, hour, minute));
        stage.cue(agent, turns);
        stage.play(stage.add(&format!("--assign {agent} --project {project} --worktree"), title, ""))
    };
    let merge = |task| {
        stage.pass(25 * MINUTE);
        stage.on(task, "merge", &[]);
    };

    let turn = pass(
        "src/wishlist.ts",
        r"export const WISHLIST_MAX = 100;\n",
        14,
        "The wishlist now holds up to 100 items, and says so when it is full.",
    );
    merge(work((6, 9, 42), "builder", "storefront", "Cap the wishlist at 100 items", &[&turn]));
    let turn = pass(
        "onboarding.md",
        r"# Your first week\n",
        6,
        "Rewrote the page around the first week’s five tasks.",
    );
    merge(work((6, 15, 5), "scribe", "handbook", "Rewrite the onboarding page", &[&turn]));

    let turn = pass(
        "src/retry.rs",
        r"pub const ATTEMPTS: u32 = 5;\n",
        19,
        "Failed webhooks are retried five times, with a growing pause.",
    );
    let busy = "think Reading the webhook sender.\n+ 2\ncost 0.21\nfail 529 Overloaded";
    merge(work((5, 10, 18), "builder", "billing-api", "Retry failed payment webhooks", &[busy, &turn]));
    let turn = pass(
        "src/tax.rs",
        r"pub const ROUNDING: Rounding = Rounding::HalfEven;\n",
        11,
        "VAT is rounded once for each invoice, not for each line.",
    );
    merge(work(
        (5, 16, 30),
        "fixer",
        "billing-api",
        "VAT is a cent off on invoices with many lines",
        &[&turn],
    ));

    let turn = pass(
        "src/search.ts",
        r"export const FUZZY = true;\n",
        24,
        "Search forgives one wrong letter. It costs 4 ms more for each query.",
    );
    let task = work((4, 11, 3), "reviewer", "storefront", "Try fuzzy matching in product search", &[&turn]);
    stage.on(task, "discard", &[]);

    let turn = pass("CHANGELOG.md", r"## 2.4.0\n", 7, "Tagged and pushed 2.4.0.");
    let turn = turn.replace("pretend npm test", "pretend git push origin v2.4.0");
    let task = work((3, 14, 20), "builder", "billing-api", "Release 2.4.0", &[&turn]);
    approve_after(stage, task, 6);
    merge(task);

    let turn = pass(
        "src/locale/ja.ts",
        r"export const CHECKOUT = 'レジに進む';\n",
        16,
        "結帳画面の文言 48 件を翻訳しました。",
    );
    let dropped = "think Listing the strings.\n+ 4\ncost 0.34\nfail 500 ECONNRESET";
    merge(work((2, 9, 55), "fixer", "storefront", "チェックアウト画面を日本語に翻訳する", &[dropped, &turn]));
    go_to(stage, local_time(2, 17, 10));
    stage.cue("reviewer", &["usage 18000 900 52000\nsay Keep prices in **cents**, as integers. `total()` in `src/cart.ts` adds floats today, so three items at $0.10 come to 0.30000000000000004."]);
    let chat = stage.drover("chat reviewer --project storefront", &["Should prices be floats or integers?"]);
    stage.play(chat.json::<drover_protocol::Task>().id);

    let cart = r#"import type { Line } from "./types";\n\n/** In cents, so that nothing is lost to rounding. */\nexport function total(lines: Line[]): number {\n  const cents = (line: Line) => Math.round(line.price * 100) * line.quantity;\n  return lines.reduce((sum, line) => sum + cents(line), 0);\n}\n"#;
    let turn = pass(
        "src/cart.ts",
        cart,
        9,
        r"The cart adds whole cents now.\n\n- `total()` returns cents\n- All 84 tests pass",
    );
    work((1, 10, 26), "builder", "storefront", "Add up the cart in cents", &[&turn]);
    night::work(stage);
    overnight(stage);
}

/// A team works through a usage limit each, a failed check and a gate, to a passed audit.
fn overnight(stage: &Stage) {
    let plan = |done: usize| {
        let items = ["Write the v2 row format", "Move the old exports over", "Drop the v1 table"];
        let items =
            items.iter().enumerate().map(|(at, text)| serde_json::json!({"text": text, "done": at < done}));
        format!("call plan {}", serde_json::json!({"items": Vec::from_iter(items)}))
    };
    let row = |fields: &str, values: &str| {
        format!(
            r#"write src/export.rs pub fn row(invoice: &Invoice) -> String {{\n    format!("v2,{fields}", {values})\n}}\n"#
        )
    };
    let first = format!(
        "{}\nrun cat src/export.rs\n+ 17\n{}\nusage 142000 31000 3400000 160000\nsay The v2 row format is in. The old exports are next.",
        plan(0),
        row("{},{}", "invoice.id, invoice.cents"),
    );
    let limited =
        |minutes, usd| format!("think Moving the old exports over.\n+ {minutes}\ncost {usd}\n{LIMIT}");
    let claim = |summary: &str| format!(r#"call claim_done {{"summary": "{summary}"}}"#);
    let third = format!(
        "{}\n+ 22\nwrite src/migrate.rs pub const BATCH: usize = 500;\\n\n{}\nusage 171000 44000 4100000 190000",
        plan(2),
        claim("All 18,204 old exports are in the v2 format.")
    );
    let fourth = format!(
        "think The check wants a currency in each row.\n{}\n+ 6\npretend psql -c 'DROP TABLE exports_v1'\n+ 4\n{}\n{}\nusage 64000 12000 1500000 52000",
        row("{},{},{}", "invoice.id, invoice.cents, invoice.currency"),
        plan(3),
        claim("Each row names its currency, and the v1 table is gone."),
    );
    let audit = r#"run git diff --stat
        + 5
        call verdict {"passed": true}
        usage 88000 5200 610000"#;

    go_to(stage, minutes_ago(7 * 60));
    stage.cue("builder", &[&first, &limited(8, 0.94), &third, &fourth, audit]);
    stage.cue("fixer", &[&limited(11, 1.37), audit]);
    let task = stage.drover("task add --assign release --project billing-api --worktree --set max_spend_usd=15", &[
        "Port the invoice export to the v2 format",
        "--check",
        "sh check.sh",
        "--body",
        "Finance needs each row to name its currency. Move the old exports over too, and drop the v1 table when nothing reads it.",
    ]);
    approve_after(stage, stage.play(task.json::<drover_protocol::Task>().id), 9);
}
