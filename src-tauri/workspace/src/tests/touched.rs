use super::world::World;
use crate::Unfinished;

#[test]
fn the_newest_edit_that_is_not_ignored_and_an_unfinished_merge_are_found() {
    let world = World::repository("echo log > .gitignore; echo 1 | tee a .hidden");
    let last = || world.git.last_touched(&world.project);
    world.sh("touch -t 203001010000 .hidden; touch -t 203101010000 log .git/HEAD");
    assert_eq!((last().newest_edit.unwrap().1, last().unfinished), (".hidden".into(), None));
    world
        .sh("git checkout -qb other; echo 2 > a; commit other; git checkout -q main; echo 3 > a; commit main
        ! git merge -q other");
    assert_eq!(last().unfinished.unwrap().0, Unfinished::Merge);
}
