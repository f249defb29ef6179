use std::thread;

use drover_protocol::{LeftReason, ProblemCode};

use super::world::{World, files, reasons, repositories, restore};
use crate::{Checkpoints, Limits};

#[test]
fn failing_signing_hooks_and_filters_do_not_stop_checkpoints() {
    let world =
        World::repository("printf 'one\\r\\ntwo\\n' > a; echo '* filter=broken text=auto' > .gitattributes");
    world.sh(r#"for name in pre-commit post-index-change reference-transaction post-checkout; do
            hook $name 'touch "$HOME/ran"; exit 1'
        done
        git config --global core.hooksPath "$PWD/.git/hooks"
        for scope in --global --local; do
            git config $scope commit.gpgSign true; git config $scope gpg.program false
            git config $scope filter.broken.clean false; git config $scope filter.broken.required true
            git config $scope core.autocrlf true; git config $scope core.fsmonitor .git/hooks/pre-commit
        done
        git config --global --unset user.email; git config --global user.useConfigOnly true
        touch .git/index.lock"#);
    let (then, before) = (files(&world.project), world.take("before"));
    world.sh("echo other > a");
    restore(&world.store(), &before);
    assert_eq!(files(&world.project), then);
    assert!(!world.home.join("ran").exists());
}

#[test]
fn inherited_git_variables_do_not_redirect_it() {
    let world = World::repository("echo 1 > a");
    let (git_dir, users_git) =
        (world.project.join(".git").display().to_string(), repositories(&world.project));
    let (index, objects) = (format!("{git_dir}/index"), format!("{git_dir}/objects"));
    let git = world.git_with(&[
        ("GIT_DIR", &git_dir),
        ("GIT_INDEX_FILE", &index),
        ("GIT_OBJECT_DIRECTORY", &objects),
    ]);
    world.sh("echo 2 > b");
    Checkpoints::new(git, &world.data, Limits::default()).of(&world.project).take("one").unwrap();
    assert!(repositories(&world.project) == users_git);
}

#[test]
fn every_source_of_ignore_rules_counts_but_not_against_tracked_files() {
    let world =
        World::repository("echo dist > .gitignore; mkdir dist; echo 1 > dist/kept; git add -f dist/kept");
    world.sh("mkdir -p .git/info; echo local > .git/info/exclude
        echo global > ~/ignore; git config --global core.excludesFile '~/ignore'");
    let before = world.store().take("before").unwrap();
    world.sh("touch local global dist/other");
    assert_eq!(world.store().take("ignored").unwrap().fingerprint, before.fingerprint);
    world.sh("echo 2 > dist/kept");
    assert_ne!(world.store().take("tracked").unwrap().fingerprint, before.fingerprint);
    restore(&world.store(), &before.snapshot);
    assert_eq!(world.sh("cat dist/kept; ls"), "1\ndist");
}

#[test]
fn what_cannot_be_stored_is_listed() {
    let world = World::new("echo 1 > pipe; echo 1 > grows");
    assert_eq!(world.store().take("one").unwrap().skipped, []);
    world.sh("big grows; big video; rm pipe; mkfifo pipe; ln -s grows .gitmodules");
    assert_eq!(
        reasons(&world.store().take("two").unwrap().skipped),
        [
            (".gitmodules", LeftReason::Unreadable),
            ("grows", LeftReason::Oversize),
            ("pipe", LeftReason::Unreadable),
            ("video", LeftReason::Oversize)
        ]
    );
}

#[test]
fn a_huge_plain_folder_is_refused_only_at_its_first_checkpoint() {
    let world = World::new("mkdir many; touch many/1 many/2 many/3 many/4");
    let limits = Limits { plain_files: 3, new_bytes: 100, ..Limits::default() };
    let store = Checkpoints::new(world.git.clone(), &world.data, limits).of(&world.project);
    assert_eq!(store.take("one").unwrap_err().code, ProblemCode::TooLarge);
    world.sh("echo many > .gitignore");
    store.take("one").unwrap();
    world.sh("seq 100 > long");
    assert_eq!(reasons(&store.take("two").unwrap().skipped), [("long", LeftReason::Bulk)]);
}

#[test]
fn a_long_list_of_skipped_files_names_their_folder() {
    let world = World::new("mkdir -p media/clips; seq 9 | tee one media/two $(seq -f media/clips/%g 60)");
    let store = world.store_with(Limits { file_bytes: 10, ..Limits::default() });
    let skipped = || Vec::from_iter(store.take("one").unwrap().skipped.into_iter().map(|left| left.path));
    assert_eq!(skipped(), ["media/clips/", "media/two", "one"]);
    world.sh("seq 9 | tee $(seq 60)");
    assert_eq!(skipped(), ["./"]);
}

#[test]
fn the_data_folder_is_never_covered() {
    let world = World::new("echo 1 > a");
    let store = world.checkpoints.of(&world.home);
    let before = store.take("before").unwrap().snapshot;
    world.sh("echo 2 > a; echo 1 > '../app data/database'");
    assert_eq!(restore(&store, &before).0.write, ["my projèct/a"]);
    assert!(world.data.join("database").exists());
    assert_eq!(world.checkpoints.of(&world.data).take("one").unwrap_err().code, ProblemCode::Refused);
}

#[test]
fn a_missing_folder_or_git_is_named() {
    let world = World::new("");
    assert_eq!(
        world.checkpoints.of(&world.home.join("gone")).take("one").unwrap_err().code,
        ProblemCode::FolderUnusable
    );
    let checkpoints =
        Checkpoints::new(world.git_with(&[("PATH", "/nowhere")]), &world.data, Limits::default());
    assert!(checkpoints.of(&world.project).take("one").unwrap_err().advice.contains("Install git"));
}

#[test]
fn a_torn_or_lost_index_costs_nothing() {
    let world = World::repository("echo 1 > a; echo 2 > b");
    let first = world.take("first");
    for damage in ["truncate -s 20 */index", "rm */index"] {
        world.sh_in(&world.data.join("checkpoints"), damage);
        assert_eq!(world.take("again"), first);
    }
}

#[test]
fn threads_and_spellings_share_one_store() {
    let world = World::new("echo 1 > a; ln -s \"$PWD\" ../link");
    let folders = [world.project.clone(), world.home.join("link"), world.project.join(".")];
    let snapshots = thread::scope(|scope| {
        let checkpoints = &world.checkpoints;
        let take = |folder| scope.spawn(move || checkpoints.of(folder).take("same").unwrap().snapshot);
        [take(&folders[0]), take(&folders[1]), take(&folders[2])].map(|thread| thread.join().unwrap())
    });
    assert!(snapshots.iter().all(|snapshot| *snapshot == snapshots[0]));
    assert_eq!(world.sh_in(&world.data, "ls -d checkpoints/*/ | wc -l").trim(), "1");
}
