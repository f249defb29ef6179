//! One look at a pull request.

use std::collections::{BTreeMap, BTreeSet};

use drover_engine::github_address;
use drover_protocol::{
    Problem, PullRequestNews, PullRequestState, RemoteReview, ReviewState,
    github::{Address, Finding, PullRequestAnswer, PullRequestQuestion, Trouble},
};
use serde::Deserialize;

use super::{
    Gh,
    access::{User, Writers, login},
    checks,
};
use crate::Result;

#[derive(Deserialize)]
struct Pull {
    state: String,
    merged: bool,
    #[serde(default)]
    draft: bool,
    /// Null while GitHub works it out.
    mergeable: Option<bool>,
    merge_commit_sha: Option<String>,
    user: Option<User>,
    head: Branch,
    base: Branch,
}

#[derive(Deserialize)]
struct Branch {
    sha: String,
    #[serde(rename = "ref")]
    name: String,
}

/// A review, or one of its comments on a line.
#[derive(Deserialize)]
struct Remark {
    id: u64,
    user: Option<User>,
    body: Option<String>,
    author_association: String,
    /// Only a review has it.
    state: Option<String>,
    pull_request_review_id: Option<u64>,
    path: Option<String>,
    /// Null once the line has changed.
    line: Option<u32>,
    original_line: Option<u32>,
    /// Set if it is about several lines, of which `line` is the last.
    start_line: Option<u32>,
    in_reply_to_id: Option<u64>,
}

impl Remark {
    /// Returns its text, with what is needed to understand it. `others` are the comments that it may answer.
    fn text_in_context(&self, others: &[Self]) -> String {
        let mut text = self.body.clone().unwrap_or_default();
        if let Some((first, last)) = self.start_line.zip(self.line) {
            text = format!("(About lines {first} to {last}.)\n{text}");
        }
        if let Some(earlier) = others.iter().find(|other| Some(other.id) == self.in_reply_to_id) {
            let (author, words) = (login(earlier.user.as_ref()), earlier.body.as_deref().unwrap_or_default());
            text += &format!("\n\n(It is a reply to this comment by {author}.)\n{words}");
        }
        text
    }
}

pub async fn look(gh: &mut Gh, question: PullRequestQuestion) -> Result<PullRequestAnswer, Trouble> {
    let PullRequestQuestion { address, project, known } = question;
    let Address { repository, number } = &address;
    let pull: Pull = gh.get(repository, &format!("pulls/{number}")).await?;
    let checks = checks::list(gh, repository, &pull.head.sha).await?;
    let reviews: Vec<Remark> = gh.list(repository, &format!("pulls/{number}/reviews"), None).await?;
    let state = match pull.state.as_str() {
        _ if pull.merged => PullRequestState::Merged,
        "open" => PullRequestState::Open,
        _ => PullRequestState::Closed,
    };
    let news = PullRequestNews {
        state,
        draft: pull.draft,
        head: pull.head.sha.clone(),
        base: pull.base.name.clone(),
        checks: checks.iter().map(|check| check.shown.clone()).collect(),
        reviews: latest_reviews(&reviews),
        conflicts: state == PullRequestState::Open && pull.mergeable == Some(false),
    };
    let mut answer = PullRequestAnswer { news, findings: Vec::new(), merged: None };
    match state {
        PullRequestState::Open => {
            answer.findings = checks::failures(gh, repository, &checks, &known).await?;
            answer.findings.extend(comments(gh, &address, login(pull.user.as_ref()), reviews, &known).await?);
            if answer.news.conflicts {
                answer.findings.push((Finding::conflict_key(&pull.head.sha), Some(Finding::Conflict)));
            }
        }
        PullRequestState::Merged => {
            // The tasks that come after this one start from the merge.
            let remotes = gh.git.remotes(&project)?;
            let remote = github_address::remote_for(&remotes, repository);
            if let Some(remote) = remote {
                let fetched = super::fetch(&gh.git, &mut gh.command, &project, remote, &pull.base.name).await;
                fetched.map_err(|problem| Problem {
                    message: format!(
                        "It has been merged, but the merge is not here yet. {}",
                        problem.message
                    ),
                    advice: format!("{} Or mark the task as done yourself.", problem.advice),
                    ..problem
                })?;
            }
            let branch = remote.map(|remote| format!("{remote}/{}", pull.base.name));
            answer.merged = Some((pull.merge_commit_sha.unwrap_or(pull.head.sha), branch));
        }
        PullRequestState::Closed => {}
    }
    Ok(answer)
}

/// A later comment does not take back an approval or a request for changes.
fn latest_reviews(reviews: &[Remark]) -> Vec<RemoteReview> {
    let mut states = BTreeMap::new();
    for review in reviews {
        let author = login(review.user.as_ref());
        match review.state.as_deref() {
            Some("APPROVED") => drop(states.insert(author, ReviewState::Approved)),
            Some("CHANGES_REQUESTED") => drop(states.insert(author, ReviewState::ChangesRequested)),
            Some("COMMENTED") => drop(states.entry(author).or_insert(ReviewState::Commented)),
            Some("DISMISSED") => drop(states.remove(author)),
            _ => {}
        }
    }
    states.into_iter().map(|(author, state)| RemoteReview { author: author.to_owned(), state }).collect()
}

/// Returns the reviews' texts and comments that are not `known`. `owner` has opened the pull request, and so is the user.
async fn comments(
    gh: &mut Gh,
    Address { repository, number }: &Address,
    owner: &str,
    mut reviews: Vec<Remark>,
    known: &BTreeSet<String>,
) -> Result<Vec<(String, Option<Finding>)>, Trouble> {
    let is_unsent = |review: &&Remark| review.state.as_deref() == Some("PENDING");
    let unsent = BTreeSet::from_iter(reviews.iter().filter(is_unsent).map(|review| review.id));
    let mut on_lines: Vec<Remark> = gh.list(repository, &format!("pulls/{number}/comments"), None).await?;
    on_lines.retain(|comment| comment.pull_request_review_id.is_none_or(|review| !unsent.contains(&review)));
    // The words of an approval ask for nothing.
    reviews.retain(|review| matches!(review.state.as_deref(), Some("COMMENTED" | "CHANGES_REQUESTED")));

    let (mut writers, mut found) = (Writers::default(), Vec::new());
    for remark in reviews.iter().chain(&on_lines) {
        let key = format!("{} {}", if remark.state.is_some() { "review" } else { "comment" }, remark.id);
        if known.contains(&key) || remark.body.as_ref().is_none_or(|text| text.trim().is_empty()) {
            continue;
        }
        let author = login(remark.user.as_ref()).to_owned();
        // On a pull request from a fork, how GitHub labels the author is all that the user may know.
        let is_insider = ["OWNER", "MEMBER", "COLLABORATOR"].contains(&remark.author_association.as_str());
        let counts = author == owner || writers.include(gh, repository, &author).await?.unwrap_or(is_insider);
        let line = remark.line.or(remark.original_line);
        let (path, text) = (remark.path.clone(), remark.text_in_context(&on_lines));
        found.push((key, counts.then_some(Finding::Comment { author, path, line, text })));
    }
    Ok(found)
}
