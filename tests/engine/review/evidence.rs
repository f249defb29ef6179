use drover_engine::Input;
use drover_protocol::folder::{Done, Job, Judged, ShellEnd, WorkFolder};

use super::*;

fn checked(rig: &mut Rig) -> TaskId {
    rig.set(SettingKey::CheckCommand, "make test");
    let task = rig.add_in_worktree("/a");
    rig.complete(task);
    task
}

fn last_merge(rig: &Rig) -> folder::MergeTerms {
    let terms = |job: &Job| if let Job::Merge { terms, .. } = job { Some(*terms.clone()) } else { None };
    rig.jobs_started.iter().rev().find_map(terms).unwrap()
}

#[test]
fn a_look_that_began_before_the_last_check_is_dropped() {
    let mut rig = Rig::new();
    let task = checked(&mut rig);
    let work_folder =
        |job: &Job| if let Job::Open { work_folder } = job { Some(work_folder.clone()) } else { None };
    rig.call(CheckTask { task });
    let work_folder: WorkFolder = rig.jobs_started.iter().rev().find_map(work_folder).unwrap();
    for (evidence, is_outdated) in [(1, false), (2, true)] {
        let judged = Judged { task, evidence, work_folder: work_folder.clone() };
        rig.step(Input::TreesRead(vec![(judged, "other".into())])).unwrap();
        assert_eq!(rig.task(task).evidence_outdated, is_outdated);
    }
}

#[test]
fn checking_again_launches_no_agent_and_needs_completed_work() {
    let mut rig = Rig::new();
    let task = checked(&mut rig);
    assert!(rig.task(task).allows(TaskAction::Check));
    rig.call(CheckTask { task });
    assert_eq!((rig.launched.len(), rig.ask(GetTask { task }).evidence.len()), (1, 2));
    assert_eq!((rig.doing(task).as_str(), rig.status(task)), ("completed: finished", TaskStatus::InReview));
    rig.send(task, "More");
    assert_eq!(rig.refusal(CheckTask { task }).code, ProblemCode::Refused);
}

#[test]
fn a_pass_counts_for_a_merge_only_by_the_same_command_and_until_that_tree_fails() {
    let mut rig = Rig::new();
    let task = checked(&mut rig);
    let passed = |rig: &mut Rig| {
        rig.slow_jobs = true;
        rig.begin(merge(task)).unwrap();
        rig.finish_job_with(Ok(Done::Merged {
            outcome: MergeOutcome::Conflict { paths: vec![] },
            passed: None,
        }));
        rig.slow_jobs = false;
        last_merge(rig).passed
    };
    assert_eq!(passed(&mut rig), [TREE]);
    rig.set(SettingKey::CheckCommand, "make more");
    assert_eq!(passed(&mut rig), [""; 0]);

    rig.set(SettingKey::CheckCommand, "make test");
    rig.slow_shells = true;
    rig.call(CheckTask { task });
    rig.finish_job_with(Ok(shell_end(ShellEnd::Exited(1))));
    assert_eq!(passed(&mut rig), [""; 0]);
}
