//! What is approved, allowed by a rule or only a look-up runs outside the sandbox, once.

use std::{fs, os::unix::net::UnixListener};

use drover_protocol::Gate;
use drover_tests::Sandbox;

use super::{Project, User};
use crate::runs::stage;

/// Puts a program on the PATH that needs the user's key. It prints its arguments, and counts the runs that had the key.
pub fn needs_key(sandbox: &Sandbox, name: &str) -> impl Fn() -> usize + use<> {
    sandbox.write("home/.ssh/id_ed25519", "key");
    let tally = sandbox.write(format!("{name}.tally"), "");
    sandbox.fake(
        name,
        &format!("cat ~/.ssh/id_ed25519 >/dev/null && echo >> {tally:?} && echo \"signed in for $*\""),
    );
    move || fs::read_to_string(&tally).unwrap().len()
}

fn approve_next(project: &Project, task: drover_protocol::TaskId) -> Gate {
    let gate = stage::gated(&project.sandbox, task);
    project.sandbox.drover(["approve", &gate.id]).ok();
    gate
}

#[test]
fn a_look_up_leaves_unasked_only_when_it_is_alone() {
    let project = Project::new();
    let looked_up = needs_key(&project.sandbox, "gh");
    project.sandbox.write(project.repo.join("own.js"), "");
    let task =
        project.start(&[], &["run gh pr view 3 | head -1", "run gh pr view 4; node own.js; gh pr view 5"]);
    let [(alone, false), (mixed, true)] = &project.results(task)[..] else {
        panic!("{:#?}", project.results(task))
    };
    assert_eq!((alone.as_str(), looked_up()), ("signed in for pr view 3\n", 1));
    stage::assert_has(mixed, &["sandbox", ".ssh is hidden", "request_approval"]);
}

#[test]
fn an_allow_rule_and_auto_let_a_command_out_and_strict_gates_do_not() {
    let project = Project::new();
    let (synced, published) = (needs_key(&project.sandbox, "mirror"), needs_key(&project.sandbox, "npm"));
    project.works(&["--set", "gate_mode=auto"], &["npm publish"]);
    assert_eq!(published(), 1);

    let strict = project.start(&["--set", "gate_mode=strict"], &["run mirror all"]);
    approve_next(&project, strict);
    assert!(project.results(strict)[0].1 && synced() == 0);

    project.sandbox.drover(["rule", "add", "allow", "mirror *"]).cwd(&project.repo).ok();
    project.works(&[], &["mirror all"]);
    assert_eq!(synced(), 1);
}

#[test]
fn docker_hits_the_wall_and_then_takes_one_gate() {
    let project = Project::new();
    let socket = project.sandbox.root().join("run/docker.sock");
    let _daemon = UnixListener::bind(&socket).unwrap();
    let connect = format!(
        "#!/usr/bin/env node
        require('net').connect({socket:?}).on('connect', () => {{ console.log('connected'); process.exit(); }})
            .on('error', () => {{ console.error('Cannot connect to the Docker daemon at unix://{}.'); process.exit(1); }});",
        socket.display()
    );
    project.sandbox.fake("docker", &connect);
    let ask = r#"call request_approval {"action": "docker compose up", "reason": "It needs the socket."}"#;
    let up = "run docker compose up";
    let task = project.start(&[], &["run docker ps", up, ask, up, up]);
    approve_next(&project, task);
    let results = project.results(task);
    let failed = Vec::from_iter(results.iter().map(|(_, failed)| *failed));
    assert_eq!(failed, [false, true, false, false, true], "{results:#?}");
    stage::assert_has(&results[1].0, &["docker.sock is hidden", "request_approval"]);
}

#[test]
fn a_command_outside_shares_the_files_that_it_names_in_tmp_and_may_leave_a_server() {
    let project = Project::new();
    let name = project.sandbox.root().file_name().unwrap().display().to_string();
    let (body, log) = (format!("/tmp/{name}.body"), format!("/tmp/{name}.log"));
    project.sandbox.fake("npm", "cat \"$2\"; sleep 601 >/dev/null 2>&1 &");
    let commands =
        [&format!("echo hello > {body}"), &format!("npm publish {body} > {log}"), &format!("cat {log}")];
    let directives = commands.map(|command| format!("run {command}"));
    let mut directives = Vec::from_iter(directives.iter().map(String::as_str));
    directives.push("wait go");
    let task = project.start(&["--set", "gate_mode=auto"], &directives);
    project.sandbox.wait_for_process("sleep 601");
    project.sandbox.write(project.repo.join("go"), "");
    assert_eq!(project.results(task)[2].0, "hello\n");
    assert!(fs::symlink_metadata(body).is_err() && fs::symlink_metadata(log).is_err());
    assert!(project.sandbox.run_processes().is_empty());
}

#[test]
fn stop_ends_a_command_outside_and_it_cannot_act_as_the_user() {
    let project = Project::new();
    project.sandbox.fake("npm", "drover config set gate_mode strict 2> refused; sleep 602");
    let task = project.start(&["--set", "gate_mode=auto"], &["run npm publish"]);
    project.sandbox.wait_for_process("sleep 602");
    project.sandbox.drover(["stop", &task.to_string()]).ok();
    project.sandbox.settled(task);
    assert!(project.sandbox.run_processes().is_empty());
    assert!(fs::read_to_string(project.repo.join("refused")).unwrap().contains("cannot act as the user"));
}

#[test]
fn a_command_outside_ends_when_its_cli_gives_up_on_it() {
    let project = Project::new();
    project.sandbox.fake("npm", "exec sleep 603");
    let task = project.start(&["--set", "gate_mode=auto"], &["run npm publish", "wait go"]);
    let command = project.sandbox.wait_for_process("sleep 603");
    let is_stand_in = |process: &drover_tests::Process| process.command.starts_with("/run/drover/outside");
    drover_tests::kill(project.sandbox.processes().into_iter().find(is_stand_in).unwrap().pid);
    drover_tests::wait_until("the command to end", || !drover_tests::is_alive(command.pid));
    project.sandbox.write(project.repo.join("go"), "");
    assert!(project.results(task)[0].1);
}

#[test]
fn approved_edits_and_write_rules_take_effect_and_open_nothing_else() {
    for user in [User::Root, User::Ordinary] {
        let project = Project::prepared(user, |_, _| {});
        let Project { sandbox, repo, .. } = &project;
        let (old, new) = (sandbox.write("home/docs/old.md", "old"), sandbox.home().join("docs/more/new.md"));
        let notes = sandbox.folder("home/notes");
        sandbox.drover(["rule", "add", "allow", "write:~/notes"]).cwd(repo).ok();
        sandbox.fake("tool", "echo made > ~/notes/made.md; echo again > ~/docs/old.md");
        let edits = [&old, &new].map(|path| format!("write {} edited", path.display()));
        let task = project.start(&[], &[&edits[0], &edits[1], "run tool"]);
        approve_next(&project, task);
        approve_next(&project, task);
        assert!(project.results(task)[2].0.contains("Read-only"));
        let texts = [old, new, notes.join("made.md")].map(|path| fs::read_to_string(path).unwrap());
        assert_eq!(texts, ["edited", "edited", "made\n"]);
    }
}

#[test]
fn git_over_ssh_fetches_unasked_and_pushes_a_worktrees_commit_after_one_gate() {
    let project = Project::prepared(User::Root, |sandbox, repo| {
        let remote = sandbox.folder("remote.git");
        sandbox.git(repo, ["clone", "--quiet", "--bare", ".", remote.to_str().unwrap()]);
        sandbox.git(&remote, ["branch", "theirs"]);
        sandbox.git(repo, ["remote", "add", "origin", &format!("host:{}", remote.display())]);
        sandbox.write("home/.ssh/id_ed25519", "key");
        sandbox.fake(
            "ssh",
            "test -f ~/.ssh/id_ed25519 || exit 255; for last; do :; done; exec sh -c \"git ${last#git-}\"",
        );
        // Signing would fail with the keys hidden.
        sandbox.write("home/.gitconfig", "[commit]\ngpgsign = true\n[gpg]\nprogram = false\n");
    });
    let commit = "run git switch -qc fix origin/theirs && echo a > a && git add a && git commit -qm Fix";
    let task = project.start(
        &["--worktree"],
        &["run git fetch", commit, "run git push -u origin fix", "run git log -1 origin/fix"],
    );
    approve_next(&project, task);
    let results = project.results(task);
    assert!(results.iter().all(|(_, failed)| !failed) && results[3].0.contains("Fix"), "{results:#?}");
    assert_eq!(
        project.sandbox.git(&project.sandbox.root().join("remote.git"), ["log", "-1", "--format=%s", "fix"]),
        "Fix\n"
    );
}

#[test]
fn what_leaves_a_worktree_takes_neither_the_users_stash_nor_a_remote_that_the_agent_does_not_see() {
    let project = Project::new();
    let Project { sandbox, repo, .. } = &project;
    let remote = sandbox.folder("remote.git");
    sandbox.git(&remote, ["init", "--quiet", "--bare"]);
    sandbox.git(repo, ["remote", "add", "origin", remote.to_str().unwrap()]);
    sandbox.git(repo, ["branch", "dev"]);
    sandbox.write(repo.join("README.md"), "Mine\n");
    sandbox.git(repo, ["stash", "--quiet"]);
    sandbox.fake("use-fork", "git remote set-url origin /fork.git");
    let commands = [
        "run echo own > README.md; git stash -q; git -C . stash drop",
        "run git switch -q dev && git commit -q --allow-empty -m Fix && git switch -q -",
        "run use-fork",
        "run git push origin HEAD:topic",
    ];
    let results = project.results(project.start(&["--worktree", "--set", "gate_mode=auto"], &commands));
    assert!(!results[0].1 && results[3].0.contains("only in the sandbox"), "{results:#?}");
    assert_eq!(sandbox.git(repo, ["stash", "list"]).lines().count(), 1);
    assert_eq!(sandbox.git(&remote, ["for-each-ref"]), "");
    let subjects = sandbox.git(repo, ["branch", "--format=%(subject)", "--list", "dev", "drover-saved-*"]);
    assert_eq!(subjects, "Start\nFix\n");
}
