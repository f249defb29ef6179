//! Reads issues: one by its address, or those with a label.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use drover_agents::adapter::Env;
use drover_engine::{github_address, github_quote};
use drover_protocol::{
    Issue, Problem, ProblemCode, TaskId, Time,
    github::{Address, IssueText, LabelAnswer, LabelQuestion, PassedOver, Repository, Trouble},
    limits,
};
use drover_workspace::Git;
use serde::{Deserialize, de::IgnoredAny};

use super::{
    Gh, Purpose,
    access::{User, Writers, login},
    api::escaped,
};
use crate::Result;

/// The open task of each issue that has one.
type Tasks = BTreeMap<String, TaskId>;

#[derive(Deserialize)]
struct Listed {
    number: u64,
    title: String,
    body: Option<String>,
    user: Option<User>,
    comments: u64,
    updated_at: String,
    /// GitHub lists pull requests among the issues.
    pull_request: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Comment {
    body: Option<String>,
    user: Option<User>,
}

#[derive(Deserialize)]
struct Event {
    event: String,
    actor: Option<User>,
    label: Option<Label>,
    created_at: Time,
}

#[derive(Deserialize)]
struct Label {
    name: String,
}

fn url_of(repository: &Repository, issue: &Listed) -> String {
    github_address::issue_url(&Address { repository: repository.clone(), number: issue.number })
}

async fn with_comments(gh: &mut Gh, repository: &Repository, issue: Listed) -> Result<IssueText, Trouble> {
    let url = url_of(repository, &issue);
    let mut posts = vec![Comment { body: issue.body, user: issue.user }];
    if issue.comments > 0 {
        posts.extend(
            gh.list::<Comment>(repository, &format!("issues/{}/comments", issue.number), None).await?,
        );
    }
    let posts =
        posts.into_iter().map(|post| (login(post.user.as_ref()).to_owned(), post.body.unwrap_or_default()));
    Ok(IssueText { url, title: issue.title, posts: posts.collect() })
}

fn as_work(issue: &IssueText, project: &str, tasks: &Tasks) -> Issue {
    Issue {
        url: issue.url.clone(),
        title: github_quote::title(issue),
        body: github_quote::issue(issue),
        project: project.to_owned(),
        task: tasks.get(&issue.url).copied(),
    }
}

/// Returns `None` for an address on another site than GitHub's own that is no project's remote, as it may be anything.
pub async fn read(
    env: &Env,
    address: Address,
    projects: &[(String, PathBuf)],
    tasks: &Tasks,
) -> Result<Option<Issue>> {
    let (git, repository) = (Git::new(env.clone()), &address.repository);
    let has_remote = |folder| {
        git.remotes(folder).is_ok_and(|remotes| github_address::remote_for(&remotes, repository).is_some())
    };
    let Some((project, _)) = projects.iter().find(|(_, folder)| has_remote(folder)) else {
        if repository.host != github_address::PUBLIC_HOST {
            return Ok(None);
        }
        let message = format!("No project has {repository} as a remote.");
        let problem =
            Problem::new(ProblemCode::NotFound, message, "Clone it, and add its folder as a project.");
        return Err(problem.with_command("drover project add PATH"));
    };
    let gh = &mut Gh::new(env, Purpose::Asked)?;
    let issue: Listed = gh.get(repository, &format!("issues/{}", address.number)).await?;
    if issue.pull_request.is_some() {
        let message = format!("{repository}#{} is a pull request, not an issue.", address.number);
        return Err(Problem::invalid(message, "Give the address of an issue."));
    }
    Ok(Some(as_work(&with_comments(gh, repository, issue).await?, project, tasks)))
}

fn repository_of(git: &Git, project: &Path) -> Result<Repository> {
    github_address::of_project(&git.remotes(project)?).ok_or_else(|| {
        Problem::refused(
            format!("{} has no remote on GitHub.", project.display()),
            "Add one with `git remote add origin URL`.",
        )
    })
}

/// Lists the open issues with a label, oldest first. `more` is added to the query.
async fn labelled(
    gh: &mut Gh,
    repository: &Repository,
    label: &str,
    more: &str,
) -> Result<Vec<Listed>, Trouble> {
    let path = format!("issues?state=open&sort=created&direction=asc&labels={}{more}", escaped(label));
    let mut issues: Vec<Listed> = gh.list(repository, &path, None).await?;
    issues.retain(|issue| issue.pull_request.is_none());
    Ok(issues)
}

pub async fn list(
    env: &Env,
    (project, folder): (String, PathBuf),
    label: &str,
    tasks: &Tasks,
) -> Result<Vec<Issue>> {
    let gh = &mut Gh::new(env, Purpose::Asked)?;
    let repository = repository_of(&gh.git, &folder)?;
    let mut listed = labelled(gh, &repository, label, "").await?;
    listed.retain(|issue| !tasks.contains_key(&url_of(&repository, issue)));
    if listed.is_empty() {
        let message = format!("{repository} has no open issue with the label “{label}” that lacks a task.");
        return Err(Problem::new(ProblemCode::NotFound, message, "Check the label's name."));
    }
    if listed.len() > limits::BATCH_ITEMS {
        let message = format!(
            "{} issues have that label, and a batch takes at most {}.",
            listed.len(),
            limits::BATCH_ITEMS
        );
        return Err(Problem::new(ProblemCode::TooLarge, message, "Choose a narrower label."));
    }
    let mut issues = Vec::new();
    for issue in listed {
        issues.push(as_work(&with_comments(gh, &repository, issue).await?, &project, tasks));
    }
    Ok(issues)
}

/// Looks for the oldest issue that someone with write access has given the label.
pub async fn look(gh: &mut Gh, question: LabelQuestion) -> Result<LabelAnswer, Trouble> {
    let LabelQuestion { project, label, since, fired, passed_over } = question;
    let repository = repository_of(&gh.git, &project)?;
    // GitHub's times are in whole seconds.
    let since = Time(since.0 / 1000 * 1000);
    let changed_since = format!("&since={}", since.utc().format("%FT%TZ"));
    let (mut answer, mut writers) = (LabelAnswer::default(), Writers::default());
    for issue in labelled(gh, &repository, &label, &changed_since).await? {
        let url = url_of(&repository, &issue);
        if fired.contains(&url) || passed_over.get(&url) == Some(&issue.updated_at) {
            continue;
        }
        let events: Vec<Event> =
            gh.list(&repository, &format!("issues/{}/events", issue.number), None).await?;
        let is_the_label = |event: &&Event| {
            event.event == "labeled"
                && event.label.as_ref().is_some_and(|it| it.name.to_lowercase() == label.to_lowercase())
        };
        // The event can come a moment after the label, so the issue is read again next time.
        let Some(event) = events.iter().rfind(is_the_label) else { continue };
        let mut stranger = None;
        if event.created_at >= since {
            let actor = login(event.actor.as_ref());
            if writers.include(gh, &repository, actor).await?.ok_or_else(|| cannot_tell(&repository))? {
                answer.next = Some(with_comments(gh, &repository, issue).await?);
                break;
            }
            stranger = Some(actor.to_owned());
        }
        answer.passed_over.push(PassedOver { url, updated_at: issue.updated_at, stranger });
    }
    Ok(answer)
}

fn cannot_tell(repository: &Repository) -> Problem {
    Problem::new(
        ProblemCode::GitHub,
        format!(
            "GitHub does not tell your account who has write access to {repository}, so no label there counts."
        ),
        "Sign `gh` in to an account that has write access itself.",
    )
}
