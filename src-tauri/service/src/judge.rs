//! Puts an agent's request to the gate policy, with what this machine knows of its folders.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
};

use drover_policy::{Concern, Place, UserRules, Verdict};
use drover_protocol::{Risk, session::Action};

use crate::{disk::RealDisk, machine::Machine};

/// The verdict, and the rules that would always allow the action. It blocks.
pub fn judge(machine: &Machine, action: &Action, folder: &Path, rules: &UserRules) -> (Verdict, Vec<String>) {
    let real = |path: PathBuf| dunce::canonicalize(&path).unwrap_or(path);
    let home = std::env::home_dir().map(real).unwrap_or_default();
    let temp = [std::env::temp_dir(), "/tmp".into()].map(real);
    let place =
        Place { folder, home: &home, temp: &temp, protected: &[machine.home.real_folder()], disk: &RealDisk };
    // A request that got no answer would hang its run.
    catch_unwind(AssertUnwindSafe(|| match drover_policy::judge(action, &place, rules) {
        verdict @ Verdict::Ask(_) => (verdict, drover_policy::rules_for(action, &place)),
        verdict => (verdict, Vec::new()),
    }))
    .unwrap_or_else(|_| {
        let why = "Drover hit an error of its own while it was judging this.".to_owned();
        (Verdict::Ask(Concern { risk: Risk::NotUnderstood, why }), Vec::new())
    })
}
