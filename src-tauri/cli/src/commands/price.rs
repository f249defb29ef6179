use drover_protocol::{ListPrices, Price, Rates, SetPrice};

use crate::{
    Result,
    app::{App, Exit},
    output::{Line, Table, accent, format, warn},
};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// List the prices, in US dollars per million tokens
    #[command(alias = "ls")]
    List,
    /// Set a model's price, also for its runs so far whose CLI gave no cost
    Set {
        /// The model, as in `drover usage --by model`
        model: String,
        /// Per million input tokens
        #[arg(long, value_name = "USD", value_parser = dollars, allow_negative_numbers = true)]
        input: f64,
        /// Per million output tokens
        #[arg(long, value_name = "USD", value_parser = dollars, allow_negative_numbers = true)]
        output: f64,
        /// Per million tokens read from the cache; the input price if left out
        #[arg(long, value_name = "USD", value_parser = dollars, allow_negative_numbers = true)]
        cache_read: Option<f64>,
        /// Per million tokens written to the cache; the input price if left out
        #[arg(long, value_name = "USD", value_parser = dollars, allow_negative_numbers = true)]
        cache_write: Option<f64>,
    },
    /// Go back to the bundled price
    Reset {
        /// The model
        model: String,
    },
}

fn dollars(text: &str) -> std::result::Result<f64, &'static str> {
    let number = text.trim().trim_matches('$').trim().parse().ok();
    number.filter(|usd: &f64| usd.is_finite()).ok_or("Give a number with a point for decimals, such as 3.75.")
}

pub fn run(app: &App, command: Command) -> Result<Exit> {
    let (model, rates) = match command {
        Command::List => {
            let prices = app.read(ListPrices {})?;
            return app.show(&prices, |out| table(&prices).print_or(out, "No prices."));
        }
        Command::Set { model, input, output, cache_read, cache_write } => {
            let (cache_read, cache_write) = (cache_read.unwrap_or(input), cache_write.unwrap_or(input));
            (model, Some(Rates { input, output, cache_read, cache_write }))
        }
        Command::Reset { model } => (model, None),
    };
    let price = app.change(SetPrice { model, rates })?;
    app.show(&price, |out| table(std::slice::from_ref(&price)).print_or(out, ""))
}

fn table(prices: &[Price]) -> Table<6> {
    let rows = prices.iter().map(|price| {
        let rate =
            |of: fn(Rates) -> f64| format::or_dash(price.rates.map(|rates| format!("${:.3}", of(rates))));
        let note = match price {
            Price { rates: None, .. } => warn("unpriced"),
            Price { edited: true, .. } => accent("edited"),
            _ => Line::default(),
        };
        let (read, write) = (rate(|rates| rates.cache_read), rate(|rates| rates.cache_write));
        [Line::from(&price.model), rate(|rates| rates.input), rate(|rates| rates.output), read, write, note]
    });
    Table::new(["model", ">input", ">output", ">cache read", ">cache write", "per million tokens"]).rows(rows)
}
