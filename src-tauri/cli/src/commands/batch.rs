//! Hands over a whole list, or has an agent draft one.

use std::{fs, path::PathBuf};

use drover_protocol::{
    ActivityState, AddBatch, AddTask, Adopt, Assignee, Backlog, BatchPreview, Cause, Change, FindTask,
    GetReport, GetThread, PlanBatch, PreviewBatch, Problem, ReadBacklog, SettingKey, Task, TaskId, display,
};

use super::{issue, run::trust, wait, work};
use crate::{
    Result,
    app::{App, Exit},
    follow::Follower,
    input::{confirm, path, text},
    output::{Line, Out, bold, dim, format, warn},
};

#[derive(clap::Args)]
pub struct Args {
    /// A list in Markdown, or - to read it from stdin. With --plan, where to write the draft
    #[arg(required_unless_present_any = ["plan", "label"])]
    file: Option<PathBuf>,
    /// In place of a list, the open issues on GitHub that have this label
    #[arg(long, value_name = "NAME", conflicts_with_all = ["file", "plan"])]
    label: Option<String>,
    /// Have an agent read the project and draft a list for this goal
    #[arg(long, value_name = "GOAL", allow_hyphen_values = true, conflicts_with_all = ["yes", "dry_run"])]
    plan: Option<String>,
    /// An agent's, a team's or a runtime's name, in place of the default agent
    #[arg(long, short, value_name = "AGENT", alias = "agent")]
    assign: Option<String>,
    /// Start without asking
    #[arg(long, short)]
    yes: bool,
    /// Only show the items, their order and the budget
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    start: work::Start,
    #[command(flatten)]
    options: work::Options,
}

#[derive(serde::Serialize)]
struct Overview {
    #[serde(flatten)]
    list: Backlog,
    #[serde(flatten)]
    preview: BatchPreview,
}

pub fn run(
    app: &App,
    Args { file, label, plan, assign, yes, dry_run, start, options }: Args,
) -> Result<Exit> {
    let assignee = Some(assign.map_or(Assignee::Default, work::assignee));
    let mut batch = start.apply(AddTask { assignee, ..options.into_task(Adopt::InRepository)? });
    if let Some(goal) = plan {
        return draft(app, PlanBatch { goal, ask: batch }, file);
    }
    let project = work::project_or_folder(app, &batch)?;
    let list = match label {
        Some(label) => issue::backlog(app, project.clone(), label)?,
        None => app.read(ReadBacklog { text: text::from_file(&file.unwrap_or_default())? })?,
    };
    let preview =
        app.read(PreviewBatch { project, items: list.items.len() as u32, settings: batch.settings.clone() })?;
    let overview = Overview { list, preview };
    if dry_run {
        return app.show(&overview, |out| print_overview(out, &overview));
    }
    let err = Out::stderr();
    print_overview(if app.json { &err } else { &app.out }, &overview);
    if !yes {
        if !confirm(bold("Start?"), "Nothing was started")? {
            return Ok(Exit::Failed);
        }
        if !trust::is_set_for(&batch) {
            trust::ask(app, &batch)?;
        }
    }

    let Overview { list, preview } = overview;
    let found =
        [(SettingKey::CheckCommand, preview.found_check), (SettingKey::SetupCommand, preview.found_setup)];
    batch
        .settings
        .get_or_insert_default()
        .extend(found.into_iter().filter_map(|(key, command)| Some((key, command?))));
    let batch = AddTask { title: list.title, body: Some(list.introduction), ..batch };
    let id = app.change(AddBatch { batch, items: list.items })?.id;
    show_start(app, id)
}

fn print_overview(out: &Out, Overview { list, preview }: &Overview) {
    let skipped = (list.skipped > 0).then(|| format!(", and {} ticked and left out", list.skipped));
    let count = display::count(list.items.len(), "item") + &skipped.unwrap_or_default();
    out.line(list.title.as_ref().map_or(bold(&count), |title| bold(title) + dim(format!("  {count}"))));
    let number =
        |at: u32| list.items.get(at as usize).and_then(|item| item.number).unwrap_or(at + 1).to_string();
    let width = number((list.items.len() as u32).saturating_sub(1)).len();
    for (at, item) in (0..).zip(&list.items) {
        let after = Vec::from_iter(item.after.iter().map(|before| number(*before))).join(", ");
        let after = if after.is_empty() { after } else { format!("  after {after}") };
        out.line(dim(format!("  {:>width$}. ", number(at))) + &item.title + dim(after));
    }
    out.gap();
    let command = |set: &Option<String>, found: &Option<String>| {
        let found = found.as_ref().map(|found| Line::from(found) + dim(" (found in the project)"));
        set.as_ref().map(Line::from).or(found)
    };
    let for_one =
        preview.max_item_spend_usd.map(|usd| format!(", and at most {} for one item", display::dollars(usd)));
    let budget =
        preview.max_spend_usd.map_or("no cap".to_owned(), |usd| format!("{} in all", display::dollars(usd)));
    let no_check = || warn("none, so nothing keeps broken work from landing. Give one with --check.");
    out.fields([
        ("Budget", Some(Line::from(budget) + for_one.unwrap_or_default())),
        ("Check", Some(command(&preview.check_command, &preview.found_check).unwrap_or_else(no_check))),
        ("Set-up", command(&preview.setup_command, &preview.found_setup)),
    ]);
    out.gap();
}

/// Waits for the check of the base, since the user should hear of a red one before they leave.
pub fn show_start(app: &App, id: TaskId) -> Result<Exit> {
    let mut is_told = false;
    let checked = || {
        let task = app.read(FindTask { task: id })?;
        let is_checking = task.activity.reason == Cause::CheckingBase.into();
        if is_checking && !std::mem::replace(&mut is_told, true) {
            Out::stderr().line(dim(format!("· {id}: {}", task.activity.message)));
        }
        Ok((!is_checking).then_some(task))
    };
    let task: Task =
        Follower::new(app, None).until(|change| *change == Change::Task { task: id }, checked)?;
    let is_red = task.activity.reason == Cause::RedBase.into();
    let last_post = if is_red { app.read(GetThread { task: id })?.pop() } else { None };
    app.show(&task, |out| {
        last_post.iter().for_each(|post| out.block(dim("  │ "), &post.text));
        format::standing(out, &task);
        if task.activity.state.is_active() {
            out.line(dim(format!(
                "  It goes on by itself. Later: drover report {id}, then drover merge {id}"
            )));
        }
    })?;
    Ok(if is_red || task.activity.reason == Cause::NoBase.into() { Exit::NeedsUser } else { Exit::Done })
}

fn draft(app: &App, command: PlanBatch, file: Option<PathBuf>) -> Result<Exit> {
    let file = file.filter(|file| file.as_os_str() != "-").map(|file| path::expand(&file));
    if let Some(file) = file.as_ref().filter(|file| file.exists()) {
        return Err(Problem::refused(
            format!("{} is there already.", file.display()),
            "Name a new file for the draft.",
        ));
    }
    let (id, err) = (app.change(command)?.id, Out::stderr());
    err.line(dim(format!("· {id} is reading the project.")));
    let (exit, task) = wait::until_at_rest(app, id, None)?;
    let result =
        app.read(GetReport { task: id })?.result.filter(|_| task.activity.state == ActivityState::Completed);
    let Some(draft) = result else {
        app.show(&task, |out| format::standing(out, &task))?;
        return Ok(if exit == Exit::Done { Exit::Failed } else { exit });
    };
    let written =
        file.as_ref().map(|file| fs::write(file, format!("{draft}\n")).map(|()| file.display().to_string()));
    let name = match written {
        Some(Ok(name)) => Some(name),
        Some(Err(error)) => {
            let message = format!("The draft could not be written: {error}.");
            return Err(Problem::invalid(message, format!("`drover thread {id}` has it.")));
        }
        None => None,
    };
    let (list, start) =
        (app.read(ReadBacklog { text: draft.clone() }), name.as_deref().map_or("FILE".into(), format::word));
    app.show(&serde_json::json!({ "task": task, "text": draft }), |out| match &name {
        Some(name) => out.line(format::done(format!("The draft is in {name}."))),
        None => out.block("", &draft),
    })?;
    if let Err(problem) = list {
        err.line(warn("! ") + problem.to_string());
    }
    err.line(dim(format!("  Next: edit it, then drover batch {start}")));
    Ok(Exit::Done)
}
