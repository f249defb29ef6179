//! `drover diff` of a worktree with many changed files, beside `git diff` of the same files.

use drover_tests::Sandbox;

use crate::support::{
    agent,
    report::Row,
    timing::{median, time_command},
};

const FILES: usize = 2000;
const ROUNDS: usize = 11;
const TARGET: f64 = 3.0;

pub fn measure() -> Vec<Row> {
    let sandbox = Sandbox::with(&[]);
    let (repo, _daemon) = (sandbox.repo("repo"), sandbox.daemon());
    for number in 0..FILES {
        let lines = (0..100).map(|line| format!("let value_{line} = compute({number}, {line});\n"));
        sandbox.write(repo.join(format!("src/{}/{number}.txt", number / 20)), String::from_iter(lines));
    }
    sandbox.git(&repo, ["add", "-A"]);
    sandbox.git(&repo, ["-c", "gc.auto=0", "commit", "-qm", "Fill"]);
    agent::add_as(&sandbox, "actor", &["drover", "scripted-agent"]);
    let work = "Rename\ndo: run sed -i 's/value_[27]0 /renamed /' src/*/*";
    sandbox
        .drover(["run", "--worktree", "--agent", "actor", "--set", "gate_mode=auto", work])
        .cwd(&repo)
        .ok();
    assert_eq!(sandbox.drover(["diff", "1"]).ok().matches("\n+let renamed").count(), 2 * FILES);

    let worktree = sandbox.data().join("worktrees/T-1");
    let round = |_| {
        let git = time_command(sandbox.command("git").args(["diff", "main"]).cwd(&worktree));
        (time_command(sandbox.drover(["diff", "1"])), git)
    };
    let (ours, git): (Vec<_>, Vec<_>) = (0..ROUNDS).map(round).unzip();
    let (ours, git) = (median(&ours), median(&git));
    vec![Row {
        measure: "`drover diff`, 2,000 changed files in a worktree",
        target: format!("≤ {TARGET} × `git diff`"),
        measured: format!("{ours:.0} ms, {:.2} ×", ours / git),
        baseline: format!("`git diff` {git:.0} ms"),
        met: ours <= TARGET * git,
    }]
}
