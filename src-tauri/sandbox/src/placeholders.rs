//! Empty stand-ins for a CLI's settings, which last while any run needs them. None is ever made in a project.

use std::{
    collections::BTreeMap,
    fs,
    io::{self, Write},
    path::PathBuf,
    sync::{Mutex, PoisonError},
};

/// The placeholders that this process has made, and how many runs use each. Removing one would make its path writable
/// in every sandbox that still has it.
static IN_USE: Mutex<BTreeMap<PathBuf, usize>> = Mutex::new(BTreeMap::new());

#[derive(Debug, Clone)]
pub struct Placeholder {
    pub path: PathBuf,
    /// What a file holds that sets nothing. `None` for a folder.
    pub text: Option<&'static str>,
}

/// The placeholders of one run. Dropping it removes those that no other run uses and that nobody has filled.
pub struct Placeholders(Vec<Placeholder>);

impl Placeholders {
    /// Makes those that are missing.
    pub fn new(wanted: &[Placeholder]) -> Self {
        let mut in_use = IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
        let mut held = Vec::new();
        for placeholder in wanted {
            if placeholder.make().is_ok() || in_use.contains_key(&placeholder.path) {
                *in_use.entry(placeholder.path.clone()).or_default() += 1;
                held.push(placeholder.clone());
            }
        }
        Self(held)
    }
}

impl Drop for Placeholders {
    fn drop(&mut self) {
        let mut in_use = IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
        for placeholder in &self.0 {
            let users = in_use.remove(&placeholder.path).unwrap_or(1);
            if users > 1 {
                in_use.insert(placeholder.path.clone(), users - 1);
            } else if let Err(error) = placeholder.remove_if_untouched() {
                tracing::debug!("{} stays: {error}", placeholder.path.display());
            }
        }
    }
}

impl Placeholder {
    fn make(&self) -> io::Result<()> {
        match self.text {
            Some(text) => fs::File::create_new(&self.path)?.write_all(text.as_bytes()),
            None => fs::create_dir(&self.path),
        }
    }

    fn remove_if_untouched(&self) -> io::Result<()> {
        match self.text {
            Some(text) if fs::read(&self.path)? == text.as_bytes() => fs::remove_file(&self.path),
            Some(_) => Ok(()),
            None => fs::remove_dir(&self.path),
        }
    }
}
