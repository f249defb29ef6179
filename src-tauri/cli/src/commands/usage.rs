use drover_protocol::{GetUsage, Problem, Tokens, Totals, Usage, UsageGroup, UsageRow, display};
use drover_service::export;

use crate::{
    Result,
    app::{App, Exit},
    input::Choice,
    output::{Line, Out, Table, bold, format},
};

#[derive(clap::Args)]
pub struct Args {
    /// What to group by
    #[arg(long, default_value_t, value_parser = Choice(UsageGroup::ALL, UsageGroup::code))]
    by: UsageGroup,
    /// Only the last N days, today included
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    days: Option<u32>,
    /// Print CSV, with no row for the total
    #[arg(long)]
    csv: bool,
}

pub fn run(app: &App, Args { by, days, csv }: Args) -> Result<Exit> {
    let usage = app.read(GetUsage { by, days })?;
    if csv {
        let mut bytes = Vec::new();
        export::usage_csv(&usage, &mut bytes).map_err(Problem::internal)?;
        return app.show(&usage, |out| out.raw(&String::from_utf8_lossy(&bytes)));
    }
    app.show(&usage, |out| {
        print_table(out, by, &usage.rows, &usage.total);
        print_failures(out, &usage);
    })
}

pub fn print_table(out: &Out, by: UsageGroup, groups: &[UsageRow], total: &Totals) {
    let row = |key: &str, totals: &Totals| {
        let Tokens { input, output, cache_read, cache_write } = totals.tokens;
        let [input, output, read, write] = [input, output, cache_read, cache_write].map(format::number);
        let (runs, time) = (format::number(totals.runs.into()), display::duration(totals.working_ms));
        [key.to_owned(), runs, time, input, output, read, write, display::spend(totals.spend)]
    };
    let rows = groups.iter().map(|group| row(&group.key, &group.totals).map(Line::from));
    let total = (groups.len() > 1).then(|| row("Total", total).map(bold));
    let headings =
        [by.code(), ">runs", ">time", ">input", ">output", ">cache read", ">cache write", ">est. cost"];
    Table::new(headings).rows(rows.chain(total)).print_or(out, "Nothing has been used yet.");
}

fn print_failures(out: &Out, usage: &Usage) {
    if !usage.failures.is_empty() {
        out.gap();
        let rows =
            usage.failures.iter().map(|it| [Line::from(&it.title), format::number(it.runs.into()).into()]);
        Table::new(["failure", ">runs"]).rows(rows).print_or(out, "");
    }
}
