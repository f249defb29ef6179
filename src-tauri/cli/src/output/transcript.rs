//! Prints a transcript as its events come.

use std::collections::HashMap;

use drover_protocol::{Entry, ToolKind, display};

use super::{Line, Out, accent, bad, bold, dim, warn};

const FOLDED_LINES: usize = 5;
const FOLDED_COLUMNS: usize = 160;

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    /// The agent's words, its tool calls and the start of their results.
    Folded,
    Whole,
}

/// Things of one kind follow each other closely, and a blank line parts the kinds.
#[derive(Clone, Copy, PartialEq)]
enum Section {
    Prompt,
    Text,
    Thinking,
    Tools,
    Notes,
}

pub struct Printer<'a> {
    out: &'a Out,
    detail: Detail,
    section: Option<Section>,
    mid_line: bool,
    /// The calls with no result yet. Results of parallel calls have to say which they belong to.
    open_calls: HashMap<String, String>,
    last_call: String,
    /// Paths inside this folder are shown without it.
    pub folder: Option<String>,
}

impl<'a> Printer<'a> {
    pub fn new(out: &'a Out, detail: Detail) -> Self {
        Self {
            out,
            detail,
            section: None,
            mid_line: false,
            open_calls: HashMap::new(),
            last_call: String::new(),
            folder: None,
        }
    }

    pub fn entry(&mut self, entry: &Entry) {
        let whole = self.detail == Detail::Whole;
        match entry {
            Entry::Prompt { text } if whole => {
                self.enter(Section::Prompt);
                self.out.block(accent("> "), text);
            }
            Entry::Text { text, continues } => self.speech(Section::Text, text, *continues),
            Entry::Thinking { text, continues } => self.speech(Section::Thinking, text, *continues),
            Entry::ToolCall { id, tool, name, summary, input } => {
                self.enter(Section::Tools);
                let label = if *tool == ToolKind::Command { "$" } else { name };
                let summary = if summary == name && *tool != ToolKind::Command { "" } else { summary };
                let inside =
                    |folder: &String| summary.strip_prefix(folder)?.strip_prefix(std::path::is_separator);
                let summary = self
                    .folder
                    .as_ref()
                    .filter(|_| *tool != ToolKind::Command)
                    .and_then(inside)
                    .unwrap_or(summary);
                // Without a summary, only its input says what the call is about.
                let bare = summary.is_empty() && !whole && input != "{}";
                let summary = if bare { &display::excerpt(input, FOLDED_COLUMNS) } else { summary };
                let mut lines = summary.lines();
                self.fitted(accent("● ") + bold(label) + " " + lines.next().unwrap_or_default());
                self.body(&Line::from("    "), lines);
                if whole && *tool != ToolKind::Command {
                    input.lines().for_each(|line| self.out.line(dim(format!("    {line}"))));
                }
                self.open_calls.insert(id.clone(), display::excerpt(&format!("{label} {summary}"), 80));
                self.last_call.clone_from(id);
            }
            Entry::ToolResult { id, output, is_error } => self.result(id, output.trim_end(), *is_error),
            Entry::Permission { summary, allowed, .. } if whole => {
                self.enter(Section::Tools);
                let answer = if *allowed { dim("  allowed: ") } else { bad("  denied: ") };
                self.fitted(answer + dim(summary));
            }
            Entry::Notice { text } => text.lines().for_each(|line| self.note(warn("! ") + dim(line))),
            Entry::Error { text } => text.lines().for_each(|line| self.note(bad("✗ ") + line)),
            Entry::Stderr { text } if whole => {
                text.lines().for_each(|line| self.note(dim(format!("stderr: {line}"))))
            }
            Entry::Raw { text } if whole => {
                text.lines().for_each(|line| self.note(dim(format!("output: {line}"))))
            }
            Entry::Prompt { .. } | Entry::Permission { .. } | Entry::Stderr { .. } | Entry::Raw { .. } => {}
        }
    }

    /// A line from beside the conversation.
    pub fn note(&mut self, line: Line) {
        self.enter(Section::Notes);
        self.out.line(line);
    }

    /// Leaves a blank line for whatever is printed next.
    pub fn finish(&mut self) {
        self.end_line();
        if self.section.take().is_some() {
            self.out.gap();
        }
    }

    fn speech(&mut self, section: Section, text: &str, continues: bool) {
        if text.is_empty() {
            return;
        }
        if !continues || self.section != Some(section) {
            self.finish();
            self.section = Some(section);
        }
        for piece in text.split_inclusive('\n') {
            let words = piece.trim_end_matches(['\r', '\n']);
            let words = if section == Section::Thinking { dim(words) } else { Line::from(words) };
            self.mid_line = !piece.ends_with('\n');
            if self.mid_line { self.out.part(words) } else { self.out.line(words) }
        }
    }

    fn result(&mut self, id: &str, output: &str, is_error: bool) {
        let call = self.open_calls.remove(id);
        if output.is_empty() && !is_error {
            return;
        }
        let follows_its_call = self.section == Some(Section::Tools) && self.last_call == id;
        self.enter(Section::Tools);
        if let Some(call) = call.filter(|_| !follows_its_call) {
            self.fitted(dim(format!("  ┌ {call}")));
            self.last_call.clear();
        }
        self.body(&dim("  │ "), output.lines());
        if is_error {
            self.out.line(bad("  └ failed"));
        }
    }

    fn body<'t>(&self, margin: &Line, mut lines: impl Iterator<Item = &'t str>) {
        let shown = if self.detail == Detail::Whole { usize::MAX } else { FOLDED_LINES };
        lines.by_ref().take(shown).for_each(|line| self.fitted(margin.clone() + dim(line)));
        if let more @ 1.. = lines.count() {
            self.out.line(margin.clone() + dim(format!("… {}", display::count(more, "more line"))));
        }
    }

    fn fitted(&self, line: Line) {
        self.out.line(match self.detail {
            Detail::Folded => line.cut(self.out.width.unwrap_or(FOLDED_COLUMNS)),
            Detail::Whole => line,
        });
    }

    fn enter(&mut self, section: Section) {
        if self.section != Some(section) {
            self.finish();
        }
        self.section = Some(section);
    }

    fn end_line(&mut self) {
        if std::mem::take(&mut self.mid_line) {
            self.out.gap();
        }
    }
}
