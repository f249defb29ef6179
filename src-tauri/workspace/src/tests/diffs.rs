use drover_protocol::{ChangedFile, FileStatus::*, LineKind, ProblemCode, limits::DIFF_LINES};

use super::world::{World, named};
use crate::Snapshot;

fn compare(start: &str, edit: &str) -> (World, Snapshot, Snapshot, Vec<ChangedFile>) {
    let world = World::new(start);
    let before = world.take("before");
    world.sh(edit);
    let after = world.take("after");
    let changes = world.store().changes(&before, &after).unwrap();
    (world, before, after, changes)
}

#[test]
fn every_kind_of_change_is_listed_and_opens() {
    let (world, before, after, changes) = compare(
        "seq 20 > old; echo 1 > edited; echo gone > gone; echo run > mode; echo grows > grows; big shrinks; big video
        echo '* -diff' > .gitattributes",
        "mv old 'né w'; echo 21 >> 'né w'; seq 2 3 > edited; rm gone video; chmod +x mode; printf '\\0' > :binary
        big grows; echo small > shrinks; big huge",
    );
    let rows =
        changes.iter().map(|file| (&file.path[..], file.status, file.added, file.removed, file.binary));
    assert_eq!(
        Vec::from_iter(rows),
        [
            (":binary", Added, 0, 0, true),
            ("edited", Modified, 2, 1, false),
            ("gone", Deleted, 0, 1, false),
            ("grows", Modified, 0, 0, true),
            ("huge", Added, 0, 0, true),
            ("mode", Modified, 0, 0, false),
            ("né w", Renamed, 1, 0, false),
            ("shrinks", Modified, 0, 0, true),
            ("video", Deleted, 0, 0, true),
        ]
    );
    for file in changes {
        let diff = world.store().file_diffs(&before, &after, &[file.name()], 3).unwrap().remove(0);
        let count = |kind| {
            diff.hunks.iter().flat_map(|hunk| &hunk.lines).filter(|line| line.kind == kind).count() as u32
        };
        assert_eq!(
            (count(LineKind::Added), count(LineKind::Removed), diff.binary),
            (file.added, file.removed, file.binary)
        );
    }
    assert_eq!(
        world.store().file_diffs(&before, &after, &named("../x"), 3).unwrap_err().code,
        ProblemCode::NotFound
    );
}

#[test]
fn lines_keep_their_numbers_and_endings() {
    let (world, before, after, _) =
        compare("printf 'a\\n\\n-- b\\n' > f", "printf 'a\\n\\n@@ é\\r\\n++ c' > f");
    let diff = world.store().file_diffs(&before, &after, &named("f"), 3).unwrap().remove(0);
    let lines = diff.hunks[0]
        .lines
        .iter()
        .map(|line| (line.old_number, line.new_number, &line.text[..], line.no_newline));
    assert_eq!(
        Vec::from_iter(lines),
        [
            (Some(1), Some(1), "a", false),
            (Some(2), Some(2), "", false),
            (Some(3), None, "-- b", false),
            (None, Some(3), "@@ é\r", false),
            (None, Some(4), "++ c", true),
        ]
    );
}

#[test]
fn ignoring_a_file_is_not_deleting_it() {
    let (_, _, _, changes) = compare(
        "mkdir out; echo 1 > out/stays; echo 2 > out/goes; echo 3 > log; echo secret > .gitignore; echo 4 > secret",
        "printf 'out\\nlog\\n' > .gitignore; rm out/goes",
    );
    let rows = changes.iter().map(|file| (&file.path[..], file.status));
    assert_eq!(Vec::from_iter(rows), [(".gitignore", Modified), ("out/goes", Deleted)]);
}

#[test]
fn many_files_are_all_listed_and_a_long_diff_is_cut() {
    let (world, before, after, changes) =
        compare("", "for n in $(seq 499); do echo $n > $n; done; seq 12000 > long");
    assert_eq!(changes.len(), 500);
    let diff = world.store().file_diffs(&before, &after, &named("long"), 3).unwrap().remove(0);
    assert_eq!((diff.cut, diff.hunks[0].lines.len()), (true, DIFF_LINES));
}

#[test]
fn a_list_of_large_diffs_ends_early_but_never_before_its_first() {
    let (world, before, after, changes) = compare("", "for n in $(seq 20); do seq 9000 > $n; done");
    let names: Vec<_> = changes.iter().map(ChangedFile::name).collect();
    let diffs = world.store().file_diffs(&before, &after, &names, 3).unwrap();
    assert!((1..20).contains(&diffs.len()) && diffs.iter().all(|diff| diff.hunks[0].lines.len() == 9000));
}

#[test]
fn every_file_gets_its_own_diff_though_git_is_cut_off_in_the_middle_of_one() {
    let script = "for n in $(seq 10 21); do yes $n$(seq -s '' 400) | head -n 800 > $n; done; yes | head -c 9000000 > 15";
    let world = World::repository("");
    let pending = world.work("one", script).pending().unwrap().unwrap();
    let changes = pending.changes().unwrap();
    let (names, mut diffs) = (Vec::from_iter(changes.iter().map(ChangedFile::name)), Vec::new());
    while diffs.len() < names.len() {
        diffs.extend(pending.file_diffs(&names[diffs.len()..], 3).unwrap());
    }
    for (name, diff) in names.iter().zip(&diffs) {
        let lines = &diff.hunks[0].lines;
        assert_eq!(diff.cut, name.path == "15");
        assert!(diff.cut || lines.len() == 800 && lines[799].text.starts_with(&name.path), "{}", name.path);
    }
}
