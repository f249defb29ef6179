//! Puts an agent's request to the gate policy, with what this machine knows of its folders.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
};

use drover_policy::{Concern, Dialect, Place, UserRules, Verdict};
use drover_protocol::{Risk, session::Action};

use crate::{
    disk::{RealDisk, policy_git},
    machine::Machine,
};

pub struct Judgement {
    pub verdict: Verdict,
    /// The rules that would always allow the action.
    pub always: Vec<String>,
    /// The action needs no gate, and runs outside the sandbox.
    pub may_leave: bool,
}

/// Judges an action in a run's folder. It blocks.
pub fn judge(
    machine: &Machine,
    action: &Action,
    folder: &Path,
    rules: &UserRules,
    sandboxed: bool,
) -> Judgement {
    let real = |path: PathBuf| dunce::canonicalize(&path).unwrap_or(path);
    let home = std::env::home_dir().map(real);
    let place = Place {
        folder,
        top: &policy_git().covered_folder(folder, home.as_deref()),
        sandboxed,
        dialect: if cfg!(windows) { Dialect::Windows } else { Dialect::Posix },
        home: &home.unwrap_or_default(),
        temp: &[std::env::temp_dir(), "/tmp".into()].map(real),
        protected: &[machine.home.real_folder()],
        disk: &RealDisk,
    };
    // A request that got no answer would hang its run.
    catch_unwind(AssertUnwindSafe(|| {
        let verdict = drover_policy::judge(action, &place, rules);
        let is_asked = matches!(verdict, Verdict::Ask(_));
        let always = if is_asked { drover_policy::rules_for(action, &place) } else { Vec::new() };
        let may_leave = sandboxed && !is_asked && drover_policy::may_leave_sandbox(action, &place, rules);
        Judgement { verdict, always, may_leave }
    }))
    .unwrap_or_else(|_| {
        let why = "Drover hit an error of its own while it was judging this.".to_owned();
        let verdict = Verdict::Ask(Concern { risk: Risk::NotUnderstood, why });
        Judgement { verdict, always: Vec::new(), may_leave: false }
    })
}
