//! The package caches, which are writable so that installs and builds work as they do outside.

use std::{fs, path::Path};

use super::{Folders, Request, make_writable};
use crate::{Access, Plan};

/// Each tool, and its caches under the home folder. They are made if the tool is there and has not run yet.
const CACHES: [(&str, &str); 17] = [
    ("npm", ".npm"),
    ("pnpm", ".local/share/pnpm/store .local/state/pnpm"),
    ("yarn", ".yarn/berry"),
    ("bun", ".bun/install/cache"),
    ("cargo", ".cargo/registry .cargo/git"),
    ("go", "go/pkg"),
    ("mvn", ".m2/repository"),
    ("mvnw", ".m2/repository .m2/wrapper"),
    ("gradle", ".gradle"),
    ("gradlew", ".gradle"),
    ("sbt", ".ivy2/cache .sbt/boot"),
    ("dotnet", ".nuget/packages .local/share/NuGet"),
    ("bundle", ".bundle/cache"),
    ("mix", ".hex/packages"),
    ("dart", ".pub-cache/hosted .pub-cache/hosted-hashes .pub-cache/git .pub-cache/_temp"),
    ("conda", ".conda/pkgs"),
    ("pipenv", ".local/share/virtualenvs"),
];
/// More that are opened only if they exist. Cargo's locks keep it from meeting another Cargo in its cache.
const IF_THERE: &str = ".cargo/.package-cache .cargo/.package-cache-mutate .node-gyp .ccache .pnpm-store";
const IF_THERE_ON_MACOS: &str = "Library/Caches Library/pnpm/store Library/Developer/Xcode/DerivedData";
/// The variables that put a cache or a build's output somewhere else.
const VARIABLES: &str = "npm_config_cache NPM_CONFIG_CACHE YARN_CACHE_FOLDER BUN_INSTALL_CACHE_DIR NODE_COMPILE_CACHE \
    DENO_DIR PLAYWRIGHT_BROWSERS_PATH PIP_CACHE_DIR UV_CACHE_DIR POETRY_CACHE_DIR CARGO_TARGET_DIR GOCACHE GOMODCACHE \
    CCACHE_DIR SCCACHE_DIR NUGET_PACKAGES COMPOSER_CACHE_DIR COPILOT_PKG_CACHE_HOME";
/// What lies among the caches, and is run or obeyed outside.
const NO_CACHES: &str =
    ".gradle/init.d .gradle/init.gradle .gradle/init.gradle.kts .gradle/gradle.properties";
/// How the names start of what shells keep in `~/.cache` and run when they open.
const SHELL_CACHES: [&str; 4] = ["p10k-", "zsh", "oh-my-", "fish"];

pub fn open(plan: &mut Plan, request: &Request, folders: &Folders) {
    let shared = folders.at(".cache");
    make_writable(plan, &shared);
    let mut places = folders.on_path();
    places.push(request.folder.into());
    for (tool, caches) in CACHES {
        let is_installed = places.iter().any(|place| place.join(tool).is_file());
        for cache in caches.split(' ').map(|cache| folders.at(cache)) {
            if is_installed || cache.exists() {
                make_writable(plan, &cache);
            }
        }
    }
    for path in IF_THERE.split(' ') {
        plan.set(folders.at(path), Access::Write);
    }
    for path in IF_THERE_ON_MACOS.split(' ').filter(|_| cfg!(target_os = "macos")) {
        plan.set(folders.at(path), Access::Write);
    }
    for cache in VARIABLES.split_whitespace().filter_map(|variable| folders.named(variable)) {
        if !folders.home.starts_with(&cache) && cache != Path::new("/tmp") {
            make_writable(plan, &cache);
        }
    }
    for path in NO_CACHES.split(' ') {
        plan.set(folders.at(path), Access::Read);
    }
    for entry in fs::read_dir(shared).into_iter().flatten().flatten() {
        if SHELL_CACHES.iter().any(|start| entry.file_name().to_string_lossy().starts_with(start)) {
            plan.set(entry.path(), Access::Read);
        }
    }
}
