//! Everything that is printed. Text for people can only leave as a `Line`, which holds no escapes.

pub mod format;
pub mod gate;
pub mod github;
mod line;
pub mod progress;
pub mod story;
mod table;
pub mod transcript;

use std::{
    cell::RefCell,
    io::{self, Write},
};

use drover_protocol::{Problem, ProblemCode};
pub use line::{Line, accent, bad, bold, dim, good, warn};
use serde::Serialize;
pub use table::Table;

use crate::Result;

/// A stream that never panics: after its first error it takes no more.
pub struct Out {
    stream: RefCell<Box<dyn Write>>,
    error: RefCell<Option<io::Error>>,
    /// What `at_once` has gathered so far.
    gathered: RefCell<Option<String>>,
    /// The terminal's columns.
    pub width: Option<usize>,
}

impl Out {
    pub fn stdout() -> Self {
        let width = terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into());
        Self {
            stream: RefCell::new(Box::new(anstream::stdout())),
            error: RefCell::default(),
            gathered: RefCell::default(),
            width,
        }
    }

    pub fn stderr() -> Self {
        Self {
            stream: RefCell::new(Box::new(anstream::stderr())),
            error: RefCell::default(),
            gathered: RefCell::default(),
            width: None,
        }
    }

    /// Writes all that `print` prints in one piece, as a write for each of many lines is slow.
    pub fn at_once(&self, print: impl FnOnce(&Self)) {
        self.gathered.replace(Some(String::new()));
        print(self);
        self.raw(&self.gathered.take().unwrap_or_default());
    }

    /// For text of the program's own, or that is already escaped.
    pub fn raw(&self, text: &str) {
        if let Some(gathered) = self.gathered.borrow_mut().as_mut() {
            return gathered.push_str(text);
        }
        let (mut stream, mut error) = (self.stream.borrow_mut(), self.error.borrow_mut());
        if error.is_none() {
            *error = stream.write_all(text.as_bytes()).and_then(|()| stream.flush()).err();
        }
    }

    /// Leaves the line open.
    pub fn part(&self, line: impl Into<Line>) {
        self.raw(&line.into().styled());
    }

    pub fn line(&self, line: impl Into<Line>) {
        self.raw(&(line.into().styled() + "\n"));
    }

    /// A line of a file. It keeps its tabs and, off a terminal, a closing carriage return, as a patch needs.
    pub fn code(&self, text: &str, style: fn(String) -> Line) {
        let (text, end) = match text.strip_suffix('\r') {
            Some(text) => (text, if self.width.is_none() { "\r\n" } else { "\n" }),
            None => (text, "\n"),
        };
        // Shown, so that nothing in a file under review can hide.
        let shown = |cell: &str| {
            let mut shown = String::with_capacity(cell.len());
            for c in cell.chars() {
                if c.is_control() || line::reorders(c) {
                    shown.extend(c.escape_default())
                } else {
                    shown.push(c)
                }
            }
            shown
        };
        let cells = text.split('\t').map(|cell| style(shown(cell)).styled());
        self.raw(&(Vec::from_iter(cells).join("\t") + end));
    }

    pub fn gap(&self) {
        self.raw("\n");
    }

    /// Text of several lines, each after `margin`.
    pub fn block(&self, margin: impl Into<Line>, text: &str) {
        let margin = margin.into();
        text.lines().for_each(|line| self.line(margin.clone() + line));
    }

    /// Labels and their values, aligned.
    pub fn fields<'a>(&self, fields: impl IntoIterator<Item = (&'a str, Option<Line>)>) {
        let fields: Vec<_> = fields.into_iter().filter_map(|(label, value)| Some((label, value?))).collect();
        let width = fields.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
        for (label, value) in fields {
            self.line(dim(format!("  {label:width$}  ")) + value);
        }
    }

    pub fn problem(&self, problem: &Problem) {
        self.line(bad("error: ") + problem.message.as_str());
        self.advice("       ", problem);
    }

    /// Prints what to do about a problem, and the command that does it.
    pub fn advice(&self, margin: &str, problem: &Problem) {
        self.line(Line::from(margin) + problem.advice.as_str());
        if let Some(command) = &problem.command {
            self.line(dim(format!("{margin}Try: {command}")));
        }
    }

    pub fn json(&self, value: &impl Serialize, end: &str) {
        match serde_json::to_string_pretty(value) {
            Ok(json) => self.raw(&(escape_controls(&json) + end)),
            Err(error) => drop(self.error.borrow_mut().get_or_insert(error.into())),
        }
    }

    pub fn is_closed(&self) -> bool {
        self.error.borrow().is_some()
    }

    /// A reader that has seen enough, as `head` has, is no failure.
    pub fn finish(self) -> Result<()> {
        match self.error.into_inner() {
            Some(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Problem::new(
                ProblemCode::Storage,
                format!("The output could not be written: {error}."),
                "Check where it goes. Any change that the command made stands.",
            )),
            _ => Ok(()),
        }
    }
}

/// JSON allows DEL and the C1 controls in strings as they are, and terminals obey them.
fn escape_controls(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        match c {
            '\u{7f}'..='\u{9f}' => escaped += &format!("\\u{:04x}", u32::from(c)),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// A JSON array that is printed as its items come. It is closed even if they stop coming early.
pub struct JsonList<'a> {
    out: &'a Out,
    opened: bool,
}

impl<'a> JsonList<'a> {
    pub fn new(out: &'a Out) -> Self {
        Self { out, opened: false }
    }

    pub fn push(&mut self, item: &impl Serialize) {
        self.out.raw(if std::mem::replace(&mut self.opened, true) { ",\n" } else { "[\n" });
        self.out.json(item, "");
    }
}

impl Drop for JsonList<'_> {
    fn drop(&mut self) {
        self.out.raw(if self.opened { "\n]\n" } else { "[]\n" });
    }
}
