use drover_protocol::{Automation, Firing, FiringResult, PausedBy, SavedAutomation, display};

use crate::{
    Result,
    app::{App, Exit},
    output::{Line, Out, Table, accent, bad, bold, dim, format, good, warn},
};

pub fn triggers(automation: &Automation) -> String {
    let triggers = [
        automation.schedule.as_ref().map(|schedule| format!("{} ({})", schedule.words, schedule.zone)),
        automation.webhook.as_ref().map(|_| "Webhook".to_owned()),
        automation.watch.as_ref().map(|glob| format!("Changes to {glob}")),
        automation.label.as_ref().map(|label| format!("Issues labelled {label}")),
    ];
    triggers
        .into_iter()
        .flatten()
        .reduce(|all, next| all + " · " + &next)
        .unwrap_or_else(|| "By hand".to_owned())
}

pub fn result(firing: &Firing) -> Line {
    match firing.result {
        FiringResult::Active => accent("● active"),
        FiringResult::Completed => good("✓ completed"),
        FiringResult::Failed => bad("✗ failed"),
        other => dim(format!("○ {other}")),
    }
}

fn next(automation: &Automation) -> Line {
    match automation.paused {
        Some(PausedBy::User) => warn("paused"),
        Some(PausedBy::Failures) => bad("paused by failures"),
        None => format::or_dash(automation.next_at.map(format::coming)),
    }
}

fn last(automation: &Automation) -> Option<Line> {
    automation.last.as_ref().map(|firing| result(firing) + dim(format!("  {}", format::ago(firing.at))))
}

fn facts(out: &Out, automation: &Automation) {
    let settings = automation.settings.iter().map(|(key, value)| format!("{key}={value}"));
    out.fields([
        ("Starts", Some(triggers(automation).into())),
        ("Next", (automation.paused.is_some() || automation.next_at.is_some()).then(|| next(automation))),
        ("URL", automation.webhook.as_ref().map(Line::from)),
        ("Problem", automation.problem.as_ref().map(bad)),
        ("Project", Some(automation.project.as_deref().unwrap_or("none, a scratch folder").into())),
        ("Agent", Some(Line::from(&automation.assignee))),
        ("Model", automation.model.as_ref().map(Line::from)),
        ("Effort", automation.effort.as_ref().map(Line::from)),
        ("Attached", format::attached(&automation.attachments)),
        ("Mode", Some(automation.mode.code().into())),
        ("Settings", settings.reduce(|all, next| all + ", " + &next).map(Line::from)),
        ("Last", last(automation)),
    ]);
}

pub fn saved(app: &App, did: &str, saved: &SavedAutomation) -> Result<Exit> {
    let automation = &saved.automation;
    app.show(saved, |out| {
        out.line(format::done(format!("{did} the automation {}.", automation.name)));
        facts(out, automation);
        if let Some((secret, url)) = saved.secret.as_ref().zip(automation.webhook.as_ref()) {
            out.gap();
            out.line("Keep the secret, which is shown only this once:");
            out.line(format!("  curl -H 'Authorization: Bearer {secret}' -d 'payload' {url}"));
        }
    })
}

pub fn one(app: &App, automation: &Automation) -> Result<Exit> {
    app.show(automation, |out| {
        out.line(bold(&automation.name));
        facts(out, automation);
        out.gap();
        out.block("", &automation.prompt);
    })
}

pub fn list(app: &App, automations: &[Automation]) -> Result<Exit> {
    let rows = automations.iter().map(|automation| {
        [
            bold(&automation.name),
            Line::from(triggers(automation)),
            next(automation),
            format::or_dash(automation.project.as_ref()),
            Line::from(&automation.assignee),
            automation.problem.as_ref().map(bad).or(last(automation)).unwrap_or_else(|| dim("-")),
        ]
    });
    let table = Table::new(["automation", "starts", "next", "project", "agent", "last"]).rows(rows);
    let stopped = !automations.is_empty() && app.client.engine_pid()?.is_none();
    app.show(&automations, |out| {
        table.print_or(
            out,
            "No automations yet. Add one with `drover automation add NAME --prompt TEXT --cron EXPR`.",
        );
        if stopped {
            out.line(warn("Nothing fires while Drover is not running. Open it, or run `drover start`."));
        }
    })
}

pub fn history(app: &App, firings: &[Firing]) -> Result<Exit> {
    let rows = firings.iter().map(|firing| {
        let summary = firing.summary.as_ref().filter(|_| firing.result == FiringResult::Completed);
        [
            Line::from(format::clock(firing.at)),
            Line::from(firing.source.code()),
            result(firing),
            format::or_dash(firing.task.map(|task| task.to_string())),
            format::or_dash(firing.spend.map(display::spend)),
            Line::from(summary.unwrap_or(&firing.message)),
        ]
    });
    let table = Table::new(["fired", "by", "result", "task", ">est. cost", ""]).rows(rows);
    app.show(&firings, |out| table.print_or(out, "It has not fired yet."))
}
