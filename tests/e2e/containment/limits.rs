//! A runaway must not take the desktop down.

use std::fs;

use super::Project;

/// Reads how nice a process is, and how willing to be killed for memory.
fn standing(stat: &str, score: &str) -> (i32, i32) {
    (
        stat.rsplit(')').next().unwrap().split_whitespace().nth(16).unwrap().parse().unwrap(),
        score.trim().parse().unwrap(),
    )
}

#[test]
fn a_run_and_its_check_give_way_with_or_without_the_sandbox() {
    let project = Project::new();
    let engine = project.sandbox.engine_pid().unwrap();
    let [stat, score] =
        ["stat", "oom_score_adj"].map(|file| fs::read_to_string(format!("/proc/{engine}/{file}")).unwrap());
    let (engine_niceness, engine_score) = standing(&stat, &score);
    assert!(engine_score < 1000);
    let look = "cat /proc/self/stat /proc/self/oom_score_adj";
    for setting in ["sandbox=on", "sandbox=off"] {
        let printed = project.works(&["--set", setting, "--check", look], &[look]);
        assert_eq!(printed.len(), 2);
        for (stat, score) in printed.iter().map(|printed| printed.split_once('\n').unwrap()) {
            assert_eq!(standing(stat, score), ((engine_niceness + 10).min(19), 1000));
        }
    }
}
