//! The one list of ignored files that a build, an install or the system makes again. No checkpoint saves them, and a
//! run may change them unasked. A wrong entry here can lose a user's file, so a name that is in doubt stays out.

/// Folders that only a tool writes in.
const TOOL_FOLDERS: &str = "node_modules bower_components jspm_packages .pnpm-store .venv venv site-packages \
    __pycache__ __pypackages__ .eggs .tox .nox .hypothesis .ipynb_checkpoints .mypy_cache .pytest_cache .ruff_cache \
    .next .nuxt .svelte-kit .angular .vite .turbo .nx .docusaurus .swc .parcel-cache .sass-cache .nyc_output \
    .gradle .cxx .dart_tool .stack-work dist-newstyle elm-stuff .zig-cache zig-cache .direnv cmakefiles \
    deriveddata pods";

/// Folders that a build fills, and in which people now and then keep a file of their own.
const OUTPUT_FOLDERS: &str = "target build _build .build dist obj zig-out vendor .cache .terraform .astro .expo \
    .yarn .output __generated__ coverage htmlcov test-results playwright-report blob-report storybook-static _site";

/// Files by which a cache, a Python environment and a CMake build make themselves known, whatever their folder's name.
pub const OUTPUT_MARKERS: [&str; 3] = ["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"];

const FILES: &str =
    ".ds_store thumbs.db .coverage .eslintcache .stylelintcache next-env.d.ts compile_commands.json a.out";

const EXTENSIONS: &str =
    "o rlib class pyc pyo beam hi tsbuildinfo log pid sock swp swo profraw profdata gcda gcno lcov";

const PRECIOUS_WORDS: &str = "env envrc secret secrets credential credentials password passwords token tokens \
    local pem key keys p12 pfx jks keystore rsa ed25519 tfstate tfvars vars npmrc pypirc netrc db sqlite sqlite3";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Folder {
    /// Everything in it is rebuildable.
    Tool,
    /// Everything in it is rebuildable, except for the precious files at its top.
    Output,
}

fn is_listed(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}

/// Says what kind of rebuildable folder has this name, if any does.
pub fn folder(name: &str) -> Option<Folder> {
    if is_listed(name, TOOL_FOLDERS) || name.ends_with(".egg-info") || name.ends_with(".dSYM") {
        Some(Folder::Tool)
    } else if is_listed(name, OUTPUT_FOLDERS) || name.starts_with("cmake-build-") {
        Some(Folder::Output)
    } else {
        None
    }
}

/// Says whether a file with this name is rebuildable wherever it is.
pub fn is_file(name: &str) -> bool {
    let (stem, extension) = name.rsplit_once('.').unwrap_or_default();
    // Databases keep their newest rows in numbered files, such as `000003.log`.
    let is_journal = extension == "log" && stem.bytes().all(|byte| byte.is_ascii_digit());
    is_listed(name, FILES) || is_listed(extension, EXTENSIONS) && !is_journal
}

/// Says whether a file's name marks it as a key, a local setting or a database.
pub fn is_precious(name: &str) -> bool {
    !is_file(name) && name.split(|c: char| !c.is_alphanumeric()).any(|word| is_listed(word, PRECIOUS_WORDS))
}

/// Judges an ignored path by its names alone. It is relative, and ends in `/` if it is a folder.
pub fn is_path(path: &str) -> bool {
    let (folders, file) = path.rsplit_once('/').unwrap_or(("", path));
    let mut kinds = folders.rsplit('/').map(folder);
    let by_own_folder = match kinds.next().flatten() {
        Some(Folder::Tool) => true,
        Some(Folder::Output) => !is_precious(file),
        None => false,
    };
    by_own_folder || kinds.any(|kind| kind.is_some()) || is_file(file)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_what_a_tool_surely_makes_is_rebuildable() {
        let rebuilt = "node_modules/ web/node_modules/x/.env target/ target/debug/app dist/index.js Pods/ \
            src/a.pyc debug.log tmp/server.log Thumbs.db shop.egg-info/";
        for path in rebuilt.split_whitespace() {
            assert!(super::is_path(path), "{path}");
        }
        let saved = ".env tmp/ tmp/.env tmp/app.db lib/app.db lib/notes.txt build/.env dist/app.db-wal notes build \
            data/ data/000003.log out/results.csv config.js thesis.bak model.obj screenshots/ geocache/";
        for path in saved.split_whitespace() {
            assert!(!super::is_path(path), "{path}");
        }
    }
}
