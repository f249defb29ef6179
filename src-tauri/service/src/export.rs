//! Usage and transcripts as files, the same from the window and from the command line.

use std::io::{self, Write};

use drover_protocol::{Entry, GetTranscript, Problem, Tokens, Totals, Usage};

use crate::{Client, Result};

/// Writes usage as CSV, with no row for the total.
pub fn usage_csv(usage: &Usage, to: impl Write) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(to);
    let tokens = ["input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens"];
    writer.serialize((
        usage.by.code(),
        "runs",
        "working_ms",
        tokens,
        "cost_usd",
        "cost_at_least",
        "cost_guessed",
    ))?;
    for row in &usage.rows {
        let Totals { spend, tokens: Tokens { input, output, cache_read, cache_write }, runs, working_ms } =
            row.totals;
        let (counts, cost) = ([input, output, cache_read, cache_write], format!("{:.6}", spend.cost_usd));
        writer.serialize((
            text_cell(&row.key),
            runs,
            working_ms,
            counts,
            cost,
            spend.cost_at_least,
            spend.cost_guessed,
        ))?;
    }
    writer.flush()
}

/// A leading apostrophe keeps a spreadsheet from reading the cell as a formula.
fn text_cell(text: &str) -> String {
    let text: String = text.chars().filter(|c| !c.is_control()).collect();
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula { format!("'{text}") } else { text }
}

/// Hands `take` a run's transcript as plain text, a page at a time, for as long as it answers true.
pub fn transcript(
    client: &Client,
    run: &str,
    mut take: impl FnMut(&str) -> Result<bool, Problem>,
) -> Result<()> {
    let mut after = 0;
    loop {
        let page = client.ask(GetTranscript {
            run: run.to_owned(),
            after: Some(after),
            ..GetTranscript::default()
        })?;
        let Some(last) = page.last().map(|event| event.seq) else { return Ok(()) };
        let mut text: String = page.into_iter().map(|event| plain(event.entry)).collect();
        // The file may well be shown in a terminal.
        text.retain(|c| !c.is_control() || c == '\n' || c == '\t');
        if !take(if after == 0 { text.trim_start() } else { &text })? {
            return Ok(());
        }
        after = last;
    }
}

fn plain(entry: Entry) -> String {
    let (label, text) = match entry {
        Entry::Text { text, continues: true } | Entry::Thinking { text, continues: true } => return text,
        Entry::Text { text, .. } => return format!("\n\n{text}"),
        Entry::ToolCall { name, summary, input, .. } => return format!("\n\n[{name}] {summary}\n{input}"),
        Entry::ToolResult { output, is_error, .. } => {
            return format!("\n[{}] {output}", if is_error { "failed" } else { "result" });
        }
        Entry::Permission { summary, allowed, .. } => {
            return format!("\n[{}] {summary}", if allowed { "allowed" } else { "denied" });
        }
        Entry::Prompt { text } => ("prompt", text),
        Entry::Thinking { text, .. } => ("thinking", text),
        Entry::Notice { text } => ("notice", text),
        Entry::Error { text } => ("error", text),
        Entry::Stderr { text } => ("stderr", text),
        Entry::Raw { text } => ("raw", text),
    };
    format!("\n\n[{label}] {text}")
}
