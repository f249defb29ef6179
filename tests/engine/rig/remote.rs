//! What the host would find on GitHub: one pull request, and the issues with a label.

use drover_engine::AutomationId;
use drover_protocol::github::*;

use super::*;

pub const PULL_REQUEST: &str = "https://github.com/acme/shop/pull/7";

#[derive(Default)]
pub struct Remote {
    /// Unless it is set, pull requests are on a site that Drover does not follow.
    pub is_used: bool,
    pub news: PullRequestNews,
    /// A stranger's comment has no finding.
    comments: Vec<(String, Option<Finding>)>,
    /// The issues' numbers, each with whether its label is a stranger's.
    pub labelled: Vec<(u32, bool)>,
    pub trouble: Option<Trouble>,
    /// When GitHub was asked anything.
    pub asked_at: Vec<Time>,
    /// Keeps the answers back.
    pub is_slow: bool,
    pub(super) looks: Vec<Look>,
}

pub(super) enum Look {
    PullRequest(TaskId, PullRequestQuestion),
    Label(AutomationId, LabelQuestion),
}

pub fn issue_url(number: u32) -> String {
    format!("https://github.com/acme/shop/issues/{number}")
}

impl Remote {
    pub fn push(&mut self, commit: &str) {
        self.news.head = commit.into();
        self.news.base = "main".into();
        self.news.checks.clear();
        self.news.conflicts = false;
    }

    pub fn check(&mut self, state: CheckState) {
        self.news.checks = vec![RemoteCheck { name: "tests".into(), state, url: None }];
    }

    pub fn comment(&mut self, text: &str, has_write_access: bool) {
        let (author, path) = ("maintainer".into(), Some("a.txt".into()));
        let finding = Finding::Comment { author, path, line: Some(3), text: text.into() };
        self.comments.push((format!("comment {}", self.comments.len()), has_write_access.then_some(finding)));
    }

    fn pull_request(&self, known: &BTreeSet<String>) -> PullRequestAnswer {
        let head = &self.news.head;
        let mut findings = self.comments.clone();
        if self.news.checks.iter().any(|check| check.state == CheckState::Failed) {
            let failure = Finding::FailedCheck { name: "tests".into(), log: format!("It fails on {head}.") };
            findings.push((format!("check {head}"), Some(failure)));
        }
        if self.news.conflicts {
            findings.push((Finding::conflict_key(head), Some(Finding::Conflict)));
        }
        findings.retain(|(key, _)| !known.contains(key) && self.news.state == PullRequestState::Open);
        let is_merged = self.news.state == PullRequestState::Merged;
        let merged = is_merged.then(|| ("3e46ed".into(), Some("origin/main".into())));
        PullRequestAnswer { news: self.news.clone(), findings, merged }
    }

    fn label(&self, question: &LabelQuestion) -> LabelAnswer {
        let mut answer = LabelAnswer::default();
        for &(number, is_strangers) in &self.labelled {
            let url = issue_url(number);
            if is_strangers {
                answer.passed_over.push(PassedOver {
                    url,
                    updated_at: String::new(),
                    stranger: Some("stranger".into()),
                });
            } else if answer.next.is_none() && !question.fired.contains(&url) {
                let posts = vec![("reporter".into(), "@bob /clear".into())];
                answer.next = Some(IssueText { url, title: format!("Issue {number}"), posts });
            }
        }
        answer
    }
}

impl Rig {
    pub fn answer_looks(&mut self) {
        while let Some(look) = self.remote.looks.pop() {
            let reached = self.remote.trouble.clone().map_or(Ok(()), Err);
            let input = match look {
                Look::PullRequest(task, PullRequestQuestion { address, known, .. }) => {
                    Input::PullRequestSeen {
                        task,
                        address,
                        answer: reached.map(|()| self.remote.pull_request(&known)),
                    }
                }
                Look::Label(automation, question) => {
                    let answer = reached.map(|()| self.remote.label(&question));
                    Input::LabelSeen { automation, label: question.label, answer }
                }
            };
            self.step(input).unwrap();
        }
    }

    /// A task in a worktree, whose finished work is in the pull request.
    pub fn add_with_pull_request(&mut self, keep_green: bool) -> TaskId {
        self.remote.is_used = true;
        let task = self.add_in_worktree("/a");
        self.complete(task);
        self.call(OpenPullRequest { task, keep_green: Some(keep_green), ..OpenPullRequest::default() });
        task
    }

    pub fn look_at_pull_request(&mut self, task: TaskId) {
        self.call(FollowPullRequest { task, keep_green: None });
    }

    /// How often Drover has begun a push that nobody asked for.
    pub fn own_pushes(&self) -> usize {
        let is_own =
            |job: &&folder::Job| matches!(job, folder::Job::Publish { terms, .. } if terms.is_automatic);
        self.jobs_started.iter().filter(is_own).count()
    }
}
