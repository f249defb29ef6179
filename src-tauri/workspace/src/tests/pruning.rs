use drover_protocol::ProblemCode;

use super::world::{World, files, restore};
use crate::Spare;

#[test]
fn the_oldest_spare_checkpoints_go_until_the_bound_is_met() {
    let world = World::new("");
    let take = |number: usize| {
        world.sh("head -c 190000 /dev/urandom > noise");
        (world.take(&number.to_string()), files(&world.project))
    };
    let taken: Vec<_> = (0..8).map(take).collect();
    let spare: Vec<_> =
        (1..8).map(|number| Spare { folder: world.project.clone(), name: number.to_string() }).collect();
    assert_eq!(world.checkpoints.trim(u64::MAX, &spare).dropped, 0);

    let bound = 1_100_000;
    assert!(world.checkpoints.size() > bound);
    let trimmed = world.checkpoints.trim(bound, &spare);
    assert_eq!(trimmed.problems, []);
    assert!((3..6).contains(&trimmed.dropped) && world.checkpoints.size() <= bound, "{trimmed:?}");
    for (number, (snapshot, _)) in taken.iter().enumerate() {
        let gone =
            world.store().preview(snapshot).is_err_and(|problem| problem.code == ProblemCode::NotFound);
        assert_eq!(gone, (1..=trimmed.dropped).contains(&number), "checkpoint {number}");
    }

    // What is not spare outlives any bound.
    assert!(world.checkpoints.trim(0, &spare).bytes > 190_000);
    restore(&world.store(), &taken[0].0);
    assert!(files(&world.project) == taken[0].1);
    world.sh_in(&world.data, "git --git-dir checkpoints/*/ fsck --strict");
}

#[test]
fn compressing_comes_before_dropping() {
    let world = World::new("for n in $(seq 150); do echo $n > $n; done");
    // Few enough to be stored loose.
    world.take("one");
    let spare = [Spare { folder: world.project.clone(), name: "one".into() }];
    let bound = world.checkpoints.size() / 2;
    let trimmed = world.checkpoints.trim(bound, &spare);
    assert!(trimmed.dropped == 0 && trimmed.bytes <= bound, "{trimmed:?}");
}

#[test]
fn a_snapshot_lasts_as_long_as_any_of_its_names() {
    let world = World::new("echo 1 > a");
    let (shared, _) = (world.take("one"), world.take("two"));
    world.sh("echo 2 > a");
    world.take("three");
    world.store().forget(&["one", "never taken"]).unwrap();
    world.store().prune().unwrap();
    assert_eq!(world.store().preview(&shared).unwrap().write, ["a"]);

    world.store().forget(&["two", "three"]).unwrap();
    world.store().prune().unwrap();
    assert_eq!(world.sh_in(&world.data, "find checkpoints -type f -size +0"), "");
    world.take("afresh");
}

#[test]
fn one_damaged_store_does_not_stop_the_trimming() {
    let world = World::new("echo 1 > a; mkdir ../other; head -c 190000 /dev/urandom > ../other/noise");
    world.take("one");
    world.sh_in(&world.data, "rm -r checkpoints/*/objects");
    let folder = world.home.join("other");
    world.checkpoints.of(&folder).take("two").unwrap();
    let trimmed = world.checkpoints.trim(150_000, &[Spare { folder, name: "two".into() }]);
    assert!(trimmed.problems.len() == 1 && trimmed.bytes <= 150_000, "{trimmed:?}");
}
