//! The demo's projects, agents and automations.

use std::{fs, process::Command};

use drover_tests::Cmd;

use crate::stage::Stage;

pub const NIGHTLY: &str = "Nightly dependency audit";

pub const AUDIT: &str = "
    pretend npm audit --omit=dev
    usage 21000 1400 168000
    say No new advisories in 312 packages.";

/// Each has a runtime of its own, as a usage limit holds a whole runtime. The last model has no price.
pub const AGENTS: [(&str, &str); 5] = [
    ("builder", "claude-sonnet-5-5"),
    ("fixer", "gpt-5.4"),
    ("reviewer", "claude-opus-5-5"),
    ("sentry", "gpt-5.4-mini"),
    ("scribe", "local-coder-32b"),
];

const FILES: [(&str, &str); 10] = [
    (
        "storefront/package.json",
        "{\n  \"name\": \"storefront\",\n  \"scripts\": { \"test\": \"sh test.sh\" }\n}\n",
    ),
    ("storefront/test.sh", "echo '84 tests passed'\n"),
    (
        "storefront/src/cart.ts",
        "import type { Line } from \"./types\";\n\nexport function total(lines: Line[]): number {\n  return lines.reduce((sum, line) => sum + line.price * line.quantity, 0);\n}\n",
    ),
    (
        "storefront/src/checkout.test.ts",
        "test('a total is in whole cents', () => {\n  expect(checkout(3, 0.1)).toBe(0.3);\n});\n",
    ),
    ("storefront/src/types.ts", "export type Line = { sku: string; price: number; quantity: number };\n"),
    ("billing-api/Cargo.toml", "[package]\nname = \"billing-api\"\nversion = \"2.3.0\"\n"),
    (
        "billing-api/src/export.rs",
        "pub fn row(invoice: &Invoice) -> String {\n    format!(\"{},{}\", invoice.id, invoice.total)\n}\n",
    ),
    (
        "billing-api/check.sh",
        "grep -q currency src/export.rs || { echo 'FAILED export::rows_name_their_currency'; exit 1; }\necho '212 tests passed'\n",
    ),
    ("handbook/README.md", "# Handbook\n"),
    (
        "skills/release-notes/SKILL.md",
        "---\nname: release-notes\ndescription: Writes release notes in the house style.\n---\nLead with what changes for the reader.\n",
    ),
];

pub fn set_up(stage: &Stage) {
    for (path, text) in FILES {
        let path = stage.home.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    fs::write(stage.home.join(".gitconfig"), "[user]\nname = Demo\nemail = demo@example.invalid\n").unwrap();
    for project in ["storefront", "billing-api", "handbook"] {
        let git = "git init -q -b main && git add . && git commit -q -m Start";
        Cmd::from(Command::new("sh")).args(["-c", git]).cwd(stage.home.join(project)).ok();
        stage.drover("project add", &[project]).ok();
    }

    for ((agent, model), letter) in AGENTS.into_iter().zip('A'..) {
        let (runtime, script) = (format!("Script {letter}"), stage.script_of(agent));
        stage.drover("runtime add", &[&runtime, "--acp", "--", "drover", "scripted-agent"]).arg(script).ok();
        stage.drover(&format!("agent add {agent} --model {model} --runtime"), &[&runtime]).ok();
    }
    stage.drover("agent edit fixer --max-concurrent-runs 1", &[]).ok();
    stage
        .drover("team add release --members builder,fixer --role", &["builder=Leads, and writes the code"])
        .ok();
    stage.drover("skill add skills/release-notes --agent scribe", &[]).ok();
    stage.drover("rule add --global ask", &["docker compose down *"]).ok();

    stage.cue("sentry", &[AUDIT]);
    let nightly =
        "automation add --assign sentry --project storefront --worktree --set close_unchanged=on --prompt";
    stage
        .drover(
            nightly,
            &[
                "Look for advisories in our dependencies, and fix any that matter.",
                NIGHTLY,
                "--cron",
                "0 3 * * *",
            ],
        )
        .ok();
    let triage = "automation add --assign builder --project billing-api --ask --webhook --prompt";
    stage
        .drover(
            triage,
            &["Read the failed build in the payload, and say what broke it.", "Explain a failed build"],
        )
        .ok();
}
