//! Viewed marks, what is new since a review, and whole files.

use drover_protocol::{FileContent, GetChanges, GetFile, Side};

use super::*;

#[test]
fn a_second_review_shows_only_what_has_changed_since_the_first() {
    for options in [&[][..], &["--worktree"]] {
        let project = Project::new("seq 20 > a; echo 1 > b; echo 1 > c");
        let task = project.work(options, "sed -i s/^10$/ten/ a; echo 2 > b; echo 2 > c; echo 1 > Cargo.lock");
        project.drover("viewed 1 ./a b").ok();
        assert_eq!(project.changed("1 --unviewed"), ["added Cargo.lock", "modified c"]);
        assert_has(&project.drover("diff 1 --stat").ok(), &["generated", "viewed"]);
        assert!(
            !project.drover("diff 1").ok().contains("\n 20\n")
                && project.drover("diff 1 -U 10").ok().contains("\n 20\n")
        );
        project.drover("viewed 1").ok();
        assert_eq!(project.changed("1 --since-review"), [""; 0]);

        project.more(task, "echo 3 > b; echo 1 > c; echo new > d");
        assert_eq!(
            project.changed("1 --since-review"),
            ["modified b", "modified c", "added d"],
            "{options:?}"
        );
        assert_has(&project.drover("diff 1 --since-review").ok(), &["-2\n+3\n", "-2\n+1\n"]);
        assert_eq!(project.changed("1 --unviewed"), ["modified b", "added d"]);
    }
}

#[test]
fn what_the_base_has_brought_since_a_review_is_not_shown_as_new() {
    let project = Project::new("echo 1 > a");
    let task = project.work(&["--worktree"], "echo 2 > a");
    project.drover("viewed 1").ok();
    project.sh("echo theirs > other; git add -A; git commit -qm Other");
    project.more(task, "git merge -q --no-edit main && echo new > b");
    assert_eq!(project.changed("1 --since-review"), ["added b"]);
}

#[test]
fn each_side_of_a_changed_file_is_read_as_what_it_is() {
    for options in [&[][..], &["--worktree"]] {
        let project = Project::new("echo old > text; echo secret > unchanged");
        let task =
            project.work(options, r"echo new > text; printf 'GIF89a' > image; head -c 3 /dev/zero > data");
        let client = project.sandbox.client();
        let comparison =
            client.ask(GetChanges { task, ..GetChanges::default() }).unwrap().comparison.unwrap();
        let read = |path: &str, side| {
            client.ask(GetFile { comparison: comparison.clone(), path: path.into(), side }).unwrap()
        };
        assert_eq!(read("text", Side::Old), FileContent::Text { text: "old\n".into() });
        assert_eq!(
            read("image", Side::New),
            FileContent::Image { media_type: "image/gif".into(), base64: "R0lGODlh".into(), bytes: 6 }
        );
        assert_eq!(read("data", Side::New), FileContent::Binary { bytes: 3 });
        assert_eq!(
            [read("image", Side::Old), read("unchanged", Side::New)],
            [FileContent::Missing, FileContent::Missing]
        );
    }
}
