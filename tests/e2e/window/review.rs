//! A whole review in the Changes tab, by keyboard alone.

use std::fs;

use drover_protocol::{Task, TaskStatus};
use serde_json::json;

use super::*;
use crate::runs::stage::{self, assert_has, completes};

fn path(number: u32) -> String {
    format!("src/part{}/price{number}.rs", number / 10)
}

fn file(number: u32) -> String {
    format!("[aria-label=Diff] [aria-label='{}']", path(number))
}

#[test]
fn sixty_files_are_reviewed_commented_on_revised_and_merged_by_keyboard() {
    let sandbox = Sandbox::with(&[]);
    let repo = sandbox.repo("shop");
    for number in 10..70 {
        let notes = String::from_iter((1..=20).map(|line| format!("// Note {line}\n")));
        sandbox.write(format!("shop/{}", path(number)), format!("{notes}const PRICE: u32 = 100;\n"));
    }
    sandbox.git(&repo, ["add", "."]);
    sandbox.git(&repo, ["commit", "-qm", "Prices"]);
    let revision = format!("run sed -i s/200/150/ {} {}", path(12), path(65));
    stage::add_recording_agent(&sandbox, "actor", json!([["run sed -i s/100/200/ src/*/*.rs"], [revision]]));
    sandbox.drover(["config", "set", "gate_mode", "auto"]).ok();
    sandbox.drover(["project", "add"]).arg(&repo).ok();
    let task: Task = stage::task_add(&sandbox, &[]).arg("--worktree").cwd(&repo).json();
    completes(&sandbox, task.id);

    let window = open(&sandbox);
    window.wait_for(named("Review changes"));
    window.press(&["j"]);
    window.press(&[keys::ENTER]);
    window.wait_for(css(BANNER));
    window.press(&["d"]);
    window.wait_for_focus(css(&file(10)));
    window.type_text("vv]");
    window.wait_for_focus(named("Comment on removed line 21").within(&file(12)));
    assert_eq!(window.text_of(css("[data-kind=added] mark").within(&file(12))), "200");
    window.press(&["a"]);
    window.wait_for(text("// Note 8").within(&file(12)));
    window.press(&[keys::DOWN]);
    window.press(&[keys::ENTER]);
    window.wait_for_focus(named("Your comment on line 21"));
    window.type_text("Too dear");
    window.press(&[keys::ENTER]);
    window.type_text(&"v".repeat(58));
    window.wait_for(text("60 of 60 viewed").within(CHANGES));
    window.press(&[keys::CONTROL, keys::ENTER]);
    window.wait_for(text("Too dear").within(THREAD));
    completes(&sandbox, task.id);
    assert_has(&stage::prompts(&sandbox, "actor")[1], &["price12.rs:21", "200", "Too dear"]);

    window.press(&["d"]);
    window.wait_for(text("58 of 60 viewed").within(CHANGES));
    window.wait_for(text("The work has changed since your review").within(CHANGES));
    window.press(&["w"]);
    window.wait_for(text("0 of 2 viewed").within(CHANGES));
    window.wait_for(text("200").within(&format!("{} [data-kind=removed]", file(12))));
    window.wait_for(text("150").within(&format!("{} [data-kind=added]", file(12))));
    window.wait_for(text("price65.rs").within(FILES));
    window.type_text("vv");
    window.wait_for(text("2 of 2 viewed").within(CHANGES));

    window.press(&["m"]);
    window.wait_for(text("60 changed files").within(DIALOG));
    window.wait_for_focus(named("Commit message"));
    window.type_text(" of prices");
    window.press(&[keys::CONTROL, keys::ENTER]);
    window.wait_for(text("Merged into main").within(CHANGES));
    assert_has(&sandbox.git(&repo, ["show", "--shortstat"]), &["A task of prices", "60 files changed"]);
    assert!(fs::read_to_string(repo.join(path(65))).unwrap().ends_with("= 150;\n"));
    assert_eq!(sandbox.task(1).status, TaskStatus::Done);
}
