//! Has a thread take deleted tasks out of the database's backup, since that takes as long as a copy of it.

use crossbeam_channel::Sender;

use crate::Home;

pub struct BackupEraser(Sender<()>);

impl BackupEraser {
    pub fn start(home: &Home) -> Self {
        // One waiting request stands for any number of deletions.
        let (sender, requests) = crossbeam_channel::bounded(1);
        if home.backups().is_dir() {
            let database = home.database();
            std::thread::spawn(move || {
                for () in requests {
                    if let Err(problem) = drover_engine::erase_deleted_from_backup(&database) {
                        tracing::warn!("the next start or deletion tries again: {problem}");
                    }
                }
            });
        }
        Self(sender)
    }

    pub fn catch_up(&self) {
        let _ = self.0.try_send(());
    }
}
