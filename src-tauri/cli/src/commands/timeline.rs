use drover_protocol::{GetTimeline, Millis, SpanKind, TaskId, TimelineRun, UsageGroup, display};

use super::usage;
use crate::{
    Result,
    app::{App, Exit},
    output::{Line, Table, bold, dim, format},
};

pub fn run(app: &App, task: TaskId) -> Result<Exit> {
    let timeline = app.read(GetTimeline { task })?;
    app.show(&timeline, |out| {
        let headings = [
            "run",
            "state",
            "agent",
            "from",
            ">queued",
            ">waited",
            ">worked",
            ">at gates",
            ">est. cost",
            "follows",
        ];
        Table::new(headings).rows(timeline.runs.iter().map(row)).print_or(out, "No runs yet.");
        for (by, rows) in [(UsageGroup::Agent, &timeline.by_agent), (UsageGroup::Model, &timeline.by_model)] {
            if !rows.is_empty() {
                out.gap();
                usage::print_table(out, by, rows, &timeline.total);
            }
        }
        if timeline.failed + timeline.cancelled > 0 {
            out.gap();
            out.line(dim(format!("{} failed, {} cancelled.", timeline.failed, timeline.cancelled)));
        }
    })
}

fn row(TimelineRun { run, spans }: &TimelineRun) -> [Line; 10] {
    let spent = |kind| {
        let spans = spans.iter().filter(|span| span.kind == kind);
        let total: Option<Millis> =
            spans.map(|span| span.to.unwrap_or_else(format::now) - span.from).reduce(|a, b| a + b);
        format::or_dash(total.map(display::duration))
    };
    [
        bold(run.id.short()),
        format::run_state(run),
        format::who(run),
        format::clock(run.created_at).into(),
        spent(SpanKind::Queue),
        spent(SpanKind::Wait),
        spent(SpanKind::Work),
        spent(SpanKind::Gate),
        format::or_dash(run.started_at.map(|_| display::spend(run.spend))),
        format::or_dash(run.follows.as_ref().map(|run| run.short())),
    ]
}
