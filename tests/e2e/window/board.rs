//! The board, the list and the palette.

use drover_protocol::TaskStatus;

use super::*;
use crate::runs::stage;

fn column(status: &str) -> String {
    format!(".board-column[data-status={status}]")
}

#[test]
fn cards_are_dragged_or_moved_by_key_and_show_their_activity_as_text() {
    const MARKUP: &str = "<img src=x onerror=window.ran=1>";
    let sandbox = stage::scripted();
    stage::add_agent(&sandbox, "other", &[]);
    let add = ["task", "add", "--status", "backlog", "--body", "do: hang", "--assign"];
    sandbox.drover(add).args(["actor", MARKUP]).ok();
    sandbox.drover(add).args(["other", "Café menu"]).ok();
    let window = open(&sandbox);
    window.click(named("Board"));
    window.click(named("Backlog").within(&column("backlog")));

    window.drag(css("[data-task=T-1] button"), &column("todo"));
    window.wait_for(text("Running").within(&format!("{} [data-task=T-1]", column("in_progress"))));
    window.wait_for(text(MARKUP).within(&column("in_progress")));
    choose(&window, "Assigned to", "other");
    window.wait_until_gone(css("[data-task=T-1]"));
    choose(&window, "Assigned to", "Any assignee");

    window.wait_for(css("[data-task=T-1]"));
    for (key, task) in [("j", "T-2"), ("l", "T-1"), ("h", "T-2")] {
        window.press(&[key]);
        window.wait_for_focus(css(&format!("[data-task={task}] button")));
    }
    window.press(&["s"]);
    window.type_into(css("[cmdk-input]"), "blocked");
    window.wait_for(text("Move to Blocked").within("[data-selected=true]"));
    window.press(&[keys::ENTER]);
    window.wait_for(text("Café menu").within(&column("blocked")));
    assert_eq!(sandbox.task(2).status, TaskStatus::Blocked);
    // For a moment the selected card is in two columns, in either order.
    for status in ["in_progress", "blocked", "in_progress"] {
        sandbox.drover(["task", "edit", "2", "--status", status]).ok();
        window.wait_for(css(&format!("{} [data-task=T-2][data-cursor=true]", column(status))));
    }

    command(&window, "CAFE", "Café menu");
    window.wait_for(text("T-2").within(HEADER));
    command(&window, "onerror", MARKUP);
    command(&window, "timeline", "Show the timeline");
    window.wait_for(text(MARKUP).within(DIALOG));
    window.press(&[keys::ESCAPE]);
    window.wait_until_gone(css(DIALOG));
    command(&window, "stop all", "Stop all");
    wait_for_activity(&window, "idle");
    assert_eq!(window.script("return window.ran ?? document.images.length"), 0);
}

#[test]
fn five_thousand_tasks_are_drawn_a_screenful_at_a_time() {
    let sandbox = Sandbox::with(&[]);
    sandbox.drover(["task", "add", "Task 1"]).ok();
    sandbox.drover(["shutdown"]).ok();
    let copies = "
        CREATE TEMP TABLE one AS SELECT * FROM tasks;
        ALTER TABLE one DROP COLUMN state;
        INSERT INTO one SELECT one.* FROM one, (WITH RECURSIVE n(i) AS (SELECT 2 UNION SELECT i + 1 FROM n LIMIT 4999) SELECT * FROM n);
        UPDATE one SET id = rowid, title = 'Task ' || rowid, search = 'task ' || rowid;
        INSERT INTO tasks SELECT * FROM one WHERE id > 1;";
    rusqlite::Connection::open(sandbox.data().join("drover.db")).unwrap().execute_batch(copies).unwrap();

    let window = open(&sandbox);
    window.wait_for(text("000 tasks"));
    for layout in ["List", "Board"] {
        window.click(named(layout));
        for (share, task) in [(0.0, "T-5000"), (0.5, "T-2499"), (1.0, "T-1")] {
            window.wait_for_script(&format!(
                "const box = document.querySelector('[data-index]')?.closest('.page-scroll');
                 box?.scrollTo(0, box.scrollHeight * {share});
                 return !!document.querySelector('[data-task={task}]')"
            ));
            assert!(window.count(css("[data-index]")) < 40);
        }
    }
    window.click(css("[data-task=T-2] button"));
    window.wait_for(text("T-2").within(HEADER));
    window.press(&[keys::ESCAPE]);
    window.wait_for_focus(css("[data-task=T-2] button"));
    enter(&window, named("Search tasks"), "task 4321");
    window.wait_for(text("T-4321").within(HEADER));
    command(&window, "t4", "Task 4");
    window.wait_for_script("return document.querySelector('.task-title').value === 'Task 4'");
}
