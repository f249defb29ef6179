//! What is on the stand-in, and what people and machines do there.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    process::Command,
};

use chrono::Utc;
use serde_json::{Value, json};

use crate::paths::machine_tool;

#[derive(Default)]
pub struct State {
    root: PathBuf,
    /// The logins with write access to `acme/shop`.
    pub writers: BTreeSet<String>,
    /// Connections are dropped unanswered.
    pub is_offline: bool,
    pub requests_left: u32,
    /// In seconds since 1970.
    pub limit_lifts_at: i64,
    pub(super) issues: Vec<Issue>,
    pub(super) pull_request: Option<PullRequest>,
    pub(super) check_runs: Vec<Value>,
    pub(super) logs: BTreeMap<String, String>,
    pub(super) faults: Vec<String>,
    last_id: u64,
}

#[derive(Default)]
pub(super) struct Issue {
    pub number: usize,
    pub title: String,
    pub body: String,
    pub labels: Vec<String>,
    pub comments: Vec<Value>,
    pub events: Vec<Value>,
    pub updated_at: String,
}

#[derive(Default)]
pub struct PullRequest {
    pub number: usize,
    /// In the fork.
    pub branch: String,
    pub title: String,
    pub body: String,
    pub(super) is_closed: bool,
    pub(super) merged_as: Option<String>,
    pub(super) reviews: Vec<Value>,
    pub(super) comments: Vec<Value>,
}

pub(super) fn user(login: &str) -> Value {
    json!({"login": login, "type": "User", "html_url": format!("https://github.com/{login}")})
}

fn now() -> String {
    Utc::now().format("%FT%TZ").to_string()
}

impl State {
    pub(super) fn new(root: PathBuf) -> Self {
        let (writers, limit_lifts_at) = (["maintainer".into()].into(), Utc::now().timestamp() + 3600);
        Self { root, writers, requests_left: 5000, limit_lifts_at, ..Self::default() }
    }

    fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    pub(super) fn next_number(&self) -> usize {
        self.issues.len() + usize::from(self.pull_request.is_some()) + 1
    }

    fn issue(&mut self, number: usize) -> &mut Issue {
        let issue = self.issues.iter_mut().find(|issue| issue.number == number).unwrap();
        issue.updated_at = now();
        issue
    }

    /// Returns its address.
    pub fn open_issue(&mut self, title: &str, body: &str) -> String {
        let number = self.next_number();
        self.issues.push(Issue {
            number,
            title: title.into(),
            body: body.into(),
            updated_at: now(),
            ..Issue::default()
        });
        format!("https://github.com/acme/shop/issues/{number}")
    }

    pub fn comment_on_issue(&mut self, number: usize, login: &str, text: &str) {
        let comment = json!({"id": self.next_id(), "user": user(login), "body": text, "created_at": now()});
        self.issue(number).comments.push(comment);
    }

    pub fn label(&mut self, number: usize, login: &str, name: &str) {
        let event = json!({"id": self.next_id(), "event": "labeled", "actor": user(login), "label": {"name": name}, "created_at": now()});
        self.issue(number).events.push(event);
        self.issue(number).labels.push(name.into());
    }

    pub fn pull(&self) -> &PullRequest {
        self.pull_request.as_ref().expect("a pull request")
    }

    /// Sends a review that has one comment on a line.
    pub fn review(&mut self, login: &str, path: &str, line: u32, text: &str) {
        let association = if self.writers.contains(login) { "MEMBER" } else { "NONE" };
        let (review, comment, commit) = (self.next_id(), self.next_id(), self.head());
        let pull = self.pull_request.as_mut().unwrap();
        pull.reviews.push(json!({
            "id": review, "user": user(login), "body": "", "state": "COMMENTED", "author_association": association, "commit_id": commit,
        }));
        pull.comments.push(json!({
            "id": comment, "pull_request_review_id": review, "user": user(login), "body": text, "author_association": association,
            "path": path, "line": line, "original_line": line, "side": "RIGHT", "commit_id": commit,
        }));
    }

    /// Answers the last comment on a line.
    pub fn reply(&mut self, login: &str, text: &str) {
        let earlier = self.pull().comments.last().unwrap().clone();
        self.review(login, earlier["path"].as_str().unwrap(), earlier["line"].as_u64().unwrap() as u32, text);
        self.pull_request.as_mut().unwrap().comments.last_mut().unwrap()["in_reply_to_id"] =
            earlier["id"].clone();
    }

    /// Has the checks that have finished do so long ago.
    pub fn age_checks(&mut self) {
        for run in self.check_runs.iter_mut().filter(|run| run["status"] == "completed") {
            run["completed_at"] = json!("2020-01-01T00:00:00Z");
        }
    }

    /// Runs a job of GitHub Actions on the last commit, or ends the one of that name that is running. With no conclusion, it
    /// is still running.
    pub fn check(&mut self, name: &str, conclusion: Option<&str>, log: &str) {
        let (id, sha) = (self.next_id(), self.head());
        self.check_runs.retain(|run| run["name"] != name || run["status"] == "completed");
        self.check_runs.push(json!({
            "id": id, "name": name, "head_sha": sha, "conclusion": conclusion, "app": {"slug": "github-actions"},
            "started_at": now(), "completed_at": conclusion.map(|_| now()),
            "status": if conclusion.is_some() { "completed" } else { "in_progress" },
            "html_url": format!("https://github.com/acme/shop/actions/runs/1/job/{id}"),
            "output": {"title": null, "summary": null, "text": null, "annotations_count": 0},
        }));
        let lines = log
            .lines()
            .chain(["##[error]Process completed with exit code 1.", "Cleaning up orphan processes"]);
        self.logs.insert(
            id.to_string(),
            lines.map(|line| format!("2026-01-05T10:00:00.0000000Z {line}\r\n")).collect(),
        );
    }

    pub fn close(&mut self) {
        self.pull_request.as_mut().unwrap().is_closed = true;
    }

    /// Squashes the pull request onto `main`.
    pub fn merge(&mut self) {
        let tree = self.merged_tree().expect("no conflict");
        let commit =
            self.git("acme", &["commit-tree", "-p", "main", "-m", &self.pull().title, &tree]).unwrap();
        self.git("acme", &["update-ref", "refs/heads/main", &commit]).unwrap();
        self.pull_request.as_mut().unwrap().merged_as = Some(commit);
    }

    /// Returns the pull request's last commit.
    pub fn head(&self) -> String {
        self.git("me", &["rev-parse", &self.pull().branch]).unwrap()
    }

    /// Returns `None` if the pull request conflicts.
    pub(super) fn merged_tree(&self) -> Option<String> {
        self.git("acme", &["fetch", "--quiet", "../../me/shop.git", &self.pull().branch])?;
        self.git("acme", &["merge-tree", "--write-tree", "main", &self.head()])
    }

    /// Runs git in the repository of `acme` or of `me`, and returns what it has printed unless it has failed.
    pub fn git(&self, owner: &str, args: &[&str]) -> Option<String> {
        let mut git = Command::new(machine_tool("git"));
        git.env_clear().current_dir(self.root.join(owner).join("shop.git"));
        let output = git
            .args(["-c", "user.name=GitHub", "-c", "user.email=github@example.invalid"])
            .args(args)
            .output()
            .unwrap();
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }
}
