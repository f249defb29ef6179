//! What passes between the engine and whatever asks GitHub for it. Clients never see these.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    path::PathBuf,
};

use serde::{Deserialize, Serialize};

use crate::{Problem, PullRequestNews, Time};

/// Its owner and name are safe in a path or an argument.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Repository {
    pub host: String,
    pub owner: String,
    pub name: String,
}

/// An issue or a pull request.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Address {
    pub repository: Repository,
    pub number: u64,
}

impl fmt::Display for Repository {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.owner, self.name)
    }
}

/// Something on a pull request that its agent should deal with.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Finding {
    FailedCheck {
        name: String,
        log: String,
    },
    /// With no `path`, it is about the whole pull request.
    Comment {
        author: String,
        path: Option<String>,
        line: Option<u32>,
        text: String,
    },
    Conflict,
}

impl Finding {
    /// Returns the key of a conflict between this commit and the base.
    pub fn conflict_key(head: &str) -> String {
        format!("conflict {head}")
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct PullRequestQuestion {
    pub address: Address,
    pub project: PathBuf,
    /// The keys of the findings that need not be read again.
    pub known: BTreeSet<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct PullRequestAnswer {
    pub news: PullRequestNews,
    /// By a key that no other finding has. A comment by someone without write access has its key and no finding.
    pub findings: Vec<(String, Option<Finding>)>,
    /// Once it is merged: the commit that it became, and the remote's branch that has it, such as `origin/main`.
    pub merged: Option<(String, Option<String>)>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct LabelQuestion {
    pub project: PathBuf,
    pub label: String,
    /// A label that was set before this does not count.
    pub since: Time,
    /// The addresses of the issues that have fired.
    pub fired: BTreeSet<String>,
    /// The issues whose label did not count, each with when it had last changed then.
    pub passed_over: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct LabelAnswer {
    /// The oldest issue that is to fire.
    pub next: Option<IssueText>,
    pub passed_over: Vec<PassedOver>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct PassedOver {
    pub url: String,
    pub updated_at: String,
    /// Who has set the label without write access. `None` if it is only too old.
    pub stranger: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct IssueText {
    pub url: String,
    pub title: String,
    /// The issue's own text and then its comments, each with its author.
    pub posts: Vec<(String, String)>,
}

/// Why GitHub could not be asked.
#[derive(Debug, Clone, PartialEq)]
pub struct Trouble {
    pub problem: Problem,
    /// GitHub has said to wait until then.
    pub retry_at: Option<Time>,
}

impl From<Problem> for Trouble {
    fn from(problem: Problem) -> Self {
        Self { problem, retry_at: None }
    }
}

impl From<Trouble> for Problem {
    fn from(trouble: Trouble) -> Self {
        trouble.problem
    }
}
