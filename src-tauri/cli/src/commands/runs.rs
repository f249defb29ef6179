use drover_protocol::{
    Change, GetRun, GetTranscript, ListRuns, Problem, ProblemCode, Rerun, Run, SearchTranscript, TaskId,
    display,
};

use crate::{
    Result,
    app::{App, Exit},
    follow::Follower,
    output::{
        JsonList, Out, bold, dim, format,
        transcript::{Detail, Printer},
    },
};

pub fn list(app: &App, task: TaskId, full_id: bool) -> Result<Exit> {
    let runs = app.read(ListRuns { task })?;
    app.show(&runs, |out| format::runs(out, &runs, full_id))
}

/// `T-12` stands for that task's latest run that is not still waiting. A bare number is a prefix of a run's id.
fn find(app: &App, typed: String) -> Result<Run> {
    let task = typed.parse::<TaskId>().ok();
    let Some(task) = task.filter(|_| typed.contains(['T', 't'])) else {
        return app.read(GetRun { run: typed }).map_err(|problem| match task {
            Some(task) => Problem {
                advice: format!("{} For a task's latest run, write {task}.", problem.advice),
                ..problem
            },
            None => problem,
        });
    };
    let runs = app.read(ListRuns { task })?;
    runs.iter().rfind(|run| !run.state.is_pending()).or(runs.last()).cloned().ok_or_else(|| {
        Problem::new(
            ProblemCode::NotFound,
            format!("{task} has no runs yet."),
            format!("`drover status {task}` says why."),
        )
    })
}

pub fn rerun(app: &App, run: String, fresh: bool) -> Result<Exit> {
    let run = app.change(Rerun { run: find(app, run)?.id.0, fresh })?;
    app.show(&run, |out| {
        out.line(format::done(format!("{} runs again, as run {}.", run.task, run.id.short())));
        out.line(dim(format!("  Next: drover logs {} --follow", run.id.short())));
    })
}

pub fn logs(app: &App, run: String, follow: bool) -> Result<Exit> {
    let Run { id, task, .. } = find(app, run)?;
    let mut list = app.json.then(|| JsonList::new(&app.out));
    let mut printer = Printer::new(&app.out, Detail::Whole);
    let mut after = 0;
    let mut print_new = || {
        // The run is read first: once it is final, its transcript is whole.
        let run = app.read(GetRun { run: id.0.clone() })?;
        while after < run.events && !app.out.is_closed() {
            let page = app.read(GetTranscript {
                run: id.0.clone(),
                after: Some(after),
                ..GetTranscript::default()
            })?;
            match &mut list {
                Some(list) => page.iter().for_each(|event| list.push(event)),
                None => page.iter().for_each(|event| printer.entry(&event.entry)),
            }
            after = page.last().map_or(run.events, |event| event.seq);
        }
        Ok((!follow || run.state.is_final() || app.out.is_closed()).then_some(run))
    };
    let wanted = [Change::Task { task }, Change::Transcript { run: id.clone() }];
    let run = match print_new()? {
        Some(run) => Ok(run),
        None => Follower::new(app, None).until(|change| wanted.contains(change), print_new),
    };
    printer.finish();
    let run = run?;
    if !app.json {
        print_ending(&app.out, &run);
    }
    Ok(Exit::Done)
}

pub fn search(app: &App, run: String, text: String) -> Result<Exit> {
    let run = find(app, run)?.id.0;
    let matches = app.read(SearchTranscript { run: run.clone(), text })?;
    let mut list = app.json.then(|| JsonList::new(&app.out));
    for seq in matches.events.iter().take_while(|_| !app.out.is_closed()) {
        let one = GetTranscript {
            run: run.clone(),
            after: Some(seq - 1),
            limit: Some(1),
            ..GetTranscript::default()
        };
        for event in app.read(one)? {
            if let Some(list) = &mut list {
                list.push(&event);
                continue;
            }
            app.out.line(dim(format!("Event {seq}, {}", format::clock(event.at))));
            let mut printer = Printer::new(&app.out, Detail::Whole);
            printer.entry(&event.entry);
            printer.finish();
        }
    }
    if matches.events.is_empty() {
        Out::stderr().line("Nothing matches.");
    } else if matches.more {
        Out::stderr().line(format!(
            "These are the first {} matches. Give more text.",
            format::number(matches.events.len() as i64)
        ));
    }
    Ok(Exit::Done)
}

fn print_ending(out: &Out, run: &Run) {
    let figures = format!(
        " · {} on {} · {} · {} tokens · estimate: {}",
        run.agent,
        run.task,
        display::duration(run.working_ms),
        format::number(run.tokens.total()),
        display::spend(run.spend),
    );
    out.line(format::run_state(run) + "  " + bold(run.id.short()) + dim(figures));
    for text in [&run.failure_title, &run.error, &run.advice].into_iter().flatten() {
        out.block("  ", text);
    }
}
