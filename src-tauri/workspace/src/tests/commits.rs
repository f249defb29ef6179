use drover_protocol::ProblemCode;

use super::world::{World, whole};

fn paths(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.into()).collect()
}

#[test]
fn only_the_named_paths_are_committed() {
    let world =
        World::repository("echo 1 | tee edited gone removed old theirs staged; echo .env > .gitignore");
    world.sh("echo 2 | tee edited theirs staged '*' other .env; git add staged; rm gone; git rm -q removed; mv old new
        git init -q inner; echo 1 > inner/a");
    let named = whole(&["edited", "gone", "removed", "old", "new", "*", ".env", "inner/a"]);
    let outcome = world.git.commit(&world.project, &named, "  #12 costs $5\r\n\r\nBody\r\n").unwrap();
    assert_eq!(
        (outcome.commit, outcome.left_out),
        (Some(world.sh("git rev-parse HEAD")), paths(&["inner/a"]))
    );
    assert_eq!(world.sh("git log -1 --format=%B"), "#12 costs $5\n\nBody");
    assert_eq!(world.sh("git show --no-renames --format= --name-only"), "*\nedited\ngone\nnew\nold\nremoved");
    assert_eq!(world.sh("git status -s"), "M  staged\n M theirs\n?? inner/\n?? other");
    assert_eq!(world.git.commit(&world.project, &named, "Again").unwrap().commit, None);
}

#[test]
fn a_file_and_a_folder_can_trade_places() {
    let world = World::repository("echo 1 > a; mkdir b; echo 2 > b/inner");
    world.sh("rm -r a b; mkdir a; echo 3 > a/inner; echo 4 > b");
    let named = whole(&["a", "a/inner", "b", "b/inner"]);
    let status = world.sh("hook pre-commit 'exit 1'; git status -s");
    world.git.commit(&world.project, &named, "Trade").unwrap_err();
    assert_eq!(world.sh("rm .git/hooks/pre-commit; git status -s"), status);
    world.git.commit(&world.project, &named, "Trade").unwrap();
    assert_eq!(world.sh("git status -s; git ls-tree -r --name-only HEAD"), "a/inner\nb");
}

#[test]
fn a_refused_commit_says_why_and_changes_nothing() {
    let world = World::repository("echo 1 > a");
    world.sh("echo 2 > a; git add a; echo 3 > a; echo 1 > new; hook pre-commit 'echo lint failed; exit 1'");
    let state = || world.sh("git rev-parse HEAD; git ls-files -s; git status -s");
    let (before, named) = (state(), whole(&["a", "new"]));
    assert!(world.git.commit(&world.project, &named, "Work").unwrap_err().message.contains("lint failed"));
    assert_eq!(world.git.commit(&world.project, &named, " \n").unwrap_err().code, ProblemCode::Invalid);
    assert_eq!(state(), before);
}

#[test]
fn a_server_that_a_hook_starts_is_not_waited_for() {
    let world = World::repository("");
    world.sh(r#"echo 1 > a; hook post-commit 'sleep 60 & echo $! > "$HOME/server"'"#);
    world.git.commit(&world.project, &whole(&["a"]), "Work").unwrap();
    // This fails if the server has already ended.
    world.sh("kill $(cat ~/server)");
}
