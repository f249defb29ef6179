//! The GraphQL operations behind `gh auth status` and `gh pr create`. No other mutation is taken.

use serde_json::{Value, json};

use super::{State, state::PullRequest};

pub fn answer(state: &mut State, request: &Value) -> Option<Value> {
    let operation = request["query"]
        .as_str()?
        .split_whitespace()
        .skip_while(|word| !["query", "mutation"].contains(word))
        .nth(1)?;
    let input = &request["variables"]["input"];
    let data = match operation.split(['(', '{']).next()? {
        "UserCurrent" => json!({"viewer": {"login": "me"}}),
        "RepositoryInfo" if request["variables"] == json!({"owner": "acme", "name": "shop"}) => {
            json!({"repository": {
                "id": "R_1", "name": "shop", "owner": {"login": "acme"}, "hasIssuesEnabled": true, "description": "",
                "hasWikiEnabled": false, "viewerPermission": if state.writers.contains("me") { "WRITE" } else { "READ" },
                "defaultBranchRef": {"name": "main"}, "parent": null,
                "mergeCommitAllowed": true, "rebaseMergeAllowed": true, "squashMergeAllowed": true,
            }})
        }
        "PullRequestForBranch" => {
            json!({"repository": {"pullRequests": {"nodes": []}, "defaultBranchRef": {"name": "main"}}})
        }
        "PullRequestCreate"
            if input["repositoryId"] == "R_1"
                && input["baseRefName"] == "main"
                && state.pull_request.is_none() =>
        {
            let branch = input["headRefName"].as_str()?.strip_prefix("me:")?.to_owned();
            state.git("me", &["rev-parse", "--verify", &branch])?;
            let (title, body) = (input["title"].as_str()?.to_owned(), input["body"].as_str()?.to_owned());
            state.pull_request =
                Some(PullRequest { number: state.next_number(), branch, title, body, ..Default::default() });
            let url = format!("https://github.com/acme/shop/pull/{}", state.pull().number);
            json!({"createPullRequest": {"pullRequest": {"id": "PR_1", "url": url}}})
        }
        _ => return None,
    };
    Some(json!({"data": data}))
}
