use drover_protocol::PullRequest;

use super::*;

const URL: &str = "https://example.test/shop/pull/7";

/// With a bare `origin`, and finished work in T-1's worktree, part of it uncommitted.
fn project() -> Project {
    let project = Project::new("git init -q --bare ../remote.git; git remote add origin ../remote.git");
    project.sh("git checkout -qb release; git push -q origin main release; git checkout -q main");
    let work = ["run echo 1 > a; git add a; git commit -qm Agent; echo 2 > b", "say Added `a` for $5."];
    let task = project.add(&["--base", "release", "--check", "cat a"], &work);
    completes(&project.sandbox, task);
    project.drover("task edit 1 --title").arg("Café: add $(a)").ok();
    project
}

/// It records the arguments of `gh pr create`, and then does `then`.
fn install_gh(project: &Project, then: &str) {
    project.sandbox.fake("gh", &format!("[ $1 = auth ] && exit\nprintf '%s\\0' \"$@\" > ~/gh-args\n{then}"));
}

fn gh_args(project: &Project) -> Vec<String> {
    read(project.sandbox.home().join("gh-args")).split_terminator('\0').map(Into::into).collect()
}

#[test]
fn it_pushes_the_branch_and_gives_gh_the_base_the_title_and_the_evidence() {
    let project = project();
    install_gh(&project, &format!("echo {URL}"));
    let opened: PullRequest = project.drover("pr t-1").json();
    assert_eq!((opened.url.as_str(), opened.base.as_str(), opened.updated), (URL, "release", false));
    let branch = opened.branch;
    assert_eq!(project.sh(&format!("git -C ../remote.git show {branch}:a {branch}:b")), "1\n2\n");
    let args = gh_args(&project);
    assert_eq!(
        args[..5],
        ["pr", "create", "--base=release", &format!("--head={branch}"), "--title=Café: add $(a)"]
    );
    assert_has(&args[5], &["Added `a` for $5.", "The check passed.", "$ cat a\n1"]);
    assert_has(&project.drover("status 1").ok(), &[URL]);

    assert!(!args[5].contains("Files have changed"));
    fs::write(project.folder(TaskId(1)).join("a"), "never checked").unwrap();
    project.drover("pr 1").ok();
    assert_has(&gh_args(&project)[5], &["The check passed.", "Files have changed since"]);

    project.more(TaskId(1), "echo 3 > c");
    install_gh(&project, &format!("echo 'a pull request for that branch already exists:' {URL} >&2; exit 1"));
    assert_has(
        &project.drover("pr 1 --draft --base main --body Mine").ok(),
        &["keeps its title and text", URL],
    );
    assert_eq!(project.sh(&format!("git -C ../remote.git show {branch}:c")), "3\n");
    let args = gh_args(&project);
    assert_eq!([&args[2], &args[5], &args[6]], ["--base=main", "--body=Mine", "--draft"]);
}

#[test]
fn each_failure_says_what_to_do_and_loses_nothing() {
    let project = project();
    let refused = |words: &[&str]| {
        assert_has(&project.drover("pr 1").refused(), words);
        assert_eq!(project.changed("1"), ["added a", "added b"]);
        assert_eq!(project.sandbox.task(1).pull_request, None);
    };
    refused(&["not on the PATH", "gh auth login"]);
    project.sandbox.fake("gh", "echo 'You are not logged into any GitHub hosts.' >&2; exit 1");
    refused(&["not signed in", "gh auth login"]);

    install_gh(&project, "echo 'HTTP 502' >&2; exit 1");
    let hook = project.sandbox.fake("refuse", "echo 'Branch names are protected' >&2; exit 1");
    project.sh(&format!("ln -s {} ../remote.git/hooks/pre-receive", hook.display()));
    refused(&["could not push", "Branch names are protected", "committed on that branch"]);
    assert!(!project.sandbox.home().join("gh-args").exists());
    project.sh("rm ../remote.git/hooks/pre-receive");
    refused(&["is pushed", "HTTP 502"]);
    project.sh("git remote remove origin");
    refused(&["no remote", "git remote add"]);

    project.work(&[], "touch c");
    assert_has(&project.drover("pr 2").refused(), &["no branch of its own", "in a worktree"]);
}

#[test]
fn the_users_pre_push_hook_runs_though_the_worktree_lacks_it() {
    let project = project();
    install_gh(&project, &format!("echo {URL}"));
    project.sh(r"mkdir .hooks; printf '#!/bin/sh\necho Not today; exit 1' > .hooks/pre-push; chmod +x .hooks/pre-push; git config core.hooksPath .hooks");
    assert_has(&project.drover("pr 1").refused(), &["could not push"]);
    project.sh("rm .hooks/pre-push");
    project.drover("pr 1 --base origin/main").ok();
    assert_eq!(gh_args(&project)[2], "--base=main");
}
