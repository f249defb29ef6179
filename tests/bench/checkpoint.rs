//! A checkpoint of a large tree with one file changed, beside `git status` on the same tree.

use std::{collections::BTreeMap, thread::sleep, time::Duration};

use drover_tests::Sandbox;
use drover_workspace::{Checkpoints, Git, Limits};

use crate::support::{
    report::Row,
    timing::{median, time, time_command},
};

const FILES: usize = 30_000;
const ROUNDS: usize = 21;
const TARGET: f64 = 3.0;

pub fn measure() -> Vec<Row> {
    let sandbox = Sandbox::with(&[]);
    let repo = sandbox.repo("repo");
    let file = |number: usize| repo.join(format!("src/{}/{}/{number}.txt", number / 1000, number / 20));
    for number in 0..FILES {
        sandbox.write(file(number), format!("line of file {number}\n").repeat(40));
    }
    sandbox.write(repo.join(".gitignore"), "*.log\nnode_modules/\n/target\n.env\n");
    sandbox.write(repo.join(".env"), "KEY=1\n");
    // Git reads a file again for as long as it is as new as the index.
    sleep(Duration::from_millis(1100));
    sandbox.git(&repo, ["add", "-A"]);
    sandbox.git(&repo, ["-c", "gc.auto=0", "commit", "-qm", "Fill"]);

    let env = [("PATH", sandbox.bin()), ("HOME", sandbox.home())];
    let git = Git::new(BTreeMap::from(env.map(|(name, path)| (name.to_owned(), path.display().to_string()))));
    let (store, mut last) =
        (Checkpoints::new(git, &sandbox.data(), Limits::default()).of(&repo), String::new());
    let mut take = |name: &str| {
        time(|| {
            let taken = store.take(name).unwrap().fingerprint;
            assert_ne!(std::mem::replace(&mut last, taken.clone()), taken, "the change was missed");
        })
    };
    let first = take("first");
    let round = |round: usize| {
        sandbox.write(file(FILES / 2), format!("round {round}\n"));
        let status = time_command(sandbox.command("git").args(["status", "--porcelain"]).cwd(&repo));
        (take(&round.to_string()), status)
    };
    let (ours, status): (Vec<_>, Vec<_>) = (0..ROUNDS).map(round).unzip();
    let (ours, status) = (median(&ours), median(&status));
    vec![Row {
        measure: "Checkpoint, 30,000 files, one changed",
        target: format!("≤ {TARGET} × `git status`"),
        measured: format!("{ours:.0} ms, {:.2} × (the first: {:.1} s)", ours / status, first / 1000.0),
        baseline: format!("`git status` {status:.0} ms"),
        met: ours <= TARGET * status,
    }]
}
