use drover_protocol::{GetUsage, Problem, Tokens, Totals, Usage, UsageGroup, display};

use crate::{
    Result,
    app::{App, Exit},
    input::Choice,
    output::{Line, Out, Table, bold, looks},
};

#[derive(clap::Args)]
pub struct Args {
    /// What to group by
    #[arg(long, default_value_t, value_parser = Choice(UsageGroup::ALL, UsageGroup::code))]
    by: UsageGroup,
    /// Print CSV, with no row for the total and an empty cost where there is no price
    #[arg(long)]
    csv: bool,
}

pub fn run(app: &App, Args { by, csv }: Args) -> Result<Exit> {
    let usage = app.read(GetUsage { by, since: None })?;
    let csv = csv.then(|| to_csv(&usage)).transpose().map_err(Problem::internal)?;
    app.show(&usage, |out| match csv {
        Some(csv) => out.raw(&String::from_utf8_lossy(&csv)),
        None => print_table(out, &usage),
    })
}

fn counts(Tokens { input, output, cache_read, cache_write }: Tokens) -> [i64; 4] {
    [input, output, cache_read, cache_write]
}

fn print_table(out: &Out, usage: &Usage) {
    let row = |key: &str, totals: &Totals| {
        let [input, output, read, write] = counts(totals.tokens).map(looks::number);
        let (runs, time) = (looks::number(totals.runs.into()), display::duration(totals.working_ms));
        [key.to_owned(), runs, time, input, output, read, write, display::spend(totals.spend)]
    };
    let rows = usage.rows.iter().map(|group| row(&group.key, &group.totals).map(Line::from));
    let total = (usage.rows.len() > 1).then(|| row("Total", &usage.total).map(bold));
    let headings =
        [usage.by.code(), ">runs", ">time", ">input", ">output", ">cache read", ">cache write", ">est. cost"];
    Table::new(headings).rows(rows.chain(total)).print_or(out, "Nothing has been used yet.");
}

fn to_csv(usage: &Usage) -> csv::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut writer = csv::Writer::from_writer(&mut bytes);
    let tokens = ["input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens"];
    writer.serialize((usage.by.code(), "runs", "working_ms", tokens, "cost_usd", "cost_at_least"))?;
    for row in &usage.rows {
        let Totals { spend, tokens, runs, working_ms } = row.totals;
        let cost = spend.cost_usd.map(|usd| format!("{usd:.6}"));
        writer.serialize((
            text_cell(&row.key),
            runs,
            working_ms,
            counts(tokens),
            cost,
            spend.cost_at_least,
        ))?;
    }
    writer.flush()?;
    drop(writer);
    Ok(bytes)
}

/// A leading apostrophe keeps a spreadsheet from reading the cell as a formula.
fn text_cell(text: &str) -> String {
    let text = Line::from(text).plain();
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula { format!("'{text}") } else { text }
}
