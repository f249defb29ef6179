use drover_protocol::{LeftReason::*, ProblemCode};

use super::world::{World, files, reasons, restore};

#[test]
fn reverting_gitignore_keeps_the_files_that_it_ignored() {
    let world = World::repository("echo '*.log' > .gitignore");
    let before = world.take("before");
    world.sh("printf '.env\\ndata/\\n' > .gitignore; echo key > .env; mkdir data; echo rows > data/db");
    let (done, undo) = restore(&world.store(), &before);
    assert_eq!(reasons(&done.left), [(".env", Ignored), ("data/", Ignored)]);
    assert_eq!(world.sh("cat .gitignore .env data/db"), "*.log\nkey\nrows");
    restore(&world.store(), &undo);
    assert_eq!(world.sh("cat .env data/db"), "key\nrows");
}

#[test]
fn files_that_were_ignored_then_are_kept() {
    let world = World::repository("printf '.env\\n*.db\\n' > .gitignore; echo key > .env");
    let before = world.take("before");
    world.sh("rm .gitignore; echo rows > new.db; echo 1 > extra");
    let (done, _) = restore(&world.store(), &before);
    assert_eq!(reasons(&done.left), [(".env", IgnoredThen), ("new.db", IgnoredThen)]);
    assert_eq!(done.delete, ["extra"]);
    assert_eq!(world.sh("cat .env new.db"), "key\nrows");
}

#[test]
fn a_file_that_the_undo_would_find_ignored_is_not_overwritten() {
    let world = World::repository("echo config > .gitignore; echo old > config; git add -f config");
    let before = world.take("before");
    world.sh("git rm -q --cached config; : > .gitignore; echo new > config");
    assert_eq!(reasons(&restore(&world.store(), &before).0.left), [("config", IgnoredThen)]);
    assert_eq!(world.sh("cat config"), "new");
}

#[test]
fn oversize_files_and_what_they_block_are_left() {
    let world = World::new("echo 1 > grows; big shrinks; echo 1 > place");
    let before = world.take("before");
    world.sh("big grows; echo 1 > shrinks; rm place; mkdir place; big place/video");
    let now = files(&world.project);
    assert_eq!(
        reasons(&restore(&world.store(), &before).0.left),
        [("grows", Oversize), ("place", Blocked), ("place/video", Oversize), ("shrinks", Oversize)]
    );
    assert!(files(&world.project) == now);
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
