//! Looking for words in all tasks.

use drover_protocol::{Excerpt, Hit, HitPlace, Search};

use crate::{
    Result,
    app::{App, Exit},
    output::{Line, Out, accent, bold, dim, format, warn},
};

#[derive(clap::Args)]
pub struct Args {
    /// What to look for; words in double quotes must stand together
    #[arg(required = true)]
    words: Vec<String>,
    /// The most hits to list, up to 1000, in place of 30
    #[arg(long, short = 'n', value_parser = clap::value_parser!(u32).range(1..=1000))]
    limit: Option<u32>,
}

pub fn run(app: &App, Args { words, limit }: Args) -> Result<Exit> {
    let results = app.read(Search { text: words.join(" "), limit })?;
    app.show(&results, |out| {
        results.hits.iter().for_each(|hit| print(out, hit));
        if results.hits.is_empty() {
            out.line("Nothing was found.");
        }
        if results.more {
            out.line(dim("There may be more. Add a word, or raise --limit."));
        }
        if results.indexing {
            out.line(warn("Older text is not in the index yet, so hits may be missing. It catches up while Drover runs."));
        }
    })
}

fn print(out: &Out, hit: &Hit) {
    let task = hit.task;
    let place = match &hit.place {
        HitPlace::Id | HitPlace::Title | HitPlace::Instruction => format!("drover task show {task}"),
        HitPlace::Post { .. } => format!("drover thread {task}"),
        HitPlace::Transcript { run, .. } => {
            format!("drover logs {} --search {}", run.short(), format::word(&hit.excerpt.found))
        }
    };
    let archived = if hit.archived { ", archived" } else { "" };
    let heading = bold(task.to_string())
        + "  "
        + &hit.title
        + dim(format!("  ({}{archived})", format::words(hit.status)));
    out.line(heading.cut(out.width.unwrap_or(usize::MAX)));
    if !matches!(hit.place, HitPlace::Id | HitPlace::Title) {
        let Excerpt { before, found, after } = &hit.excerpt;
        out.line(Line::from("    ") + before + accent(found) + after);
        out.line(dim(format!("    {place}")));
    }
}
