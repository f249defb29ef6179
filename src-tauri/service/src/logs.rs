use std::sync::Once;

use tracing::Level;
use tracing_appender::rolling::{Builder, Rotation};
use tracing_subscriber::{filter::Targets, layer::SubscriberExt, util::SubscriberInitExt};

use crate::Home;

/// Names the least urgent level that is logged, such as `debug`.
pub(crate) const LEVEL_VARIABLE: &str = "DROVER_LOG";
const DAYS_KEPT: usize = 14;

/// Sends this process's log, and any panic, to the data folder. Work goes on without a log if it must.
pub fn start(home: &Home) {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let daily = Builder::new().rotation(Rotation::DAILY).max_log_files(DAYS_KEPT);
        let daily = daily.filename_prefix("drover").filename_suffix("log");
        let Some(file) = home.create().ok().and_then(|()| daily.build(home.logs()).ok()) else { return };
        let typed = std::env::var(LEVEL_VARIABLE).unwrap_or_default();
        let level = typed.trim().parse::<Level>().ok();
        // The libraries' own debug lines would drown Drover's, and can hold what agents send.
        let filter =
            Targets::new().with_default(Level::INFO).with_target("drover", level.unwrap_or(Level::INFO));
        let lines =
            tracing_subscriber::fmt::layer().with_writer(file).with_target(false).log_internal_errors(false);
        tracing_subscriber::registry().with(lines).with(filter).init();
        if level.is_none() && !typed.trim().is_empty() {
            tracing::warn!("{LEVEL_VARIABLE} is “{typed}”, which is none of error, warn, info and debug");
        }
        let print = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            tracing::error!("{panic}");
            print(panic);
        }));
    });
}
