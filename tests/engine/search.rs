//! Finding words in all tasks. Each search is tried before and after the index has caught up.

use crate::rig::*;

fn emit(rig: &mut Rig, task: TaskId, entries: impl IntoIterator<Item = Entry>) {
    rig.output(task, entries.into_iter().map(AgentEvent::Entry).collect(), false);
}

fn output(text: &str) -> Entry {
    Entry::ToolResult { id: "1".into(), output: text.into(), is_error: false }
}

fn hits(rig: &Rig, text: &str) -> Vec<String> {
    let line = |Hit { task, place, excerpt, .. }: Hit| {
        let place = match place {
            HitPlace::Transcript { seq, .. } => format!("event {seq}"),
            HitPlace::Post { .. } => "post".to_owned(),
            other => format!("{other:?}").to_lowercase(),
        };
        format!("{task} {place} {}", excerpt.found).trim_end().to_owned()
    };
    rig.ask(Search { text: text.into(), limit: None }).hits.into_iter().map(line).collect()
}

#[test]
fn words_are_found_in_every_kind_of_text_of_closed_tasks_too() {
    let mut rig = Rig::new();
    let titled = rig.add_with("/a", |task| (task.title, task.assignee) = (Some("Café menu".into()), None));
    let task = rig.add_with("/b", |task| task.body = Some("Open the CAFE.".into()));
    let piece = |text: &str, continues| Entry::Text { text: text.into(), continues };
    emit(&mut rig, task, [output("error: no cafés here"), piece("a dead", false), piece("lock", true)]);
    rig.complete(task);
    rig.edit(titled, |fields| fields.archived = Some(true));
    rig.move_to(task, TaskStatus::Done);
    rig.send(titled, "Mind the cafe\u{301}.");

    for _ in ["unindexed", "indexed"] {
        assert_eq!(
            hits(&rig, " cafÉ\r\n"),
            ["T-1 title Café", "T-2 instruction CAFE", "T-1 post cafe\u{301}", "T-2 event 2 café"]
        );
        assert_eq!(hits(&rig, "deadlock"), ["T-2 event 3 deadlock"]);
        assert_eq!(hits(&rig, "\"no cafes\" error"), ["T-2 event 2 no cafés"]);
        assert_eq!(hits(&rig, "\"cafes no\""), [""; 0]);
        assert_eq!(hits(&rig, "t-2")[0], "T-2 id");
        rig.index();
    }
}

#[test]
fn an_edit_changes_what_is_found() {
    let mut rig = Rig::new();
    let task = rig.add_with("/a", |task| (task.body, task.assignee) = (Some("walrus".into()), None));
    rig.index();
    rig.edit(task, |fields| (fields.title, fields.body) = (Some("Otter".into()), Some("heron".into())));
    for _ in ["unindexed", "indexed"] {
        assert_eq!(["walrus", "otter", "heron"].map(|word| hits(&rig, word).len()), [0, 1, 1]);
        rig.index();
    }
}

#[test]
fn a_long_transcript_is_searched_alike_while_it_grows_and_once_it_has_ended() {
    let mut rig = Rig::new();
    let task = rig.add("/a");
    let run = rig.last(task).id.0;
    let line = |number: u32| output(&format!("{} line_{number} ok", "filler ".repeat(100)));
    let found =
        |rig: &Rig, text: &str| rig.ask(SearchTranscript { run: run.clone(), text: text.into() }).events;
    for round in 0..3 {
        emit(&mut rig, task, (round * 100..round * 100 + 100).map(line));
        rig.index();
        let last = round * 100 + 99;
        assert_eq!(hits(&rig, &format!("line_{last}")), [format!("T-1 event {} line_{last}", last + 2)]);
    }
    rig.complete(task);
    rig.index();
    assert_eq!(found(&rig, "INE_12 O"), [14]);
    assert_eq!(found(&rig, "iller line_").len(), 300);
    assert_eq!(found(&rig, "_").len(), 300);
    assert_eq!(hits(&rig, "filler").len(), 1, "one hit leads to a transcript");
}

#[test]
fn a_search_says_when_it_has_more_and_when_the_index_is_behind() {
    let mut rig = Rig::new();
    for _ in 0..120 {
        rig.add_with("/a", |task| task.assignee = None);
    }
    let search = |rig: &Rig, limit| {
        let results = rig.ask(Search { text: "tests".into(), limit: Some(limit) });
        (results.hits.len(), results.more, results.indexing)
    };
    assert!(search(&rig, 120).2);
    rig.index();
    assert_eq!([119, 120].map(|limit| search(&rig, limit)), [(119, true, false), (120, false, false)]);
}

#[test]
fn a_deleted_tasks_words_leave_the_index_and_the_file() {
    let mut rig = Rig::new();
    let kept = rig.add_with("/b", |task| task.body = Some("Keep the heron.".into()));
    let task = rig.add_with("/a", |task| task.body = Some("QQWALRUS".into()));
    emit(&mut rig, task, (0..200).map(|_| output(&"ZZOTTER ".repeat(100))));
    rig.send(task, "XXBADGER");
    rig.index();
    // The index alone has them in lower case. It leaves out the start that a word shares with the one before it.
    let words = ["qwalrus", "zotter", "xbadger"];
    assert_eq!(words.map(|word| rig.file_holds(word)), [true; 3]);

    rig.call(DeleteTask { task });
    assert_eq!(hits(&rig, "zzotter"), [""; 0]);
    rig.wind_down();
    rig.index();
    rig.advance(MINUTE);
    assert_eq!(words.map(|word| rig.file_holds(word)), [false; 3]);
    assert_eq!(hits(&rig, "heron"), [format!("{kept} instruction heron")]);
}
