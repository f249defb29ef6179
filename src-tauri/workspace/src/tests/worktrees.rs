use drover_protocol::ProblemCode;

use super::world::{World, files};
use crate::Worktree;

#[test]
fn a_retry_finds_its_uncommitted_work() {
    let world = World::repository("echo 1 > a");
    world.work("one", "echo 2 > a; commit agent; echo 3 > a; echo 4 > staged; git add staged; echo 5 > new");
    world.sh("echo 6 > b; commit later");
    let left = files(&world.root("one"));
    assert!(!world.worktree("one").open().unwrap().fresh);
    assert_eq!(files(&world.root("one")), left);
    assert_eq!(world.sh_in(&world.root("one"), "git status -s"), " M a\nA  staged\n?? new");
}

#[test]
fn a_deleted_worktree_is_made_again_from_its_branch() {
    let world = World::repository("echo 1 > a");
    world.sh("git worktree add -q ../theirs; mv ../theirs ../unmounted");
    world.work("one", "echo 2 > a; commit agent; rm -rf \"$PWD\"");
    assert!(world.worktree("one").open().unwrap().fresh);
    assert_eq!(world.sh_in(&world.root("one"), "cat a"), "2");
    world.sh("mv ../unmounted ../theirs; git -C ../theirs status");
}

#[test]
fn a_half_made_worktree_is_made_again() {
    let world = World::repository("echo 1 > a");
    world.work("one", "rm a; touch ../one.making");
    assert!(world.worktree("one").open().unwrap().fresh);
    assert_eq!(world.sh_in(&world.root("one"), "cat a; ls .."), "1\none");
}

#[test]
fn something_else_in_its_place_is_left_alone() {
    let world = World::repository("");
    world.sh("git checkout -qb drover/one");
    world.worktree("one").open().unwrap_err();
    world.sh(
        "git checkout -q main; mkdir '../app data/worktrees/one'; echo 1 > '../app data/worktrees/one/notes'",
    );
    assert_eq!(world.worktree("one").open().unwrap_err().code, ProblemCode::FolderUnusable);
    assert_eq!(world.sh_in(&world.root("one"), "cat notes"), "1");
}

#[test]
fn only_ignored_files_named_in_worktreeinclude_are_copied() {
    let world = World::repository(
        r"printf '.env*\ncerts/\n*.log\n' > .gitignore; echo committed > tracked
        printf '\357\273\277.env\r\n# keys\r\ncerts/\r\n!old.pem\r\ntracked\r\nloose\r\ntoken\r\n' > .worktreeinclude",
    );
    world.sh(
        "mkdir certs app; echo key | tee .env app/.env .env.other certs/é.pem run.log loose tracked token
        chmod 600 .env; echo token >> .gitignore; hook post-checkout 'exit 1'",
    );
    world.work("one", "");
    let copied =
        world.sh_in(&world.root("one"), "git status -s; git -c core.quotePath=no ls-files -o; cat tracked");
    assert_eq!(copied, ".env\napp/.env\ncerts/é.pem\ncommitted");
    assert_eq!(world.sh_in(&world.root("one"), "ls -l .env | cut -c1-10; echo own > .env"), "-rw-------");
    world.work("one", "[ $(cat .env) = own ]");
    assert_eq!(world.sh("cat .env"), "key");
}

#[test]
fn bad_branch_names_are_refused() {
    let world = World::repository("");
    let new = |base| Worktree::new(&world.git, &world.project, &world.root("one"), "one", Some(base));
    for base in ["--force", "two words", "a..b", "", "one"] {
        assert_eq!(new(base).err().map(|problem| problem.code), Some(ProblemCode::Invalid), "{base}");
    }
    assert!(new("missing").unwrap().open().unwrap_err().message.contains("no commit on missing"));
    new(" main\n").unwrap().open().unwrap();
}
