use std::{
    env,
    path::{Path, PathBuf},
};

pub fn workspace_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The folder of the build that this test belongs to, such as `target/debug`.
pub fn target_dir() -> PathBuf {
    env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned()
}

/// `drover` or `drover-desktop`, as last built.
#[track_caller]
pub fn binary(name: &str) -> PathBuf {
    let path = target_dir().join(name);
    assert!(path.is_file(), "{} is missing: run make build", path.display());
    path
}

/// The Debian package of this product, as last bundled from a release build.
#[track_caller]
pub fn package(product: &str) -> PathBuf {
    let files =
        std::fs::read_dir(target_dir().with_file_name("release/bundle/deb")).into_iter().flatten().flatten();
    let is_wanted = |name: &str| name.starts_with(product) && name.ends_with(".deb");
    let found = files.filter(|file| file.file_name().to_str().is_some_and(is_wanted)).last();
    found.expect("there is no package: run make package").path()
}

/// Looks on the machine's own PATH, which nothing inside a sandbox sees.
pub(crate) fn find_on_machine(name: &str) -> Option<PathBuf> {
    let path = format!("{}:/usr/sbin:/sbin", env::var("PATH").unwrap_or_default());
    which::which_in(name, Some(path), "/").ok()
}

#[track_caller]
pub(crate) fn machine_tool(name: &str) -> PathBuf {
    let Some(path) = find_on_machine(name) else { panic!("{name} is not installed: run make test") };
    path
}
