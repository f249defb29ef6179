//! The back end for macOS. Seatbelt mounts nothing: it allows or denies each use of a real path.
//!
//! `rights` says what becomes of a plan under that limit, `profile` writes it in Seatbelt's language, and `probe` tries
//! such a profile out. docs/platforms.md lists how the result differs from bubblewrap's.

mod probe;
mod profile;
mod rights;

use std::{ffi::OsString, path::Path};

pub(crate) use probe::probe;

use crate::{Plan, plan::real_path};

/// It is never looked for on the PATH, where a run could put another.
const PROGRAM: &str = "/usr/bin/sandbox-exec";

/// Returns `sandbox-exec` and its options.
pub(crate) fn command(plan: &Plan) -> Vec<OsString> {
    command_with(Path::new(PROGRAM), plan)
}

fn command_with(program: &Path, plan: &Plan) -> Vec<OsString> {
    // A rule for a path with a link in it would never match, and `/tmp` is a link here.
    let profile = profile::Profile::of(&rights::Rights::of(plan, real_path));
    [program.into()].into_iter().chain(profile.into_options()).collect()
}
