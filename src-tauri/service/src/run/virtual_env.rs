//! Lets a worktree use the user's active Python environment, without importing the project from their checkout.
//!
//! An editable install names the checkout's folders in the environment's own files, where no variable shows them.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use drover_agents::adapter::Env;
use drover_protocol::rebuildable;

use super::worktree_variables::{Twins, joined};

const VARIABLES: [&str; 2] = ["VIRTUAL_ENV", "CONDA_PREFIX"];

/// `before` is the user's variables, and `env` those with their paths moved to the worktree.
pub(super) fn adapt(env: &mut Env, before: &Env, twins: &Twins) {
    for (name, folder) in VARIABLES.iter().filter_map(|name| Some((*name, Path::new(before.get(*name)?)))) {
        let own = twins.in_worktree(folder);
        if own.as_ref().is_some_and(|own| own.is_dir() && !own.is_symlink()) {
            continue;
        }
        let sources: Vec<_> = editable_sources(folder)
            .into_iter()
            .filter_map(|source| Some((twins.in_worktree(&source)?, source)))
            .collect();
        let mut path = entries(env, "PATH");
        if sources.iter().all(|(twin, source)| hides_all_modules(twin, source)) {
            // Its packages are of use, and the worktree's modules come before the checkout's.
            if let Some(at) = own.and_then(|own| path.iter().position(|entry| *entry == own.join("bin"))) {
                path.insert(at + 1, folder.join("bin"));
            }
            env.insert(name.to_owned(), folder.to_string_lossy().into_owned());
        } else {
            path.retain(|entry| {
                !entry.starts_with(folder)
                    && !own.as_ref().is_some_and(|own| own.is_symlink() && entry.starts_with(own))
            });
            env.remove(name);
        }
        env.insert("PATH".to_owned(), joined(path));
        if !sources.is_empty() {
            let first = sources.into_iter().map(|(twin, _)| twin);
            env.insert("PYTHONPATH".to_owned(), joined(first.chain(entries(env, "PYTHONPATH"))));
        }
    }
}

fn entries(env: &Env, name: &str) -> Vec<PathBuf> {
    env.get(name).into_iter().flat_map(env::split_paths).collect()
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Lists the folders that editable installs import from.
fn editable_sources(environment: &Path) -> Vec<PathBuf> {
    let mut sources = Vec::new();
    for file in files_in(&environment.join("lib")).flat_map(|python| files_in(&python.join("site-packages")))
    {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let read = || fs::read_to_string(&file).unwrap_or_default();
        if name.ends_with(".pth") {
            sources.extend(read().lines().map(|line| PathBuf::from(line.trim())));
        } else if name.starts_with("__editable__") && name.ends_with(".py") {
            // It maps each package to its own folder, as in `MAPPING = {'shop': '/project/shop'}`.
            let text = read();
            let mapped =
                text.lines().filter(|line| line.starts_with("MAPPING")).flat_map(|line| line.split('\''));
            sources.extend(mapped.filter_map(|package| Path::new(package).parent().map(Path::to_owned)));
        }
    }
    sources
}

/// Says whether `twin` has every module that `source` has. Python would find one that the agent has deleted in `source`.
fn hides_all_modules(twin: &Path, source: &Path) -> bool {
    files_in(source).all(|path| {
        let name = path.file_name().unwrap_or_default();
        let own = twin.join(name);
        if path.join("__init__.py").exists() {
            own.join("__init__.py").exists()
        } else if path.is_dir() && !path.is_symlink() {
            // Python joins a package that has no `__init__.py` from both places. It cannot import the other folders.
            let name = name.to_string_lossy();
            let may_be_package = name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
                && !rebuildable::is_path(&format!("{name}/"))
                && !path.join("pyvenv.cfg").exists();
            !may_be_package || hides_all_modules(&own, &path)
        } else {
            path.extension().is_none_or(|ending| ending != "py") || own.exists()
        }
    })
}
