//! Adding, fetching and caching skills. `scenarios/skills.rs` has them reach each real CLI.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    thread,
};

use drover_protocol::{Agent, Entry, FailureReason, RunState, Skill, TaskId};
use drover_tests::{Cmd, Sandbox, wait_until};

use crate::runs::stage::{self, assert_has};

/// Written as an editor on Windows would.
pub fn skill(sandbox: &Sandbox, folder: &str, name: &str, word: &str) -> PathBuf {
    let text =
        format!("\u{feff}---\r\nname: {name}\r\ndescription: Use it for {name}\r\n---\r\nSay {word}\r\n");
    sandbox.write(format!("{folder}/SKILL.md"), text);
    sandbox.write(format!("{folder}/notes.txt"), format!("Notes on {word}\n"));
    sandbox.folder(folder)
}

/// A bare repository with the skill `greeting` in a subfolder.
pub struct Remote {
    work: PathBuf,
    bare: PathBuf,
    pub url: String,
}

impl Remote {
    pub fn new(sandbox: &Sandbox) -> Self {
        let (work, bare) = (sandbox.repo("upstream"), sandbox.folder("skills.git"));
        sandbox.git(&bare, ["init", "--quiet", "--bare", "--initial-branch=main"]);
        Self { url: format!("file://{}", bare.display()), work, bare }
    }

    /// Also tags the commit with the word.
    pub fn publish(&self, sandbox: &Sandbox, word: &str) {
        skill(sandbox, "upstream/skills/greeting", "greeting", word);
        sandbox.git(&self.work, ["add", "."]);
        sandbox.git(&self.work, ["commit", "--quiet", "--message", word]);
        sandbox.git(&self.work, ["tag", word]);
        sandbox.git(&self.work, ["push", "--quiet", "--tags", &self.url, "main"]);
    }

    pub fn add(&self, sandbox: &Sandbox) -> Cmd {
        sandbox.drover(["skill", "add", &self.url, "--subfolder", "skills/greeting"])
    }
}

/// `actor` has the skill.
fn attached() -> (Sandbox, Remote) {
    let sandbox = stage::scripted();
    let remote = Remote::new(&sandbox);
    remote.publish(&sandbox, "ONE");
    remote.add(&sandbox).args(["--agent", "actor"]).ok();
    (sandbox, remote)
}

/// Its agent prints the files of every skill that a run has.
fn read_skills(sandbox: &Sandbox) -> TaskId {
    stage::add(sandbox, &[&format!("run cat {}/runs/*/skills/*/*", sandbox.data().display())])
}

/// What it printed, and its notices.
fn seen(sandbox: &Sandbox, task: TaskId) -> (String, String) {
    stage::completes(sandbox, task);
    let (mut read, mut notices) = (String::new(), String::new());
    for event in sandbox.transcript(&sandbox.runs(task)[0].id) {
        match event.entry {
            Entry::ToolResult { output, .. } => read += &output,
            Entry::Notice { text } => notices += &text,
            _ => {}
        }
    }
    (read, notices)
}

fn count(folder: &Path) -> usize {
    fs::read_dir(folder).unwrap().count()
}

#[test]
fn a_run_gets_the_newest_skill_else_the_cached_one_else_fails_twice() {
    let (sandbox, remote) = attached();
    remote.publish(&sandbox, "TWO");
    let (read, notices) = seen(&sandbox, read_skills(&sandbox));
    assert!(read.contains("Say TWO") && notices.is_empty(), "{read} {notices}");

    sandbox.git(&remote.work, ["rm", "--quiet", "skills/greeting/SKILL.md"]);
    sandbox.git(&remote.work, ["commit", "--quiet", "--message=Break it"]);
    sandbox.git(&remote.work, ["push", "--quiet", &remote.url, "main"]);
    let (read, notices) = seen(&sandbox, read_skills(&sandbox));
    assert_has(&(read + &notices), &["Say TWO", "cached copy", "has no SKILL.md"]);

    fs::remove_dir_all(&remote.bare).unwrap();
    let (read, notices) = seen(&sandbox, read_skills(&sandbox));
    assert_has(&(read + &notices), &["Say TWO", "greeting", "cached copy", "Git could not fetch"]);

    fs::remove_dir_all(sandbox.data().join("skills")).unwrap();
    let task = read_skills(&sandbox);
    sandbox.settled(task);
    assert_eq!(stage::failures(&sandbox, task), [Some(FailureReason::SkillBundleUnavailable); 2]);
    assert_has(sandbox.runs(task)[1].error.as_ref().unwrap(), &["greeting", "not cached", &remote.url]);
    assert_eq!(count(&sandbox.data().join("runs")), 0);
}

#[test]
fn a_skill_stays_at_its_tag_or_commit() {
    let sandbox = stage::scripted();
    let remote = Remote::new(&sandbox);
    remote.publish(&sandbox, "ONE");
    let commit = sandbox.git(&remote.work, ["rev-parse", "HEAD"]);
    remote.publish(&sandbox, "TWO");
    for reference in ["ONE", &commit] {
        remote.add(&sandbox).args(["--agent", "actor", "--ref", reference]).ok();
        assert_has(&seen(&sandbox, read_skills(&sandbox)).0, &["Say ONE"]);
        sandbox.drover(["skill", "remove", "Greeting"]).ok();
        wait_until("its cached copy to go", || count(&sandbox.data().join("skills")) == 0);
    }
}

#[test]
fn runs_that_refresh_one_skill_together_each_get_it_whole() {
    let (sandbox, remote) = attached();
    (0..200).for_each(|file| drop(sandbox.write(format!("upstream/skills/greeting/more/{file}"), "text")));
    remote.publish(&sandbox, "TWO");
    sandbox.drover(["config", "set", "max_concurrent_runs", "3"]).ok();
    // No fetch goes on until all three have begun.
    let (git, begun) = (fs::read_link(sandbox.bin().join("git")).unwrap(), sandbox.folder("begun"));
    let (git, begun) = (git.display(), begun.display());
    let wait = format!("touch {begun}/$$; until [ $(ls {begun} | wc -l) -ge 3 ]; do sleep 0.05; done");
    sandbox.fake("git", &format!("case \" $* \" in *' fetch '*) {wait};; esac; exec {git} \"$@\""));
    for task in [(); 3].map(|()| stage::add(&sandbox, &["hang"])) {
        let events = sandbox.transcript(stage::running(&sandbox, task).id);
        assert!(!events.iter().any(|event| matches!(event.entry, Entry::Notice { .. })), "{events:#?}");
    }
    let runs = fs::read_dir(sandbox.data().join("runs")).unwrap().flatten();
    let cached = fs::read_dir(sandbox.data().join("skills")).unwrap().flatten();
    let copies =
        runs.map(|run| run.path().join("skills/greeting")).chain(cached.map(|it| it.path().join("files")));
    let whole =
        |copy: PathBuf| (count(&copy.join("more")), fs::read_to_string(copy.join("notes.txt")).unwrap());
    let copies: Vec<_> = copies.filter(|copy| copy.exists()).map(whole).collect();
    assert_eq!(copies, vec![(200, "Notes on TWO\n".to_owned()); 4]);
}

#[test]
fn a_skill_s_fetch_that_hangs_yields_to_stop_to_its_time_limit_and_to_shutdown() {
    let (sandbox, remote) = attached();
    let git = fs::read_link(sandbox.bin().join("git")).unwrap();
    sandbox
        .fake("git", &format!("case \"$*\" in *ls-remote*) sleep 300;; esac; exec {} \"$@\"", git.display()));
    let task = read_skills(&sandbox);
    sandbox.wait_for_process("sleep 300");
    sandbox.drover(["stop", &task.to_string()]).ok();
    sandbox.wait_for_task(task, |_| sandbox.runs(task)[0].state == RunState::Cancelled);
    assert!(sandbox.run_processes().is_empty(), "{:#?}", sandbox.run_processes());

    let (read, notices) = seen(&sandbox, read_skills(&sandbox));
    assert_has(&(read + &notices), &["Say ONE", "cached copy", "within 1 min"]);

    let adding = remote.add(&sandbox).spawn();
    sandbox.wait_for_process("sleep 300");
    sandbox.drover(["shutdown"]).ok();
    assert_has(&adding.finish().exited(1).stderr, &["it was stopped"]);
}

#[test]
fn a_skill_s_fetch_never_asks_for_a_password() {
    let sandbox = Sandbox::with(&[]);
    let asked = sandbox.root().join("asked");
    let askpass = sandbox.fake("askpass", &format!("touch {}; echo secret", asked.display()));
    sandbox.set_env("GIT_ASKPASS", &askpass);
    sandbox.set_env("SSH_ASKPASS", &askpass);
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/private.git", server.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in server.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            let _ =
                stream.write_all(b"HTTP/1.1 401 No\r\nWWW-Authenticate: Basic\r\nConnection: close\r\n\r\n");
        }
    });
    assert_has(&sandbox.drover(["skill", "add", &url]).refused(), &["could not fetch", "credential helper"]);
    assert!(!asked.exists());
    sandbox.command("git").args(["ls-remote", &url]).output().exited(128);
    assert!(asked.exists(), "git on its own would have asked");
}

#[test]
fn a_source_that_is_no_skill_is_refused_with_the_reason() {
    let (sandbox, remote) = attached();
    sandbox.folder("home/empty");
    skill(&sandbox, "home/twin", "Greeting", "X");
    let linked = skill(&sandbox, "upstream/linked", "linked", "X");
    symlink(sandbox.write("private.txt", "mine"), linked.join("outside")).unwrap();
    remote.publish(&sandbox, "TWO");
    let cases: [(&[&str], &[&str]); 9] = [
        (&["empty"], &["home/empty has no SKILL.md"]),
        (&["~/gone"], &["home/gone", "no such folder"]),
        (&["twin"], &["already a skill called greeting"]),
        (&["htps://host/x"], &["neither a git URL", "https://"]),
        (&["gone.git"], &["Git could not fetch", "Check the URL"]),
        (&[&remote.url], &["has no SKILL.md", "linked, skills/greeting"]),
        (&[&remote.url, "--ref", "nine"], &["could not fetch", "nine"]),
        (&[&remote.url, "--subfolder", "linked"], &["outside", "leads out of the repository"]),
        (&["twin", "--agent", "nobody"], &["no agent “nobody”"]),
    ];
    for (args, said) in cases {
        assert_has(&sandbox.drover(["skill", "add"]).args(args).refused(), said);
    }
    assert_eq!(sandbox.drover(["skill", "list"]).json::<Vec<Skill>>().len(), 1);
    wait_until("only its copy to be cached", || count(&sandbox.data().join("skills")) == 1);
}

#[test]
fn skills_are_attached_and_detached_from_either_side() {
    let (sandbox, _remote) = attached();
    skill(&sandbox, "home/my café", "farewell", "BYE");
    sandbox.drover(["skill", "add", "my café/SKILL.md"]).ok();
    let skills = |args: &str| sandbox.drover(args.split(' ')).json::<Agent>().skills;
    assert_eq!(skills("agent add other --runtime actor --skill Greeting,farewell"), ["farewell", "greeting"]);
    assert_eq!(skills("agent edit actor --skill farewell --no-skill greeting"), ["farewell"]);
    assert_has(
        &sandbox.drover("agent edit actor --skill fare".split(' ')).refused(),
        &["farewell, greeting"],
    );
    let (read, _) = seen(&sandbox, read_skills(&sandbox));
    assert!(read.contains("Say BYE") && !read.contains("ONE"), "{read}");

    let agents = |args: &str| sandbox.drover(args.split(' ')).json::<Skill>().agents;
    assert_eq!(agents("skill attach greeting @actor"), ["actor", "other"]);
    assert_eq!(agents("skill detach greeting other"), ["actor"]);
    let again = sandbox.drover(["skill", "add", "~/my café/"]).json::<Skill>();
    assert_eq!(again.agents, ["actor", "other"]);
    assert_has(&sandbox.drover(["skill", "list"]).ok(), &["farewell", "actor, other", "greeting", "actor"]);
}
