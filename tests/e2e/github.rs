//! Issues and pull requests, with the real `gh` and git against the stand-in for GitHub.

mod issues;
mod pull_requests;

use std::path::PathBuf;

use drover_protocol::Task;
use drover_tests::{Cmd, GitHub, Sandbox};

use crate::runs::stage::{self, assert_has};

/// The user's clone of their fork, as a project.
pub struct Fork {
    pub github: GitHub,
    pub sandbox: Sandbox,
    pub repo: PathBuf,
}

impl Fork {
    pub fn new(sandbox: Sandbox) -> Self {
        let repo = sandbox.repo("shop");
        let fork = Self { github: GitHub::start(&sandbox, &repo), sandbox, repo };
        fork.drover("project add .").ok();
        fork
    }

    #[track_caller]
    fn drover(&self, words: &str) -> Cmd {
        self.sandbox.drover(words.split(' ')).cwd(&self.repo)
    }

    #[track_caller]
    fn sh(&self, script: &str) -> String {
        self.sandbox.command("sh").args(["-ec", script]).cwd(&self.repo).ok()
    }

    /// Has Drover look at T-1's pull request, and waits until it has done all that follows.
    #[track_caller]
    fn look(&self) -> Task {
        self.drover("pr 1 --refresh").ok();
        self.sandbox.settled(1)
    }
}
