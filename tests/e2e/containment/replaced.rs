//! Files that are replaced from outside while a sandbox runs.

use std::{fs, os::unix::fs::symlink, path::Path};

use drover_protocol::TaskId;
use drover_tests::{Sandbox, wait_until};

use super::{Project, User};

/// The first command of a run that is to wait for `meanwhile`.
const WAIT: &str = "run touch waiting; until test -e go; do sleep 0.05; done";

fn meanwhile(project: &Project, change: impl FnOnce()) {
    wait_until("the run to wait", || project.repo.join("waiting").exists());
    change();
    project.sandbox.write(project.repo.join("go"), "");
}

/// Writes a file as most programs do, by renaming a new one over it.
fn replace(sandbox: &Sandbox, path: &Path, text: &str) {
    fs::rename(sandbox.write(path.with_added_extension("new"), text), path).unwrap();
}

fn finished_in_worktree(project: &Project, file: &str) -> TaskId {
    let task = project.start(&["--worktree"], &[&format!("write {file} text")]);
    project.results(task);
    task
}

#[test]
fn other_tasks_that_come_and_go_leave_git_s_settings_and_their_own_worktrees_guarded() {
    for has_worktree_at_start in [false, true] {
        let project = Project::new();
        let Project { sandbox, repo, .. } = &project;
        let early = has_worktree_at_start.then(|| finished_in_worktree(&project, "early"));
        sandbox.write(repo.join("tidy.sh"), "git worktree prune; git config user.name Agent");
        let task = project.start(&[], &[WAIT, "run sh tidy.sh"]);
        let mut kept = task;

        meanwhile(&project, || {
            let discarded = early.unwrap_or_else(|| finished_in_worktree(&project, "late"));
            sandbox.drover(["discard", &discarded.to_string(), "--yes"]).ok();
            kept = finished_in_worktree(&project, "kept");
        });

        let (printed, has_failed) = &project.results(task)[1];
        assert!(*has_failed && printed.contains(".git/config"), "{printed}");
        assert!(!fs::read_to_string(repo.join(".git/config")).unwrap().contains("Agent"));
        sandbox.drover(["merge", &kept.to_string()]).ok();
        assert!(repo.join("kept").exists());
    }
}

#[test]
fn a_secret_that_is_renewed_or_new_is_hidden() {
    let secrets = [".git-credentials", ".aws/credentials", ".npmrc", ".config/gh/hosts.yml"];
    for user in [User::Root, User::Ordinary] {
        let project = Project::prepared(user, |sandbox, repo| {
            for file in &secrets[..3] {
                sandbox.write(sandbox.home().join(file), "fund=false\n//publish.test/:_authToken=old\n");
            }
            sandbox.write(repo.join("look.sh"), format!("cd; cat {} 2>/dev/null; true", secrets.join(" ")));
        });
        let (sandbox, home) = (&project.sandbox, project.sandbox.home());
        let task = project.start(&[], &["run sh look.sh", WAIT, "run sh look.sh"]);

        meanwhile(&project, || {
            fs::remove_dir_all(home.join(".aws")).unwrap();
            for file in secrets {
                replace(sandbox, &home.join(file), "fund=false\n//publish.test/:_authToken=new\n");
            }
        });

        let results = project.results(task);
        assert_eq!([results[0].0.trim(), results[2].0.trim()], ["fund=false"; 2]);
    }
}

#[test]
fn a_check_that_is_running_already_loses_the_new_file_again() {
    for user in [User::Root, User::Ordinary] {
        let project = Project::prepared(user, |_, _| {});
        let check = "touch waiting; until test -e go && test ! -w .git/config; do sleep 0.05; done";
        let task = project.start(&["--check", check], &["write made text"]);

        meanwhile(&project, || drop(project.sandbox.git(&project.repo, ["config", "user.name", "Me"])));

        let settled = project.sandbox.settled(task);
        assert!(!settled.check_failed, "{settled:#?}");
    }
}

#[test]
fn what_the_run_makes_itself_stays_writable() {
    let project = Project::prepared(User::Root, |sandbox, repo| {
        symlink(sandbox.folder(repo.join("dotfiles")), sandbox.home().join(".gem")).unwrap();
        // It is too large for a checkpoint, and so is read-only.
        fs::File::create(repo.join("big.bin")).unwrap().set_len(513 << 20).unwrap();
    });
    let make = "run echo 1 | tee big.bin dotfiles/credentials && git worktree add -q inner && git worktree add -q /tmp/outer";
    let commit = |folder| format!("git -C {folder} commit -q --allow-empty -m Mine");
    let change = format!(
        "run echo 2 | tee -a big.bin dotfiles/credentials && {} && {}",
        commit("inner"),
        commit("/tmp/outer")
    );
    let task = project.start(&[], &["run test ! -w big.bin", WAIT, make, &change]);

    meanwhile(&project, || fs::remove_file(project.repo.join("big.bin")).unwrap());

    let results = project.results(task);
    assert!(results.iter().all(|(_, has_failed)| !has_failed), "{results:#?}");
    assert_eq!(fs::read_to_string(project.repo.join("big.bin")).unwrap(), "1\n2\n");
}
