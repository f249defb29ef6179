//! Tells that some files are as they were, without reading them or starting git.

use std::{
    fs::Metadata,
    time::{Duration, SystemTime},
};

/// A digest of some files' names, sizes and times.
pub(super) struct Stamp {
    began: SystemTime,
    digest: sha1_smol::Sha1,
    is_settled: bool,
}

impl Stamp {
    /// Make it before looking at any of the files.
    pub fn begin() -> Self {
        Self { began: SystemTime::now(), digest: sha1_smol::Sha1::new(), is_settled: true }
    }

    pub fn add(&mut self, path: &[u8], found: &Metadata) {
        let changed = drover_os::files::changed_at(found);
        self.digest.update(path);
        self.digest.update(format!("\0{} {}\0", found.len(), changed.as_nanos()).as_bytes());
        // A disk's clock moves in steps, and a second change within the same step would not show.
        let step = Duration::from_millis(if changed.subsec_nanos() == 0 { 2000 } else { 50 });
        self.is_settled &=
            self.began.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|now| changed + step < now);
    }

    /// Returns `None` if a file is too new for its time to be trusted.
    pub fn finish(&self) -> Option<String> {
        self.is_settled.then(|| self.digest.digest().to_string())
    }
}
