use std::sync::Once;

use tracing_appender::rolling::{Builder, Rotation};

use crate::Home;

const DAYS_KEPT: usize = 14;

/// Sends this process's log, and any panic, to the data folder. Work goes on without a log if it must.
pub fn start(home: &Home) {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let daily = Builder::new().rotation(Rotation::DAILY).max_log_files(DAYS_KEPT);
        let daily = daily.filename_prefix("drover").filename_suffix("log");
        let Some(file) = home.create().ok().and_then(|()| daily.build(home.logs()).ok()) else { return };
        tracing_subscriber::fmt().with_writer(file).with_target(false).log_internal_errors(false).init();
        let print = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            tracing::error!("{panic}");
            print(panic);
        }));
    });
}
