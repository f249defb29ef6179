//! The models that a CLI offers.

use drover_protocol::{ListModels, ListRuntimes, ProbeRuntimes};

use crate::{
    Result,
    app::{App, Exit},
    output::{Line, Table, bold, dim, format},
};

pub fn list(app: &App, agent: Option<String>) -> Result<Exit> {
    // No engine has looked for the CLIs yet. There is then no work that starting one would resume.
    if app.read(ListRuntimes {})?.is_empty() {
        app.change(ProbeRuntimes {})?;
    }
    // A task that is added here would have this terminal's keys, so the list should too.
    let models = app.client.ask_here(ListModels { agent })?;
    let rows = models.iter().map(|model| {
        [
            bold(&model.id) + dim(if model.is_default { " (default)" } else { "" }),
            format::or_dash((!model.efforts.is_empty()).then(|| model.efforts.join(", "))),
            Line::from(if model.description.is_empty() { &model.name } else { &model.description }),
        ]
    });
    let table = Table::new(["model", "efforts", "about"]).rows(rows);
    app.show(&models, |out| {
        table.print_or(out, "Its CLI lists no models. You can still name one with --model.")
    })
}
