//! Each script that a task runs here runs under bubblewrap, with the mounts of its private git folder.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use super::world::{Tree, World, everything};
use crate::PrivateGit;

/// A user with a branch, a tag, a stash and a second worktree.
const USER: &str = "echo one > a; commit start; git branch feature; git tag -a v1 -m v1
    echo idea >> a; git stash -q; git worktree add -q ../other -b other";

struct Task {
    world: World,
    root: PathBuf,
    folder: PathBuf,
    common: PathBuf,
    private: PrivateGit,
}

impl Task {
    fn new() -> Self {
        Self::in_project(&format!("git init -q; {USER}"))
    }

    fn in_project(script: &str) -> Self {
        let world = World::new(script);
        world.sh("git worktree add -q ../task -b task main");
        let common = world.sh("git rev-parse --path-format=absolute --git-common-dir").into();
        let (root, folder) = (world.home.join("task"), world.data.join("private"));
        let private = PrivateGit::of(&world.git, &root, &folder).unwrap();
        Self { world, root, folder, common, private }
    }

    /// A shell that can write only to the worktree and the mounts, and sees little else of the home folder.
    fn sandbox(&self, script: &str) -> Command {
        let home = &self.world.home;
        let mut bwrap = Command::new("bwrap");
        bwrap.args(
            "--unshare-all --die-with-parent --ro-bind / / --dev /dev --proc /proc --tmpfs /tmp".split(' '),
        );
        bwrap.arg("--tmpfs").arg(home).arg("--bind").args([&self.root, &self.root]);
        for shown in [home.join(".gitconfig"), home.join("library")] {
            bwrap.arg("--ro-bind-try").args([&shown, &shown]);
        }
        for mount in self.private.mounts() {
            bwrap
                .arg(if mount.is_writable { "--bind" } else { "--ro-bind" })
                .args([mount.source, mount.target]);
        }
        let script = format!("save() {{ echo $1 > $1; git add -A; git commit -qm $1; }}\n{script}");
        bwrap.arg("--chdir").arg(&self.root).args(["sh", "-ec", &script]).env_clear();
        bwrap.env("PATH", std::env::var("PATH").unwrap()).env("HOME", home).env("G", &self.common);
        bwrap.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_EDITOR", "true");
        bwrap
    }

    /// Refreshes and runs the script, but does not publish.
    fn run(&self, script: &str) -> String {
        self.private.refresh().unwrap();
        let output = self.sandbox(script).output().unwrap();
        assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim_end().into()
    }

    /// A whole turn, with the real repository checked before and after it is published. Returns the notes.
    fn turn(&self, script: &str) -> Vec<String> {
        self.run(script);
        self.assert_whole();
        let notes = self.private.publish().unwrap();
        self.assert_whole();
        notes
    }

    fn assert_whole(&self) {
        assert_eq!(self.outside("git fsck --no-dangling --no-progress 2>&1"), "");
    }

    fn outside(&self, script: &str) -> String {
        self.world.sh_in(&self.root, script)
    }

    fn log(&self, name: &str) -> String {
        self.outside(&format!("git log --format=%s {name} -- | xargs"))
    }

    fn real(&self) -> Tree {
        everything(&self.common)
    }
}

const NO_NOTES: [&str; 0] = [];

#[test]
fn everyday_git_lands_on_the_tasks_branch() {
    let task = Task::new();
    let script = "save b; save c; git commit -q --amend -m amended; git tag -a v2 -m v2
        git checkout -qb side main; save d; git checkout -q task; git rebase -q side; git gc -q
        head -c 1200000 /dev/urandom > large; git add large";
    assert_eq!(task.turn(script), NO_NOTES);
    assert_eq!(task.log("task"), "amended b d start");
    assert_eq!(task.log("v2"), "amended b start");
    assert_eq!(task.outside("git status -sb"), "## task\nA  large");

    assert_eq!(task.turn("git reset -q --hard HEAD~; git tag -d v2; git checkout -q side; save e"), NO_NOTES);
    assert_eq!(task.log("task"), "b d start");
    assert_eq!(task.log("side"), "e d start");
    assert_eq!(task.outside("git status -sb; git tag"), "## side\nv1");
}

#[test]
fn nothing_of_the_users_can_be_changed() {
    let task = Task::new();
    let before = task.real();
    let notes = task.turn(
        r#"git branch -D other; git tag -d v1; git update-ref refs/heads/feature $(git commit-tree -m x HEAD:)
        git stash clear; git config user.name Else; mkdir -p "$G/hooks"; echo x > "$G/hooks/pre-commit"
        git reflog expire --expire=now --all; git worktree prune; git gc -q --prune=now
        if rm -rf "$G"/drover-borrowed/0/objects/* || echo x > .git; then exit 1; fi"#,
    );
    assert_eq!(notes.len(), 3);
    assert!(notes[0].ends_with(": feature.") && notes[1].ends_with(": other, v1."), "{notes:?}");
    // Only the commit that the task made on `feature` is new, under another name.
    assert_eq!(task.outside("git branch --format='%(subject)' --list 'drover-saved-*'"), "x");
    let mut after = task.real();
    after.retain(|path, _| before.contains_key(path));
    assert_eq!(after, before);
    assert_eq!(task.private.publish().unwrap(), NO_NOTES);
    assert_eq!(task.run("git log -1 --format=%s feature; git tag"), "start\nv1");
}

#[test]
fn a_wrecked_folder_harms_nothing_and_is_made_whole() {
    let task = Task::new();
    task.turn("save b; git branch made");
    task.world.sh("mkdir ../victim; echo mine > ../victim/config");
    let victim = task.world.home.join("victim");
    let wrecks = [
        "rm -rf ./* || true".into(),
        "find . -type f -exec sh -c 'echo junk > \"$1\"' - {} ';'".into(),
        format!("for n in refs objects info logs config; do rm -rf $n; ln -s '{}' $n; done", victim.display()),
        format!("mv worktrees away; ln -s '{}' worktrees", victim.display()),
        "for n in config HEAD refs/heads/task worktrees/task/index worktrees/task/HEAD; do rm -f $n; mkfifo $n; done".into(),
        "echo junk > worktrees/task/index; touch worktrees/task/index.lock; chmod 0 refs".into(),
        "printf '%040d\\n' 1 | tee refs/heads/task refs/stash".into(),
        "for n in objects/??/*; do rm -f $n; echo junk > $n; done".into(),
    ];
    for (number, wreck) in wrecks.iter().enumerate() {
        let before = (task.real(), everything(&victim));
        task.run(&format!("cd \"$G\"; {wreck}"));
        task.private.publish().unwrap();
        task.private.refresh().unwrap();
        assert!((task.real(), everything(&victim)) == before, "{wreck}");
        task.run(&format!("save n{number}; git fsck"));
        assert_eq!(task.private.publish().unwrap(), NO_NOTES, "{wreck}");
        assert_eq!(task.outside("git log -1 --format=%s"), format!("n{number}"));
    }
    task.assert_whole();
}

#[test]
fn the_task_has_a_stash_and_settings_of_its_own_that_last() {
    let task = Task::new();
    task.world.sh("git gc -q");
    let stash = task.world.sh("git rev-parse stash");
    task.turn(&format!(
        r#"if git stash pop || grep -r {stash} "$G"; then exit 1; fi
        echo mine >> a; git stash -q; git config core.hooksPath .husky; git gc -q"#
    ));
    assert_eq!(
        task.run("git stash pop -q; cat a; git stash list; git config core.hooksPath"),
        "one\nmine\n.husky"
    );
    assert_eq!(task.world.sh("git log -g --format=%H stash; git config core.hooksPath || true"), stash);
}

#[test]
fn work_is_published_after_a_crash() {
    let task = Task::new();
    PrivateGit::recover(&task.world.git, &task.folder).unwrap();
    task.run("save b; git branch made");
    let book = fs::read(task.folder.join("book.json")).unwrap();
    PrivateGit::recover(&task.world.git, &task.folder).unwrap();
    assert_eq!(task.log("task"), "b start");
    // As if the crash had come before the book was saved.
    fs::write(task.folder.join("book.json"), book).unwrap();
    task.run("save c");
    task.private.refresh().unwrap();
    assert_eq!(task.log("task"), "c b start");
    assert_eq!(task.private.publish().unwrap(), NO_NOTES);
}

#[test]
fn commits_made_by_hand_are_kept() {
    let task = Task::new();
    task.turn("save b");
    task.outside("echo x > hand; commit hand");
    assert_eq!(task.turn("test -z \"$(git status -s)\"; save c"), NO_NOTES);
    assert_eq!(task.log("task"), "c hand b start");

    task.run("save d");
    task.outside("git commit -q --allow-empty -m meanwhile");
    let notes = task.private.publish().unwrap();
    assert!(notes.len() == 1 && notes[0].contains("task as drover-saved-"), "{notes:?}");
    assert_eq!(task.log("task"), "meanwhile c hand b start");
    assert_eq!(task.log("--branches='drover-saved-*'"), "d c hand b start");
    assert_eq!(task.run("git status -s"), "?? d");
}

#[test]
fn a_detached_commit_is_saved_if_the_user_moves_the_worktree() {
    let task = Task::new();
    task.run("git checkout -q --detach; save b");
    task.outside("git commit -q --allow-empty -m meanwhile");
    assert_eq!(task.private.publish().unwrap().len(), 1);
    assert_eq!(task.log("HEAD"), "meanwhile start");
    assert_eq!(task.log("--branches='drover-saved-*'"), "b start");
}

#[test]
fn an_index_with_a_path_outside_the_worktree_is_refused() {
    let task = Task::new();
    let before = task.real();
    let notes = task.turn(
        r#"mkdir xx; cp a xx/file; git add xx; sed -i 's,xx/file,../file,' "$G/worktrees/task/index"
        git ls-files | grep -Fx ../file"#,
    );
    assert_eq!(notes.len(), 1);
    assert_eq!(task.real(), before);
}

#[test]
fn the_worktree_is_never_left_on_a_branch_of_the_users() {
    let task = Task::new();
    assert_eq!(task.turn("git checkout -q feature; save b; git tag main").len(), 3);
    assert_eq!(task.outside("git status -sb; git tag -l main"), "## HEAD (no branch)");
    assert_eq!((task.log("HEAD"), task.log("feature")), ("b start".into(), "start".into()));
}

#[test]
fn an_unfinished_rebase_is_shared_in_each_kind_of_repository() {
    for options in ["", "--object-format=sha256", "--ref-format=reftable"] {
        let task =
            Task::in_project(&format!("git init -q {options}; git config core.splitIndex true; {USER}"));
        task.world.sh("echo theirs > a; commit theirs");
        assert_eq!(task.turn("save a; git gc -q; git rebase main || true"), NO_NOTES, "{options}");
        assert_eq!(task.outside("git status -s; git log -1 --format=%s REBASE_HEAD"), "UU a\na");
        assert_eq!(task.turn("echo both > a; git add a; git rebase --continue"), NO_NOTES);
        assert_eq!(task.log("task"), "a theirs start");
        assert_eq!(task.outside("git status"), "On branch task\nnothing to commit, working tree clean");
    }
}

#[test]
fn bare_borrowing_and_partial_clones_work() {
    let origin = "git init -q ../origin; cd ../origin; git config uploadpack.allowFilter true
        echo old > a; commit old; echo one > a; commit start; cd -";
    for clone in [
        "git clone -q --bare ../origin .bare; echo 'gitdir: ./.bare' > .git",
        "git clone -q --shared ../origin .; echo ../../../origin/.git/objects > .git/objects/info/alternates",
        "git clone -q --filter=blob:none \"file://$HOME/origin\" .",
    ] {
        let task = Task::in_project(&format!("{origin}; {clone}"));
        assert_eq!(task.turn("save b; git gc -q; test -z \"$(git status -s 2>&1)\""), NO_NOTES, "{clone}");
        assert_eq!(task.log("task"), "b start old");
    }
}

#[test]
fn submodules_hooks_and_other_tools_work() {
    let task = Task::in_project(
        "git init -q ../library; (cd ../library; commit library); git init -q
        git submodule -q add \"$HOME/library\" library; commit start
        hook real 'touch hooked'; ln -s real .git/hooks/post-commit
        mkdir -p .git/git-crypt/keys; echo key > .git/git-crypt/keys/default",
    );
    task.turn(
        r#"git submodule -q update --init; (cd library; save inner); save outer; rm hooked
        test -L "$G/hooks/post-commit"; grep key "$G/git-crypt/keys/default"; ! rm -r "$G/git-crypt/keys""#,
    );
    assert_eq!(task.outside("git status -s; git -C library log -1 --format=%s"), "inner");
    assert_eq!(task.log("task"), "outer start");
}

#[test]
fn lfs_files_are_borrowed_and_published() {
    let task = Task::in_project(
        "git init -q; git lfs install; git lfs track '*.bin'; echo old > old.bin; commit start",
    );
    let notes = task.turn(
        r#"rm old.bin; git checkout old.bin; grep -x old old.bin
        find "$G" -path '*/lfs/objects/*' -type f -delete || true; save new.bin
        mkdir -p "$G/lfs/objects/00/00"; echo junk > "$G/lfs/objects/00/00/$(printf %064d 0)""#,
    );
    assert_eq!(notes, NO_NOTES);
    assert_eq!(task.world.sh("cat .git/lfs/objects/*/*/* | sort"), "new.bin\nold");
}

#[test]
fn a_live_sandbox_sees_a_refresh() {
    let task = Task::new();
    task.private.refresh().unwrap();
    let mut sandbox = task.sandbox("save b; echo saved; read go; git merge -q --no-edit main");
    let mut child = sandbox.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap());
    output.read_line(&mut String::new()).unwrap();
    task.private.publish().unwrap();
    task.world.sh("echo x > fetched; commit fetched; git gc -q");
    task.private.refresh().unwrap();
    child.stdin.take().unwrap().write_all(b"go\n").unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(task.private.publish().unwrap(), NO_NOTES);
    assert_eq!((task.log("task^1"), task.log("task^2")), ("b start".into(), "fetched start".into()));
}

#[test]
fn a_fresh_worktree_can_take_over_the_folder() {
    let mut task = Task::new();
    task.run("save b; echo x >> a; git stash -q");
    task.world.sh("git worktree remove --force ../task; git worktree add -q ../task -b again");
    task.private = PrivateGit::of(&task.world.git, &task.root, &task.folder).unwrap();
    assert_eq!(task.turn("test -z \"$(git stash list)\"; save c"), NO_NOTES);
    assert_eq!((task.log("task"), task.log("again")), ("b start".into(), "c start".into()));
}

#[test]
fn with_nothing_changed_one_git_runs_and_nothing_is_written() {
    let task = Task::new();
    task.turn("save b; echo x >> a; git stash -q; git config user.name Else");
    task.private.refresh().unwrap();
    task.world.sh(
        r#"mkdir ../bin; printf '#!/bin/sh\necho $1 >> ~/calls; exec %s "$@"' "$(command -v git)" > ../bin/git
        chmod +x ../bin/git"#,
    );
    let git = task.world.git_with(&[("PATH", task.world.home.join("bin").to_str().unwrap())]);
    let times = |folder: &Path| task.world.sh_in(folder, "find git book.json -type f -printf '%p %i %C@\\n'");
    let before = times(&task.folder);
    let private = PrivateGit::of(&git, &task.root, &task.folder).unwrap();
    private.refresh().unwrap();
    private.publish().unwrap();
    PrivateGit::recover(&git, &task.folder).unwrap();
    assert_eq!(task.world.sh("cat ../calls"), "for-each-ref");
    assert_eq!(times(&task.folder), before);
}
