//! Which ignored files can be made again, going by their names.

use std::path::Path;

use crate::text::{among, any_among, name_words};

/// Dependencies, build output and caches, without the leading dot.
const REBUILT_DIRECTORIES: &str = "node_modules bower_components jspm_packages vendor deps pods carthage \
    target build _build builds dist dist-newstyle out output bin obj lib lib64 es esm cjs pkg debug release gen \
    generated __generated__ deriveddata venv virtualenv site-packages __pycache__ __pypackages__ eggs tox nox \
    hypothesis ipynb_checkpoints next nuxt svelte-kit astro angular vite turbo nx expo docusaurus vitepress \
    swc yarn pnpm-store gradle cxx dart_tool stack-work zig-out elm-stuff terraform bundle direnv coverage \
    htmlcov nyc_output test-results playwright-report blob-report reports storybook-static site _site public \
    tmp temp scratch log logs cmakefiles wheels screenshots artifacts";

const REBUILT_EXTENSIONS: &str = "o a so d dll dylib exe obj lib rlib class jar war pyc pyo pyd whl egg egg-info \
    gem beam hi wasm map js mjs cjs css tsbuildinfo log out tmp temp pid sock lock orig rej swp swo bak old prof \
    profraw profdata gcda gcno lcov test snap tgz aux toc ds_store coverage eslintcache dsym";

const SECRET_WORDS: &str = "env envrc secret secrets credential credentials password passwords token tokens \
    local pem key keys p12 pfx jks keystore rsa ed25519 tfstate tfvars vars npmrc pypirc netrc db sqlite sqlite3";

fn is_directory(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(b"/")
}

fn last(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn is_build_directory(name: &str) -> bool {
    let name = name.trim_start_matches('.').to_lowercase();
    among(&name, REBUILT_DIRECTORIES)
        || name.ends_with("cache")
        || ["build-", "dist-", "cmake-build", "bazel-", "venv", "target-"]
            .iter()
            .any(|start| name.starts_with(start))
}

/// Keys, settings and databases, for which even a small edit cannot be taken back.
pub fn is_secret(relative: &Path) -> bool {
    !is_directory(relative)
        && any_among(&name_words(&last(relative)), SECRET_WORDS)
        && !is_rebuildable(relative)
}

/// `relative` is below the working folder, and ends in `/` if it is a directory.
pub fn is_rebuildable(relative: &Path) -> bool {
    let name = last(relative);
    let words = name_words(&name);
    let secret = any_among(&words, SECRET_WORDS);
    // Sources live in some of these too, as in `lib/.env`, so there they only vouch for ordinary files.
    let vouches = |directory: &str| {
        is_build_directory(directory) && !(secret && among(directory, "lib pkg bin public site"))
    };
    if relative.iter().any(|part| vouches(&part.to_string_lossy())) {
        return true;
    }
    match name.rsplit_once('.') {
        _ if is_directory(relative) && among(&name, "env .env") => true,
        _ if among(
            &name,
            "thumbs.db next-env.d.ts package-lock.json pnpm-lock.yaml compile_commands.json",
        ) =>
        {
            true
        }
        _ if secret => name.ends_with(".log"),
        Some((_, extension)) if among(extension, REBUILT_EXTENSIONS) => true,
        _ if any_among(&words, "generated gen coverage junit tmp temp output out log") => true,
        Some(_) => name.ends_with('~') || name.ends_with(".d.ts"),
        // An ignored file with no extension is nearly always a compiled program.
        None => !is_directory(relative) && !among(&name, "data uploads storage backups notes config"),
    }
}
