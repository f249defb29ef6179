//! One stream out of a task's transcripts, its turns, failed attempts, evidence and waits.

use std::collections::{BTreeMap, VecDeque};

use drover_protocol::{
    Activity, ActivityState, Cause, Change, Entry, GetHistory, GetTask, GetTranscript, HistoryKind, ListRuns,
    Reason, Run, RunId, SettingKey, TaskDetail, TaskId, Time, Trigger,
};

use crate::{
    Result,
    app::App,
    follow,
    output::{
        Line, accent, bold, dim, format, story,
        transcript::{Detail, Printer},
        warn,
    },
};

/// A line to print between the events of a transcript.
struct Note {
    at: Time,
    line: Line,
    is_attempt: bool,
}

pub struct Live<'a> {
    app: &'a App,
    task: TaskId,
    printer: Printer<'a>,
    /// The last event printed of each run.
    printed: BTreeMap<RunId, u32>,
    history_after: Option<i64>,
    evidence_read: usize,
    notes: VecDeque<Note>,
    turns: u32,
    warned: bool,
    activity: Option<Activity>,
}

impl<'a> Live<'a> {
    pub fn new(app: &'a App, task: TaskId, earlier: &[Run]) -> Self {
        let printer = Printer::new(&app.out, Detail::Folded);
        Self {
            app,
            task,
            printer,
            printed: earlier.iter().map(|run| (run.id.clone(), run.events)).collect(),
            history_after: None,
            evidence_read: 0,
            notes: VecDeque::new(),
            turns: 0,
            warned: false,
            activity: None,
        }
    }

    pub fn is_of(&self, change: &Change) -> bool {
        matches!(change, Change::Transcript { run } if self.printed.contains_key(run))
    }

    pub fn finish(&mut self) {
        self.printer.finish();
    }

    /// Returns early on Ctrl-C.
    pub fn catch_up(&mut self, detail: &TaskDetail) -> Result<()> {
        if self.app.json || self.app.out.is_closed() {
            return Ok(());
        }
        let task = &detail.task;
        let runs = self.app.read(ListRuns { task: self.task })?;
        self.read_notes(detail, &runs)?;
        for run in &runs {
            self.printer.folder.clone_from(&run.workdir);
            while let after = *self.printed.entry(run.id.clone()).or_default()
                && after < run.events
            {
                if follow::is_interrupted() {
                    return Ok(());
                }
                if after == 0 && task.until_done && run.trigger != Trigger::Check {
                    self.begin_turn(run, &runs)?;
                }
                let query =
                    GetTranscript { run: run.id.0.clone(), after: Some(after), ..GetTranscript::default() };
                let page = self.app.read(query)?;
                for event in &page {
                    self.print_notes(event.at);
                    if matches!(&event.entry, Entry::ToolCall { id, .. } if id == SettingKey::CheckCommand.code())
                    {
                        self.heading(bold("Check"));
                    }
                    self.printer.entry(&event.entry);
                }
                self.printed.insert(run.id.clone(), page.last().map_or(run.events, |event| event.seq));
            }
        }
        self.print_notes(Time(i64::MAX));
        let warned = std::mem::replace(&mut self.warned, task.warning.is_some());
        if let Some(warning) = task.warning.as_ref().filter(|_| !warned) {
            self.printer.note(warn("! ") + warning);
        }
        self.explain_wait(&task.activity);
        Ok(())
    }

    fn begin_turn(&mut self, run: &Run, runs: &[Run]) -> Result<()> {
        // What led to this run may have happened since the notes were read.
        self.read_notes(&self.app.read(GetTask { task: self.task })?, runs)?;
        self.print_notes(run.started_at.unwrap_or(run.created_at) + 1);
        let carries_on = run.trigger == Trigger::Retry;
        self.turns += u32::from(!run.audit && !carries_on);
        let title = if run.audit { "Audit".to_owned() } else { format!("Turn {}", self.turns) };
        self.heading(bold(title) + if carries_on { ", continued · " } else { " · " } + format::who(run));
        Ok(())
    }

    fn heading(&mut self, title: Line) {
        self.printer.finish();
        self.printer.note(accent("── ") + title);
        self.printer.finish();
    }

    fn read_notes(&mut self, detail: &TaskDetail, runs: &[Run]) -> Result<()> {
        for evidence in detail.evidence.iter().skip(self.evidence_read) {
            // A verdict is given in mid-run, but reads as the run's conclusion.
            let run = runs.iter().find(|run| run.id == evidence.run);
            let Some(at) = run.and_then(|run| run.finished_at) else { break };
            self.evidence_read += 1;
            self.notes.push_back(Note { at, line: story::evidence(evidence), is_attempt: false });
        }
        for event in self.app.read(GetHistory { task: self.task, after: self.history_after })? {
            self.history_after = Some(event.id);
            if event.kind != HistoryKind::Activity {
                let is_attempt = event.kind == HistoryKind::Attempt;
                let text = if is_attempt { event.message.into() } else { dim(event.message) };
                self.notes.push_back(Note { at: event.at, line: warn("! ") + text, is_attempt });
            } else if event.state == Some(ActivityState::Error) {
                // The closing lines tell of the failure that ends the task.
                self.notes.pop_back_if(|note| note.is_attempt);
            }
        }
        self.notes.make_contiguous().sort_by_key(|note| note.at);
        Ok(())
    }

    fn print_notes(&mut self, before: Time) {
        while let Some(note) = self.notes.pop_front_if(|note| note.at < before) {
            self.printer.note(note.line);
        }
    }

    fn explain_wait(&mut self, activity: &Activity) {
        let is_new = self.activity.replace(activity.clone()).as_ref() != Some(activity);
        let waits = matches!(activity.state, ActivityState::Waiting | ActivityState::RateLimited)
            || activity.reason == Reason::Cause(Cause::Queued);
        if is_new && !activity.stale && (waits || activity.stalled) {
            let resumes = activity.resume_at.map(|time| format!(" Goes on at {}.", format::coming(time)));
            self.printer.note(warn("◐ ") + &activity.message + dim(resumes.unwrap_or_default()));
            if let Some(advice) = &activity.advice {
                self.printer.note(dim(format!("  {advice}")));
            }
        }
    }
}
