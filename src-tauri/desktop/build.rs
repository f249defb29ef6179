//! Builds the window's pages along with the app, so that `cargo install` needs nothing done first.

fn main() {
    #[cfg(feature = "desktop")]
    {
        ui::build();
        tauri_build::build();
    }
    if has_packed_relocations() {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
    println!("cargo::rerun-if-changed=src-tauri/desktop/build.rs");
}

/// Says whether the target's C library reads packed relocations, as glibc does from 2.36. Unpacked, they are 2 MB that
/// every process reads as it starts.
fn has_packed_relocations() -> bool {
    let is_native = std::env::var("HOST") == std::env::var("TARGET");
    let asked = std::process::Command::new("getconf").arg("GNU_LIBC_VERSION").output();
    let version =
        asked.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
    let minor = version.trim().split('.').nth(1).and_then(|minor| minor.parse::<u32>().ok());
    is_native && minor.is_some_and(|minor| minor >= 36)
}

#[cfg(feature = "desktop")]
mod ui {
    use std::{fs, process::Command};

    /// Never `ui/dist`, which this script writes.
    const SOURCES: [&str; 5] = ["src", "index.html", "package-lock.json", "tsconfig.json", "vite.config.ts"];

    pub fn build() {
        SOURCES.iter().for_each(|source| println!("cargo::rerun-if-changed=ui/{source}"));
        let changed = |path: &str| fs::metadata(path).and_then(|file| file.modified()).ok();
        if changed("ui/node_modules/.package-lock.json") < changed("ui/package-lock.json") {
            npm(&["ci", "--ignore-scripts", "--no-audit", "--no-fund"]);
        }
        npm(&["run", "build"]);
    }

    fn npm(args: &[&str]) {
        let status =
            Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" }).args(args).current_dir("ui").status();
        let status =
            status.expect("building Drover's window needs Node.js 20 or later, with npm on the PATH");
        assert!(status.success(), "`npm {}` failed in ui/", args.join(" "));
    }
}
