use super::world::World;
use crate::summarise;

fn summary(start: &str, edit: &str, bytes_max: usize) -> String {
    let world = World::new(start);
    let before = world.take("before");
    world.sh(edit);
    let (after, store) = (world.take("after"), world.store());
    let files = store.changes(&before, &after).unwrap();
    summarise(files, |files| store.file_diffs(&before, &after, files, 3), bytes_max).unwrap()
}

#[test]
fn a_summary_lists_every_file_and_then_shows_their_lines() {
    let text =
        summary("seq 9 > old; echo 1 > gone", "mv old new; rm gone; printf '\\0' > a; echo é > b", 10_000);
    let list = "new: renamed from old, +0 -0\ngone: deleted, +0 -1\na: added, binary\nb: added, +1 -0\n";
    assert_eq!(
        text,
        format!("{list}\n--- gone\n+++ gone\n@@ -1 +0,0 @@\n-1\n\n--- b\n+++ b\n@@ -0,0 +1 @@\n+é")
    );
    assert_eq!(summary("echo 1 > same", "true", 10_000), "");
}

#[test]
fn large_changes_are_cut_and_leave_room_for_a_small_one() {
    let edit = "for n in $(seq 250); do seq 2000 > $n; done; seq 9000 > a.lock; echo true > test";
    let text = summary("echo 0 > a.lock; echo false > test", edit, 20_000);
    for part in ["-false\n+true", "+++ a.lock", "is left out", "[And 52 more.]", "[No room for"] {
        assert!(text.contains(part), "{part}");
    }
    assert!(text.len() < 26_000, "{}", text.len());
}
