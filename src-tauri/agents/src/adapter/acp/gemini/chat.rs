//! Follows the file in which Gemini CLI saves a session.
//!
//! It adds each answer there before it acts on it, with what ACP leaves out: the model that gave it, how many
//! tokens came from the cache, and the name and arguments of each tool call.

use std::{
    collections::HashSet,
    fs::File,
    io::{self, BufRead, BufReader, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use chrono::{DateTime, Utc};
use drover_protocol::Tokens;
use serde_json::Value;

use crate::{
    adapter::{acp::cli::Record, meter::without_cache},
    json::Loose,
    settings::folder,
};

/// A file's name ends with this many characters of its session's id.
const ID_CHARS: usize = 8;

#[derive(Default)]
pub struct Chat {
    /// Holds a folder for each project.
    projects: Option<PathBuf>,
    name_ending: String,
    /// Each with the number of bytes that have been read.
    files: Vec<(PathBuf, u64)>,
    /// Older answers belong to earlier runs.
    opened_at: DateTime<Utc>,
    /// An answer is saved again whenever it changes.
    counted: HashSet<String>,
    /// Those of the latest answer.
    tool_calls: Vec<Value>,
    pub record: Record,
}

impl Chat {
    pub fn new(gemini_home: Option<&Path>) -> Self {
        Self { projects: gemini_home.map(|home| home.join("tmp")), ..Self::default() }
    }

    pub fn open(&mut self, session: &str) {
        self.name_ending = format!("-{}.jsonl", session.chars().take(ID_CHARS).collect::<String>());
        self.opened_at = Utc::now();
        let with_length = |path: PathBuf| path.metadata().ok().map(|file| (path, file.len()));
        self.files = self.find().into_iter().filter_map(with_length).collect();
    }

    pub fn is_found(&self) -> bool {
        !self.files.is_empty()
    }

    fn find(&self) -> Vec<PathBuf> {
        let projects =
            self.projects.iter().flat_map(|projects| folder::entries(projects).unwrap_or_default());
        let chats = projects.flat_map(|project| folder::entries(&project.join("chats")).unwrap_or_default());
        chats.filter(|path| path.to_string_lossy().ends_with(&self.name_ending) && path.is_file()).collect()
    }

    /// Takes in what has been added. If the file cannot be read, the run does without it.
    pub fn read(&mut self) {
        if self.files.is_empty() {
            self.files = self.find().into_iter().map(|path| (path, 0)).collect();
        }
        let mut files = std::mem::take(&mut self.files);
        for (path, done) in &mut files {
            if let Err(error) = self.read_from(path, done) {
                tracing::warn!(%error, "Gemini CLI's saved session cannot be read");
            }
        }
        self.files = files;
    }

    fn read_from(&mut self, path: &Path, done: &mut u64) -> io::Result<()> {
        let mut file = File::open(path)?;
        if file.metadata()?.len() < *done {
            *done = 0;
        }
        file.seek(SeekFrom::Start(*done))?;
        let (mut file, mut line) = (BufReader::new(file), Vec::new());
        while file.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            *done += line.len() as u64;
            self.take(&serde_json::from_slice(&line).unwrap_or_default());
            line.clear();
        }
        Ok(())
    }

    fn take(&mut self, message: &Value) {
        let time = message["timestamp"].text().parse::<DateTime<Utc>>();
        if message["type"] != "gemini" || !time.is_ok_and(|time| time >= self.opened_at) {
            return;
        }
        self.tool_calls = message["toolCalls"].list().to_vec();
        let counts = &message["tokens"];
        if counts.is_object() && self.counted.insert(message["id"].text().to_owned()) {
            let tokens = Tokens {
                input: counts["input"].count(),
                output: counts["output"].count().saturating_add(counts["thoughts"].count()),
                cache_read: counts["cached"].count(),
                cache_write: 0,
            };
            self.record.model = super::real_model(message["model"].text()).to_owned();
            self.record.meter.add(&self.record.model, without_cache(tokens), None);
            self.record.calls += 1;
        }
    }

    pub fn tool_call(&self, id: &str) -> Option<&Value> {
        self.tool_calls.iter().find(|call| call["id"] == id)
    }
}
