//! Ignored files are saved unless a build remakes them, and only a restore shows them.

use drover_protocol::LeftReason::*;

use super::world::{World, changed, files, reasons, restore};
use crate::Limits;

#[test]
fn ignored_files_come_back_and_rebuildable_ones_are_left() {
    let world = World::repository(
        "printf '.env\\ndata/\\ntmp/\\nnode_modules/\\nbuild/*\\nmyenv/\\n*.log\\n' > .gitignore
        mkdir -p data/empty tmp node_modules build myenv; touch myenv/pyvenv.cfg
        echo 1 | tee .env data/rows tmp/app.db tmp/run.log node_modules/a build/app build/.env; chmod 600 .env",
    );
    let (before, after) =
        world.run("git clean -qfdx; mkdir data node_modules; echo 2 | tee data/new node_modules/b new.log");
    assert_eq!(changed(&world.store(), &before, &after), [""; 0]);
    let worked = files(&world.project);

    let (done, undo) = restore(&world.store(), &before);
    assert_eq!(done.write, [".env", "build/.env", "data/rows", "tmp/app.db"]);
    assert_eq!(done.delete, ["data/new"]);
    assert_eq!(
        world.sh("ls -l .env | cut -c1-10; ls data; cat node_modules/b new.log"),
        "-rw-------\nempty\nrows\n2\n2"
    );
    restore(&world.store(), &undo);
    assert_eq!(files(&world.project), worked);
}

#[test]
fn work_ends_with_the_users_ignore_file_that_it_began_with() {
    let world = World::repository(
        "echo '*.old' > ~/first; echo '*.new' > ~/second; git config --global core.excludesFile '~/first'",
    );
    let store = world.store();
    let (before, after) = world.run("git config core.excludesFile '~/second'; touch a.old a.new");
    assert_eq!(changed(&store, &before, &after), ["a.new"]);
    let (before, after) = world.run("touch b.old b.new");
    assert_eq!(changed(&store, &before, &after), ["b.old"]);
}

#[test]
fn a_rewritten_gitignore_shows_no_secret_until_it_is_tracked() {
    let world =
        World::repository("printf '.env\\ndata/\\n' > .gitignore; mkdir data; echo 1 | tee .env data/rows");
    let store = world.store();
    let (first, after) = world.run("echo dist > .gitignore; echo 2 | tee .env data/new");
    assert_eq!(changed(&store, &first, &after), [".gitignore", "data/new"]);
    let (before, after) = world.run("echo 3 > .env");
    assert_eq!(changed(&store, &before, &after), [""; 0]);
    let (before, after) = world.run("git add .env");
    assert_eq!(changed(&store, &before, &after), [""; 0]);
    let (before, after) = world.run("echo 4 > .env");
    assert_eq!(changed(&store, &before, &after), [".env"]);
    assert_eq!(changed(&store, &first, &after), [".gitignore", "data/new"]);
    restore(&store, &first);
    assert_eq!(world.sh("cat .env data/*"), "1\n1");
}

#[test]
fn a_secret_that_looks_like_a_renamed_file_stays_hidden() {
    let world = World::new("echo .env > .gitignore; seq 50 | tee .env example");
    let (before, after) = world.run("rm .gitignore example");
    assert_eq!(changed(&world.store(), &before, &after), [".gitignore", "example"]);
}

#[test]
fn a_file_that_a_run_made_rebuildable_comes_back() {
    let world = World::new("mkdir build; echo 1 > build/script");
    let (before, _) = world.run("echo build > .gitignore; echo 2 > build/script");
    let (_, undo) = restore(&world.store(), &before);
    assert_eq!(world.sh("cat build/script"), "1");
    restore(&world.store(), &undo);
    assert_eq!(world.sh("cat build/script"), "2");
}

#[test]
fn past_their_budget_the_heaviest_are_skipped_and_still_not_shown() {
    let world = World::repository(
        "printf '.env\\ndata/\\nmany/\\n' > .gitignore; mkdir -p data/set many; echo 1 | tee .env data/notes",
    );
    let store = world.store_with(Limits { ignored_bytes: 2000, ignored_files: 20, ..Limits::default() });
    let before = store.take("before").unwrap();
    assert_eq!(before.skipped, []);
    world.sh("seq 300 | tee data/set/1 data/set/2 data/set/3; touch $(seq -f many/%g 30)");
    let after = store.take("after").unwrap();
    assert_eq!(reasons(&after.skipped), [("data/set/", Bulk), ("many/", Bulk)]);
    assert_eq!(changed(&store, &before.snapshot, &after.snapshot), [""; 0]);
}

#[test]
fn a_checkpoint_with_nothing_changed_reads_no_ignored_file_and_no_ref() {
    let world = World::repository("echo .env > .gitignore; echo 1 > .env");
    world.sh("git init -q inner; echo 1 > inner/a");
    world.sh(
        r#"mkdir ~/bin; printf '#!/bin/sh\necho $1 >> ~/calls\nexec %s "$@"\n' "$(command -v git)" > ~/bin/git
        chmod +x ~/bin/git"#,
    );
    let git = world.git_with(&[("PATH", &world.home.join("bin").display().to_string())]);
    let store = crate::Checkpoints::new(git, &world.data, Limits::default()).of(&world.project);
    // Files count as unchanged only once the clock has moved on from their last change.
    super::stops::wait_until("a checkpoint that only lists files", || {
        world.sh(": > ~/calls");
        store.take("one").unwrap();
        world.sh("sort -u ~/calls") == "config\nls-files\nstatus"
    });
    let before = store.take("before").unwrap().snapshot;
    world.sh("echo 2 > .env; git branch new");
    let after = store.take("after").unwrap().snapshot;
    world.sh("git branch -qD new");
    restore(&store, &before);
    assert_eq!(world.sh("cat .env"), "1");
    restore(&store, &after);
    assert_eq!(world.sh("cat .env; git branch --list new"), "2\n  new");
}
