//! Finding text in the open task.

use drover_protocol::Event;

use super::*;
use crate::runs::stage;

/// Waits until the match that the user is on is in view, and is followed by these words.
#[track_caller]
fn wait_for_match(window: &Window, tally: &str, followed_by: &str) {
    window.wait_for(text(tally).within("search"));
    window.wait_for_script(&format!(
        "const [match] = CSS.highlights.get('found-current') ?? [];
         if (!match) return false;
         const {{ left, top, height }} = match.getBoundingClientRect();
         const shown = document.elementFromPoint(left + 1, top + height / 2)?.contains(match.startContainer);
         return !!shown && match.endContainer.data.slice(match.endOffset).startsWith({followed_by:?})"
    ));
}

#[test]
fn the_thread_the_whole_transcript_and_the_changes_are_searched() {
    let sandbox = stage::scripted();
    let task = stage::add(
        &sandbox,
        &[
            "say Before the Né",
            "say edle, first.",
            "run seq 9000; printf 'nee%s deep\\n' dle",
            "run for n in $(seq 10 39); do seq 50 > f$n.txt; done; printf 'nee%s written\\n' dle >> f33.txt",
            "flood 3000",
            "run true",
            "say The needle, last.",
        ],
    );
    stage::completes(&sandbox, task);
    sandbox.drover(["task", "edit", "1", "--body", "A needle in the brief"]).ok();
    let found: Vec<Event> = sandbox.drover(["logs", "T-1", "--search", "NEEDLE"]).json();
    assert_eq!(found.len(), 4, "the prompt, two messages and a result");

    let window = open(&sandbox);
    open_task(&window, "A task");
    window.wait_for(text("The needle, last."));
    window.press(&[keys::CONTROL, "f"]);
    window.wait_for_focus(named("Find in the thread"));
    window.type_text("needle");
    wait_for_match(&window, "1 of 2", " in the brief");
    window.press(&[keys::ENTER]);
    wait_for_match(&window, "2 of 2", ", last.");

    window.click(named("Transcript").within(".task-tabs"));
    wait_for_match(&window, "1 of 4", ", last.");
    window.wait_for_focus(named("Find in the whole run"));
    for (tally, followed_by) in [("2 of 4", ", first."), ("3 of 4", " deep"), ("4 of 4", ", last.")] {
        window.press(&[keys::ENTER]);
        wait_for_match(&window, tally, followed_by);
    }
    let saved = export(&window, &sandbox, "Export the transcript", "T-1-run-1.txt");
    stage::assert_has(
        &saved,
        &["[prompt]", "Before the Néedle, first.", "\n9000\nneedle deep", "line 3000", "last."],
    );

    window.click(named("Changes").within(".task-tabs"));
    wait_for_match(&window, "1 of 1 file", " written");
}
