//! The REST API's endpoints that Drover may read, with the fields that GitHub documents for them.

use serde_json::{Value, json};

use super::{
    State,
    serve::{Answer, Get, LOG_HOST},
    state::{Issue, user},
};

/// Returns `None` for a path that Drover has no business with.
pub fn answer(state: &State, get: &mut Get) -> Option<Answer> {
    if get.path == "/" {
        return Some(Answer::json(json!({"current_user_url": "https://api.github.com/user"})));
    }
    let path = get.path.strip_prefix("/repos/acme/shop/")?.to_owned();
    let list = |get: &mut Get, all: &[Value]| get.page(all.to_vec(), |page| json!(page));
    let issue = |number: &str| state.issues.iter().find(|issue| issue.number.to_string() == number);
    let pull = |number: &str| state.pull_request.as_ref().filter(|pull| pull.number.to_string() == number);
    let not_found = || Answer::error(404, "Not Found");
    Some(match Vec::from_iter(path.split('/'))[..] {
        ["issues"] => issues(state, get)?,
        ["issues", number] => match (issue(number), pull(number)) {
            (Some(issue), _) => Answer::json(issue_json(issue)),
            (_, Some(_)) => Answer::json(pull_request_as_issue(state)?),
            _ => not_found(),
        },
        ["issues", number, "comments"] => list(get, &issue(number)?.comments),
        ["issues", number, "events"] => list(get, &issue(number)?.events),
        ["collaborators", _, "permission"] if !state.writers.contains("me") => {
            Answer::error(403, "Must have push access to view collaborator permission.")
        }
        ["collaborators", login, "permission"] => {
            let permission = if state.writers.contains(login) { "write" } else { "read" };
            Answer::json(json!({"permission": permission, "role_name": permission, "user": user(login)}))
        }
        ["pulls", number] => pull(number).map_or_else(not_found, |_| Answer::json(pull_request(state))),
        ["pulls", number, "reviews"] => list(get, &pull(number)?.reviews),
        ["pulls", number, "comments"] => list(get, &pull(number)?.comments),
        ["commits", sha, "check-runs"] => {
            let runs = Vec::from_iter(state.check_runs.iter().filter(|run| run["head_sha"] == sha).cloned());
            let count = runs.len();
            get.page(runs, |page| json!({"total_count": count, "check_runs": page}))
        }
        ["commits", sha, "status"] => {
            // With no status at all, GitHub calls the whole pending.
            get.page(
                Vec::new(),
                |page| json!({"state": "pending", "sha": sha, "total_count": 0, "statuses": page}),
            )
        }
        ["actions", "jobs", job, "logs"] if state.logs.contains_key(job) => {
            Answer::redirect(format!("https://{LOG_HOST}/{job}"))
        }
        _ => return None,
    })
}

fn issues(state: &State, get: &mut Get) -> Option<Answer> {
    let (label, since) = (get.take("labels")?.to_lowercase(), get.take("since").unwrap_or_default());
    get.take("state").is_none_or(|state| state == "open").then_some(())?;
    get.take("sort").is_none_or(|sort| sort == "created").then_some(())?;
    let has_label = |issue: &&Issue| issue.labels.iter().any(|name| name.to_lowercase() == label);
    let mut found = Vec::from_iter(
        state.issues.iter().filter(has_label).filter(|issue| issue.updated_at >= since).map(issue_json),
    );
    // A pull request is an issue too. This one has every label.
    found.extend(pull_request_as_issue(state));
    if get.take("direction").is_none_or(|direction| direction == "desc") {
        found.reverse();
    }
    Some(get.page(found, |page| json!(page)))
}

fn issue_json(issue: &Issue) -> Value {
    json!({
        "id": 1000 + issue.number, "number": issue.number, "state": "open", "title": issue.title,
        "body": Some(&issue.body).filter(|body| !body.is_empty()), "user": user("reporter"), "author_association": "NONE",
        "labels": Vec::from_iter(issue.labels.iter().map(|name| json!({"name": name}))),
        "comments": issue.comments.len(), "updated_at": issue.updated_at,
        "html_url": format!("https://github.com/acme/shop/issues/{}", issue.number),
    })
}

fn pull_request_as_issue(state: &State) -> Option<Value> {
    let pull = state.pull_request.as_ref()?;
    let mut json = issue_json(&Issue { number: pull.number, title: pull.title.clone(), ..Issue::default() });
    json["pull_request"] = json!({"html_url": format!("https://github.com/acme/shop/pull/{}", pull.number)});
    Some(json)
}

fn pull_request(state: &State) -> Value {
    let pull = state.pull();
    let is_open = !pull.is_closed && pull.merged_as.is_none();
    json!({
        "number": pull.number, "state": if is_open { "open" } else { "closed" }, "draft": false, "user": user("me"),
        "title": pull.title, "body": pull.body, "merged": pull.merged_as.is_some(),
        "mergeable": is_open.then(|| state.merged_tree().is_some()), "merge_commit_sha": pull.merged_as,
        "head": {"label": format!("me:{}", pull.branch), "ref": pull.branch, "sha": state.head()},
        "base": {"label": "acme:main", "ref": "main", "sha": state.git("acme", &["rev-parse", "main"])},
    })
}
