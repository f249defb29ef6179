//! From the package of version 0.1.0 to today's while there is work to do, and then to none.

use std::collections::BTreeSet;

use drover_protocol::{Cause, Gate, RunState, Status};
use drover_tests::{package, wait_until};
use serde_json::Value;

use super::system::{Debian, cache};

const PUSHING: u32 = 1;
const WORKING: u32 = 2;
const QUEUED: u32 = 3;
const DEFERRED: u32 = 4;
const APPARMOR_PROFILE: &str = "/etc/apparmor.d/drover";

#[test]
fn work_carries_on_after_an_upgrade_and_the_data_outlives_the_package() {
    let debian = Debian::boot();
    // This makes the package's scripts take the system for one whose AppArmor needs a profile.
    debian.shell("sudo install -D /dev/null /etc/apparmor.d/abi/4.0").ok();
    let clean = system_files(&debian);
    debian.install(&cache().join("Drover_0.1.0.deb"));
    leave_work_waiting(&debian);

    let printed = debian.install(&package("Drover"));
    assert!(printed.contains("1 upgraded") && printed.contains("over (0.1.0)"), "{printed}");
    assert!(system_files(&debian).contains(APPARMOR_PROFILE));
    restart_as_advised(&debian);
    see_work_carry_on(&debian);

    debian.drover("shutdown").ok();
    let data = || debian.shell("find ~/.local/share/drover ~/shop -type f -exec cksum {} + | sort").ok();
    let (tasks, saved) = (titles(&debian), data());
    assert!(saved.contains("/drover.db\n") && saved.contains("/backups/format-1.db\n"), "{saved}");
    for action in ["remove", "purge"] {
        debian.shell(&format!("sudo apt {action} --yes drover")).ok();
        assert_eq!(Vec::from_iter(system_files(&debian).symmetric_difference(&clean)), [""; 0], "{action}");
        assert_eq!(data(), saved, "{action}");
    }
    debian.shell("dpkg-query --show drover").output().exited(1);

    debian.install(&package("Drover"));
    assert_eq!(titles(&debian), tasks);
}

/// Every path but the user's, the temporary ones, and the records of the system's own programs.
fn system_files(debian: &Debian) -> BTreeSet<String> {
    let find =
        r"sudo find / -xdev \( -path /home -o -path /tmp -o -path /run -o -path /var \) -prune -o -print";
    debian.shell(find).ok().lines().map(str::to_owned).collect()
}

fn titles(debian: &Debian) -> Vec<Value> {
    debian.drover("task list").json::<Vec<Value>>().iter().map(|task| task["title"].clone()).collect()
}

/// It reads the JSON loosely, as the older version's lacks some of today's fields.
fn wait_for_reason(debian: &Debian, task: u32, reason: Cause) {
    wait_until(&format!("T-{task} to have the reason {reason}"), || {
        debian.drover(&format!("status {task}")).json::<Value>()["activity"]["reason"] == reason.code()
    });
}

/// Leaves the engine running, with a task at a gate, one at work, one in the queue and one set for later.
fn leave_work_waiting(debian: &Debian) {
    let set_up = r#"git init --quiet --bare ~/remote.git
        git remote add origin ~/remote.git
        drover project add .
        echo '[["run git push origin main"]]' > ~/pusher.json
        echo '[["write begun Yes", "hang"], ["write made Yes"]]' > ~/writer.json
        for name in pusher writer; do
            drover runtime add $name --acp -- drover scripted-agent ~/$name.json
            drover agent add $name --runtime $name --max-concurrent-runs 1
        done
        drover task add Push --assign pusher --project shop
        cd
        drover task add Work --assign writer
        drover task add Queue --assign writer
        drover task add Later --assign writer --at '2099-01-01 09:00'"#;
    debian.shell(set_up).ok();
    wait_for_reason(debian, PUSHING, Cause::ApprovalNeeded);
    let begun = format!("test -e ~/.local/share/drover/scratch/T-{WORKING}/begun");
    wait_until("the agent to begin", || debian.shell(&begun).output().code == Some(0));
    wait_for_reason(debian, QUEUED, Cause::Queued);
    wait_for_reason(debian, DEFERRED, Cause::Scheduled);
}

/// The older engine has outlived the upgrade. Today's command has to say so, and its advice has to work.
fn restart_as_advised(debian: &Debian) {
    let advice = "drover shutdown && drover start";
    let refusal = debian.drover("status").refused();
    assert!(refusal.contains("another version") && refusal.contains(advice), "{refusal}");
    debian.shell(advice).ok();
    assert!(debian.drover("status").json::<Status>().engine.alive);
}

fn see_work_carry_on(debian: &Debian) {
    assert_eq!(debian.shell("git ls-remote origin").ok(), "");
    let [gate] = &debian.drover("gates").json::<Vec<Gate>>()[..] else { panic!("not one gate") };
    debian.drover(&format!("approve {}", gate.id)).ok();
    wait_for_reason(debian, DEFERRED, Cause::Scheduled);
    debian.drover(&format!("resume {DEFERRED}")).ok();

    for task in [PUSHING, WORKING, QUEUED, DEFERRED] {
        debian.drover(&format!("wait {task}")).ok();
        let run = debian.runs(task).pop().unwrap();
        assert_eq!((run.state, run.sandbox), (RunState::Completed, Some(true)), "{run:#?}");
    }
    assert!(debian.shell("git ls-remote origin").ok().contains("refs/heads/main"));
    assert_eq!(debian.shell("cat ~/.local/share/drover/scratch/T-*/made").ok(), "YesYesYes");
}
