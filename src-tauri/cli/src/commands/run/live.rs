//! One stream out of a task's transcripts, its failed attempts and its waits.

use std::collections::{BTreeMap, VecDeque};

use drover_protocol::{
    Activity, ActivityState, Cause, Change, GetHistory, GetTranscript, HistoryEvent, HistoryKind, ListRuns,
    Reason, RunId, Task, TaskId, Time,
};

use crate::{
    Result,
    app::App,
    follow,
    output::{
        dim, looks,
        transcript::{Detail, Printer},
        warn,
    },
};

pub struct Live<'a> {
    app: &'a App,
    task: TaskId,
    printer: Printer<'a>,
    /// The last event printed of each run.
    printed: BTreeMap<RunId, u32>,
    history_after: Option<i64>,
    notes: VecDeque<HistoryEvent>,
    activity: Option<Activity>,
}

impl<'a> Live<'a> {
    pub fn new(app: &'a App, task: TaskId) -> Self {
        let printer = Printer::new(&app.out, Detail::Folded);
        Self {
            app,
            task,
            printer,
            printed: BTreeMap::new(),
            history_after: None,
            notes: VecDeque::new(),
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
    pub fn catch_up(&mut self, task: &Task) -> Result<()> {
        if self.app.json || self.app.out.is_closed() {
            return Ok(());
        }
        self.read_history()?;
        for run in self.app.read(ListRuns { task: self.task })? {
            self.printer.folder.clone_from(&run.workdir);
            while let after = *self.printed.entry(run.id.clone()).or_default()
                && after < run.events
            {
                if follow::is_interrupted() {
                    return Ok(());
                }
                let query =
                    GetTranscript { run: run.id.0.clone(), after: Some(after), ..GetTranscript::default() };
                let page = self.app.read(query)?;
                for event in &page {
                    self.print_notes(event.at);
                    self.printer.entry(&event.entry);
                }
                self.printed.insert(run.id.clone(), page.last().map_or(run.events, |event| event.seq));
            }
        }
        self.print_notes(Time(i64::MAX));
        self.explain_wait(&task.activity);
        Ok(())
    }

    fn read_history(&mut self) -> Result<()> {
        for event in self.app.read(GetHistory { task: self.task, after: self.history_after })? {
            self.history_after = Some(event.id);
            if event.kind != HistoryKind::Activity {
                self.notes.push_back(event);
            } else if event.state == Some(ActivityState::Error) {
                // The closing lines tell of the failure that ends the task.
                self.notes.pop_back_if(|note| note.kind == HistoryKind::Attempt);
            }
        }
        Ok(())
    }

    fn print_notes(&mut self, before: Time) {
        while let Some(note) = self.notes.pop_front_if(|note| note.at < before) {
            let text =
                if note.kind == HistoryKind::Attempt { note.message.into() } else { dim(note.message) };
            self.printer.note(warn("! ") + text);
        }
    }

    fn explain_wait(&mut self, activity: &Activity) {
        let is_new = self.activity.replace(activity.clone()).as_ref() != Some(activity);
        let waits = matches!(activity.state, ActivityState::Waiting | ActivityState::RateLimited)
            || activity.reason == Reason::Cause(Cause::Queued);
        if is_new && !activity.stale && (waits || activity.stalled) {
            let resumes = activity.resume_at.map(|time| format!(" Goes on at {}.", looks::coming(time)));
            self.printer.note(warn("◐ ") + &activity.message + dim(resumes.unwrap_or_default()));
            if let Some(advice) = &activity.advice {
                self.printer.note(dim(format!("  {advice}")));
            }
        }
    }
}
