//! Times a checkpoint of 30,000 files with one changed, beside `git status` on the same tree.

use std::{
    collections::BTreeMap,
    error::Error,
    fs,
    process::Command,
    thread::sleep,
    time::{Duration, Instant},
};

use drover_workspace::{Checkpoints, Git, Limits};

const FILES: usize = 30_000;
const ROUNDS: usize = 21;

fn main() -> Result<(), Box<dyn Error>> {
    let home = tempfile::tempdir()?;
    let project = home.path().join("project");
    let env = BTreeMap::from([
        ("PATH".to_owned(), std::env::var("PATH")?),
        ("HOME".to_owned(), home.path().display().to_string()),
    ]);
    let git = |words: &str| {
        let output =
            Command::new("git").args(words.split(' ')).current_dir(&project).env_clear().envs(&env).output();
        assert!(output.is_ok_and(|output| output.status.success()), "git {words} failed");
    };
    let file = |number: usize| project.join(format!("src/{}/{}/{number}.txt", number / 1000, number / 20));
    for number in 0..FILES {
        fs::create_dir_all(file(number).with_file_name(""))?;
        fs::write(file(number), format!("line of file {number}\n").repeat(40))?;
    }
    fs::write(project.join(".gitignore"), "*.log\nnode_modules/\n/target\n.env\n")?;
    fs::write(project.join(".env"), "KEY=1\n")?;
    // Git reads a file again for as long as it is as new as the index.
    sleep(Duration::from_millis(1100));
    git("init -q");
    git("add -A");
    git("-c user.name=Bench -c user.email=bench@localhost -c gc.auto=0 commit -qm start");

    let store =
        Checkpoints::new(Git::new(env.clone()), &home.path().join("data"), Limits::default()).of(&project);
    let start = Instant::now();
    let mut last = store.take("first")?.fingerprint;
    println!("first checkpoint of {FILES} files: {:.1?}", start.elapsed());

    let (mut statuses, mut checkpoints) = (Vec::new(), Vec::new());
    for round in 0..ROUNDS {
        fs::write(file(FILES / 2), format!("round {round}\n"))?;
        let start = Instant::now();
        git("status --porcelain");
        statuses.push(start.elapsed());
        let start = Instant::now();
        let taken = store.take(&round.to_string())?.fingerprint;
        checkpoints.push(start.elapsed());
        assert_ne!(std::mem::replace(&mut last, taken), last);
    }
    let [status, checkpoint] = [statuses, checkpoints].map(|mut times| {
        times.sort();
        times[ROUNDS / 2]
    });
    println!("git status, median of {ROUNDS}: {status:.1?}");
    println!("checkpoint with one file changed: {checkpoint:.1?}");
    println!("ratio: {:.2} (target: at most 3)", checkpoint.div_duration_f64(status));
    Ok(())
}
