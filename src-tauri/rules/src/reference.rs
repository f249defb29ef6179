//! Keeps the manual's tables true to the rules.

use std::{env, fs};

use drover_protocol::{
    ActivityState, Cause, FailureReason, RunState, RuntimeKind, SettingKey, Trigger, display,
};

use crate::{failure, retry, settings::Settings};

const MARK: &str = "<!-- The rest is generated from src-tauri/rules by `make types`. -->\n";

fn path(page: &str) -> String {
    format!("{}/../../docs/{page}", env!("CARGO_MANIFEST_DIR"))
}

fn keep_up(page: &str, table: String) {
    let stored = fs::read_to_string(path(page)).unwrap();
    let wanted = format!("{}{MARK}\n{table}", stored.split_once(MARK).unwrap().0);
    if env::var_os("DROVER_UPDATE").is_some() {
        return fs::write(path(page), wanted).unwrap();
    }
    assert!(stored == wanted, "run `make types`");
}

#[test]
fn the_generated_table_of_settings_is_up_to_date() {
    let row = |key: &SettingKey| {
        let setting = Settings::default().describe(*key, &Settings::default());
        let scope = if setting.global_only { "Global" } else { "Any" };
        let choices = Vec::from_iter(setting.choices.iter().map(|choice| format!("`{choice}`"))).join(", ");
        let choices = if choices.is_empty() { choices } else { format!(" One of {choices}.") };
        format!("| `{key}` | `{}` | {scope} | {}{choices} |\n", setting.default, setting.meaning)
    };
    let rows: String = SettingKey::ALL.iter().map(row).collect();
    keep_up("settings.md", format!("| Key | Default | Scope | Meaning |\n|---|---|---|---|\n{rows}"));
}

#[test]
fn the_generated_table_of_failures_is_up_to_date() {
    let row = |&reason: &FailureReason| {
        let when = |wait| {
            if wait == 0 { "at once".to_owned() } else { format!("after {}", display::duration(wait)) }
        };
        let retries = match Vec::from_iter((1..).map_while(|attempt| retry::delay(reason, attempt)).map(when))
        {
            _ if matches!(reason, FailureReason::UsageLimit | FailureReason::Unreachable) => {
                "when the hold ends".to_owned()
            }
            waits if waits.is_empty() => "no".to_owned(),
            waits => waits.join(", then "),
        };
        let session = if retry::poisons_session(reason) { " †" } else { "" };
        let (title, advice) = (failure::title(reason), failure::advice(reason, RuntimeKind::Acp));
        format!("| `{reason}`{session} | {title} | {retries} | {advice} |\n")
    };
    let rows: String = FailureReason::ALL.iter().map(row).collect();
    keep_up(
        "why-did-it-stop.md",
        format!("| Reason | Means | Retried | What to do |\n|---|---|---|---|\n{rows}"),
    );
}

#[test]
fn the_manual_explains_every_state_and_reason() {
    let why = ActivityState::ALL.iter().map(|it| it.code()).chain(Cause::ALL.iter().map(|it| it.code()));
    let runs = RunState::ALL.iter().map(|it| it.code()).chain(Trigger::ALL.iter().map(|it| it.code()));
    for (page, codes) in [("why-did-it-stop.md", Vec::from_iter(why)), ("runs.md", Vec::from_iter(runs))] {
        let text = fs::read_to_string(path(page)).unwrap();
        let written = text.split(MARK).next().unwrap();
        let missing = Vec::from_iter(codes.iter().filter(|code| !written.contains(&format!("`{code}`"))));
        assert!(missing.is_empty(), "{page} does not explain {missing:?}");
    }
}
