//! The everyday work that sandboxes are known to break.

use std::{
    fs,
    io::{Read, Write},
    net::{TcpListener, TcpStream},
    os::unix::fs::symlink,
};

use drover_tests::{wait_for, wait_until};
use nix::sched::{CloneFlags, unshare};

use super::{Project, User};

#[test]
fn git_commits_switches_merges_and_runs_linked_hooks_and_finds_no_stray_file() {
    for options in [&[][..], &["--worktree"]] {
        let project = Project::prepared(User::Root, |sandbox, repo| {
            let hook = sandbox.fake("hook", "echo hooked >&2");
            fs::copy(hook, sandbox.folder(repo.join("hooks")).join("pre-commit")).unwrap();
            sandbox.write(repo.join(".claude/settings.json"), "{}");
            let history = "git add . && git commit -qm Hooks && git switch -qc theirs
                echo '# newer' >> hooks/pre-commit; echo >> .claude/settings.json; git commit -qam Newer; git switch -q main";
            sandbox.command("sh").args(["-ec", history]).cwd(repo).ok();
            symlink("../../hooks/pre-commit", sandbox.folder(repo.join(".git/hooks")).join("pre-commit"))
                .unwrap();
        });
        let printed = project.works(
            options,
            &[
                "git status --porcelain --ignored; ls -A",
                "echo a > a && git add . && git commit -qm Mine",
                "git switch -qc side theirs && git switch -q - && git merge -q --no-edit theirs",
                "echo b > a && git stash -q && git stash pop -q && git rebase -q --autostash HEAD~1",
                "git init -q /tmp/new && git init -q sub && git -C sub config user.name Agent",
            ],
        );
        assert_eq!(printed[..2], [".claude\n.git\nREADME.md\nhooks\n", "hooked\n"]);
        let log = project.sandbox.git(&project.repo, ["log", "--branches", "--format=%s"]);
        assert!(log.contains("Mine"), "{log}");
        project.sandbox.git(&project.repo, ["fsck", "--no-dangling"]);
    }
}

#[test]
fn a_worktree_has_a_stash_of_its_own() {
    let project = Project::new();
    project.sandbox.write(project.repo.join("README.md"), "An unfinished idea\n");
    project.sandbox.git(&project.repo, ["stash", "--quiet"]);
    assert_eq!(project.works(&["--worktree"], &["git stash list"]), [""]);
    assert_eq!(project.sandbox.git(&project.repo, ["stash", "list"]).lines().count(), 1);
}

#[test]
fn a_package_may_change_the_rest_of_its_repository() {
    let project = Project::new();
    let Project { sandbox, repo, .. } = &project;
    sandbox.write(repo.join("app/index.js"), "require('fs').writeFileSync('../README.md', 'changed')");
    sandbox.git(repo, ["add", "."]);
    sandbox.git(repo, ["commit", "--quiet", "--message=App"]);
    sandbox.drover(["project", "add"]).arg(repo.join("app")).ok();
    for options in [&["--project", "app", "--worktree"][..], &["--project", "app"]] {
        assert_eq!(project.works(options, &["node index.js && git diff --name-only"]), ["README.md\n"]);
    }
}

#[test]
fn localhost_works_both_ways() {
    let project = Project::new();
    let database = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = database.local_addr().unwrap().port();
    let relay = format!(
        "const net = require('net');
        const server = net.createServer((client) => {{ net.connect({port}, '127.0.0.1').pipe(client); server.close(); }});
        server.listen(0, '127.0.0.1', () => require('fs').writeFileSync('port', String(server.address().port)));"
    );
    project.sandbox.write(project.repo.join("server.js"), relay);
    let task = project.start(&[], &["run node server.js"]);
    let port =
        wait_for("the server", || fs::read_to_string(project.repo.join("port")).ok()?.parse::<u16>().ok());
    let mut browser = TcpStream::connect(("127.0.0.1", port)).unwrap();
    database.accept().unwrap().0.write_all(b"rows").unwrap();
    let mut page = String::new();
    browser.read_to_string(&mut page).unwrap();
    assert_eq!(page, "rows");
    drop(browser);
    assert!(!project.results(task)[0].1);
}

/// Browsers and file watchers need all of these.
#[test]
fn a_run_has_its_own_sockets_shared_memory_terminals_and_sandboxes() {
    for user in [User::Root, User::Ordinary] {
        let project = Project::prepared(user, |sandbox, _| super::installs::link_python(sandbox));
        let program = "import os, pty, socket
for name in ['/tmp/a.sock', os.environ['XDG_RUNTIME_DIR'] + '/b.sock', '\\0c']:
    server = socket.socket(socket.AF_UNIX); server.bind(name); server.listen()
    socket.socket(socket.AF_UNIX).connect(name)
open('/dev/shm/page', 'w').write('shared')
os.makedirs(os.environ['CHROME_CONFIG_HOME'] + '/chromium')
pty.openpty()";
        project.sandbox.write(project.repo.join("browser.py"), program);
        project.works(
            &[],
            &["python3 browser.py", "bwrap --unshare-all --ro-bind / / --dev /dev --proc /proc true"],
        );
    }
}

#[test]
fn a_graphics_card_is_there_and_other_devices_are_not() {
    let project = Project::prepared(User::Root, |sandbox, _| {
        unshare(CloneFlags::CLONE_NEWNS)
            .expect("a mount namespace: run this through scripts/with-namespaces");
        sandbox.link_tool("mount");
        let devices = "mount --make-rprivate /; mount -t tmpfs devices .; cd \"$PWD\"; mkdir dri pts shm
            for name in null zero full random urandom tty; do touch $name; mount --bind /dev/$name $name; done
            for name in dri/renderD128 nvidia0 sda; do touch $name; mount --bind /dev/zero $name; done
            mount --rbind . /dev";
        sandbox.command("sh").args(["-ec", devices]).cwd(sandbox.folder("dev")).ok();
    });
    project.works(
        &[],
        &["head -c1 /dev/dri/renderD128 /dev/nvidia0 | wc -c", "test -c /dev/nvidia0 && test ! -e /dev/sda"],
    );
    for folder in ["/dev".into(), project.sandbox.folder("dev")] {
        project.sandbox.tool("umount").arg("--lazy").arg(folder).ok();
    }
}

#[test]
fn the_temp_folder_is_the_tasks_own_and_lasts_until_it_is_closed() {
    let project = Project::new();
    let sandbox = &project.sandbox;
    let task = project.start(&[], &["run echo kept > $TMPDIR/note"]);
    project.results(task);
    assert_eq!(project.works(&[], &["test ! -e /tmp/note"]), [""]);
    sandbox.drover(["send", &task.to_string(), "do: run cat /tmp/note"]).ok();
    assert_eq!(project.results(task), [("kept\n".to_owned(), false)]);

    let folder = sandbox.data().join(format!("sandboxes/{task}"));
    assert!(folder.exists());
    sandbox.drover(["task", "edit", &task.to_string(), "--status", "done"]).ok();
    wait_until("the temp folder to go", || !folder.exists());
}

#[test]
fn what_the_user_opens_is_open() {
    let project = Project::prepared(User::Root, |sandbox, _| {
        sandbox.set_env("AWS_SECRET_ACCESS_KEY", "made-up");
        sandbox.set_env("JWT_SECRET", "for-tests");
        sandbox.write("home/.aws/credentials", "mine");
        sandbox.fake("tool", "echo \"[$AWS_SECRET_ACCESS_KEY ${#JWT_SECRET} $(cat ~/.aws/* 2>&-)]\"; touch ~/.tool/x 2>&- && echo written; true");
    });
    assert_eq!(project.works(&[], &["tool"]), ["[ 9 ]\n"]);
    let opened = "sandbox_open= ~/.tool ,$AWS_SECRET_ACCESS_KEY, ~/.aws/";
    assert_eq!(project.works(&["--set", opened], &["tool"]), ["[made-up 9 mine]\nwritten\n"]);
    let refusal = project.sandbox.drover(["config", "set", "sandbox_open", "docs/notes"]).refused();
    assert!(refusal.contains("whole path"), "{refusal}");
}
