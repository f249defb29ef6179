//! Asks GitHub about the pull requests and labels whose time has come. With none to follow, nothing is asked.

use drover_model::Polling;
use drover_protocol::{
    Millis, Time,
    github::{LabelQuestion, PullRequestQuestion},
};
use drover_rules::github::polling;
use drover_store::{ProjectRow, VariablesOf};

use crate::{
    Result,
    context::Context,
    handlers::{automation::firing, pull_request},
    io::Effect,
    records::variables,
};

/// Says whether it has asked about a pull request.
pub fn ask_about_pull_requests(cx: &mut Context) -> Result<bool> {
    let (due, now) = (cx.db.followed_tasks(cx.now)?, cx.now);
    for task in &due {
        pull_request::update(cx, task.id, |following| polling::asked(&mut following.polling, now))?;
        let Some((following, project)) = task.following.clone().zip(task.project) else { continue };
        let project = cx.db.get::<ProjectRow>(project)?.path.into();
        let question = PullRequestQuestion { address: following.address, project, known: following.known };
        cx.effects.push(Effect::LookAtPullRequest {
            task: task.id,
            question,
            terminal_env: variables::of_task(cx, task.id)?,
        });
    }
    Ok(!due.is_empty())
}

/// Asks about the labels that are due, and lists the times until each next look, at a pull request too.
pub fn ask_about_labels(cx: &mut Context) -> Result<Vec<Millis>> {
    let mut times = Vec::from_iter(cx.db.next_look_at_pull_request()?);
    for mut row in cx.db.automations()? {
        // While it could not fire, its issues wait on GitHub.
        if row.label.is_none()
            || row.paused.is_some()
            || cx.quitting
            || firing::in_the_way(cx, &row)?.is_some()
        {
            continue;
        }
        let Some((label, project)) = row.label.as_mut().zip(row.project) else { continue };
        let is_due = label.polling.next_at <= cx.now;
        if is_due {
            polling::asked(&mut label.polling, cx.now);
            let question = LabelQuestion {
                project: cx.db.get::<ProjectRow>(project)?.path.into(),
                label: label.name.clone(),
                since: label.since,
                fired: cx.db.fired_issues(row.id)?,
                passed_over: label.passed_over.clone(),
            };
            let terminal_env = cx.db.variables(VariablesOf::Automation(row.id))?;
            cx.effects.push(Effect::LookAtLabel { automation: row.id, question, terminal_env });
        }
        times.push(label.polling.next_at);
        if is_due {
            cx.db.save(&row)?;
        }
    }
    Ok(times.into_iter().map(|at| at - cx.now).collect())
}

/// Has the last engine's questions asked again, as their answers will never come.
pub fn forget_questions(cx: &mut Context) -> Result<()> {
    let forget = |polling: &mut Polling| {
        if polling.is_asking {
            *polling = Polling::default();
        }
    };
    for task in cx.db.followed_tasks(Time(i64::MAX))? {
        pull_request::update(cx, task.id, |following| forget(&mut following.polling))?;
    }
    for mut row in cx.db.automations()? {
        if let Some(label) = &mut row.label {
            forget(&mut label.polling);
            cx.db.save(&row)?;
        }
    }
    Ok(())
}
