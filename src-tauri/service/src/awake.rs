//! Keeps the machine from sleeping while there is work.

use std::time::Duration;

use crossbeam_channel::Sender;
use drover_engine::Wakefulness;
use starship_battery::{Manager, State};

const POWER_CHECK: Duration = Duration::from_secs(60);

/// On a thread of its own, as asking the OS can block. It lets go when the sender is dropped.
pub fn start() -> Sender<Wakefulness> {
    let (sender, wishes) = crossbeam_channel::unbounded();
    std::thread::spawn(move || {
        let (mut wish, mut hold, mut warned) = (Wakefulness::MaySleep, None, false);
        loop {
            wish = match wishes.recv_timeout(POWER_CHECK) {
                Ok(next) => next,
                Err(error) if error.is_timeout() => wish,
                Err(_) => return,
            };
            if wish == Wakefulness::MaySleep || (wish == Wakefulness::OnMains && on_battery()) {
                hold = None;
            } else if hold.is_none() {
                let mut request = keepawake::Builder::default();
                match request.idle(true).app_name("Drover").reason("Agents have work to do").create() {
                    Ok(granted) => hold = Some(granted),
                    Err(_) if std::mem::replace(&mut warned, true) => {}
                    Err(error) => tracing::warn!("the machine cannot be kept awake: {error}"),
                }
            }
        }
    });
    sender
}

fn on_battery() -> bool {
    let batteries = Manager::new().and_then(|manager| manager.batteries());
    batteries.is_ok_and(|batteries| batteries.flatten().any(|battery| battery.state() == State::Discharging))
}
