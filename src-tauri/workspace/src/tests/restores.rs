use drover_protocol::{LeftReason::*, ProblemCode};

use super::world::{World, changed, files, reasons, restore};
use crate::Limits;

#[test]
fn a_copy_that_fails_leaves_no_temporary_file() {
    let world = World::new("");
    // Opening it works, and reading it does not.
    crate::files::place_as("/proc/self/mem".as_ref(), &world.project, b"a").unwrap_err();
    assert_eq!(world.sh("ls -A"), "");
}

#[test]
fn oversize_files_are_left_unless_they_replaced_a_saved_one() {
    let world = World::new("echo 1 > grows; big shrinks; echo 1 > place");
    let before = world.take("before");
    world.sh("big grows; echo 2 > shrinks; rm place; mkdir place; big place/video");
    let now = files(&world.project);
    let (done, undo) = restore(&world.store(), &before);
    assert_eq!(reasons(&done.left), [("place", Blocked), ("place/video", Oversize), ("shrinks", Oversize)]);
    assert_eq!(world.sh("cat grows shrinks"), "1\n2");
    restore(&world.store(), &undo);
    assert!(files(&world.project) == now);
}

#[test]
fn a_large_file_comes_back_and_shows_no_lines() {
    let world = World::new("yes | head -c 22000000 > rows.csv");
    let store = world.store_with(Limits::default());
    let before = store.take("before").unwrap();
    world.sh("echo more >> rows.csv");
    let after = store.take("after").unwrap().snapshot;
    assert!(before.skipped.is_empty() && store.changes(&before.snapshot, &after).unwrap()[0].binary);
    world.sh("rm rows.csv");
    restore(&store, &before.snapshot);
    world.sh("yes | head -c 22000000 | cmp - rows.csv");
}

#[test]
fn bulk_that_a_run_leaves_is_skipped_and_the_rest_is_undone() {
    let world = World::repository("mkdir src; echo 1 | tee README src/a");
    let store = world.store_with(Limits { new_bytes: 1000, ..Limits::default() });
    let before = store.take("before").unwrap().snapshot;
    world.sh(
        "mkdir out; for n in $(seq 60); do seq 20 > out/$n; done; seq 900 > src/a; echo 2 | tee README new",
    );
    let after = store.take_after("after").unwrap();
    assert_eq!(reasons(&after.skipped), [("out/", Bulk), ("src/a", Bulk)]);
    assert_eq!(changed(&store, &before, &after.snapshot), ["README", "new", "out/", "src/a"]);
    assert_eq!(reasons(&restore(&store, &before).0.left), [("out/", Bulk)]);
    assert_eq!(world.sh("cat README src/a; ls"), "1\n1\nREADME\nout\nsrc");
}

#[test]
fn bulk_that_a_later_checkpoint_takes_in_is_no_change() {
    let world = World::repository(
        "mkdir one two; for n in 1 2 3; do seq 90 | tee one/$n two/$n; done; echo '*/' > .gitignore",
    );
    world.sh("rm .gitignore");
    let store = world.store_with(Limits { new_bytes: 1000, ..Limits::default() });
    let (before, after) = (store.take("before").unwrap(), store.take_after("after").unwrap());
    assert_eq!((before.skipped.len(), after.skipped.len()), (1, 0));
    assert_eq!(changed(&store, &before.snapshot, &after.snapshot), [""; 0]);
}

#[test]
fn a_snapshot_of_the_first_format_is_compared_and_restored() {
    let world = World::repository("echo .env > .gitignore; mkdir app; echo 1 | tee top app/a app/.env");
    let store = world.checkpoints.of(&world.project.join("app"));
    let now = store.take("now").unwrap().snapshot;
    let write = r#"export GIT_DIR="$(echo checkpoints/*/)"
        tree=$(printf '100644 blob %s\ta\n' $(echo old | git hash-object -w --stdin) | git mktree)
        git commit-tree -m '{".env":"ignored"}' $tree"#;
    let old = world.sh_in(&world.data, write).parse().unwrap();
    assert_eq!(changed(&store, &old, &now), ["a"]);
    let (done, _) = restore(&store, &old);
    assert_eq!(reasons(&done.left), [(".env", IgnoredThen)]);
    assert_eq!(world.sh("cat top app/a app/.env"), "1\nold\n1");
}

#[test]
fn an_edit_made_after_the_undo_point_is_left() {
    let world = World::new("echo 1 | tee a b");
    let before = world.take("before");
    world.sh("echo 2 | tee a b");
    let undo = world.take("undo");
    world.sh("echo 3 | tee a c");
    assert_eq!(
        reasons(&world.store().restore(&before, &undo).unwrap().left),
        [("a", Changed), ("c", Changed)]
    );
    assert_eq!(world.sh("cat a b c"), "3\n1\n3");
}

#[test]
fn nothing_is_written_through_a_link() {
    let world = World::new(
        "mkdir dir ../outside; echo 1 | tee dir/a soft hard; echo theirs | tee ../outside/a ../outside/b",
    );
    let (then, before) = (files(&world.project), world.take("before"));
    world.sh("rm -r dir soft hard; ln -s ../outside dir; ln -s ../outside/a soft; ln ../outside/b hard");
    restore(&world.store(), &before);
    assert_eq!(files(&world.project), then);
    assert_eq!(world.sh("cat ../outside/*"), "theirs\ntheirs");
}

#[test]
fn a_private_file_stays_private() {
    let world = World::new("echo 1 > key; chmod 600 key");
    let before = world.take("before");
    world.sh("echo 2 > key");
    restore(&world.store(), &before);
    assert_eq!(world.sh("cat key; ls -l key | cut -c1-10"), "1\n-rw-------");
}

#[test]
fn a_folder_that_was_deleted_whole_comes_back() {
    let world = World::repository("mkdir src; echo 1 > src/a");
    let (then, before) = (files(&world.project), world.take("before"));
    std::fs::remove_dir_all(&world.project).unwrap();
    std::fs::create_dir(&world.project).unwrap();
    restore(&world.store(), &before);
    assert_eq!(files(&world.project), then);
}

#[test]
fn a_damaged_store_or_unknown_snapshot_changes_nothing() {
    let world = World::new("echo one > a");
    let before = world.take("before");
    world.sh("echo two > a; echo 1 > b");
    let (now, undo) = (files(&world.project), world.take("undo"));
    let unknown = "1".repeat(40).parse().unwrap();
    assert_eq!(world.store().restore(&unknown, &undo).unwrap_err().code, ProblemCode::NotFound);
    assert_eq!(world.store().restore(&before, &unknown).unwrap_err().code, ProblemCode::NotFound);
    world.sh_in(
        &world.data,
        "rm checkpoints/*/objects/$(echo one | git hash-object --stdin | sed 's,..,&/,')",
    );
    world.store().restore(&before, &undo).unwrap_err();
    assert_eq!(files(&world.project), now);
}

#[test]
fn files_that_are_stored_in_bulk_come_back_as_they_were() {
    let world = World::new(
        "echo '* text=auto eol=lf ident' > .gitattributes; ln -s 1 link; touch empty
        for n in $(seq 300); do printf '$Id$ %s\\r\\n' $((n / 2)) > $n; done; chmod +x 7",
    );
    let (then, target) = (files(&world.project), world.take("bulk"));
    world.sh("rm ./*");
    restore(&world.store(), &target);
    assert!(files(&world.project) == then);
}
