//! The app opens and works outside the checkout, from the package's files and from `cargo install`.

use std::{fs, os::unix::fs::symlink, path::Path, process::Command};

use drover_protocol::{RuntimeKind, Status};
use drover_tests::{Desktop, Sandbox, Step, Window, package, target_dir, text, wait_for, workspace_root};

fn the_app_opens_and_claude_completes_a_task(bin: &Path) {
    let sandbox = Sandbox::with(&[RuntimeKind::Claude]);
    // Nothing of the checkout's own build may take part.
    fs::remove_file(sandbox.bin().join("drover")).unwrap();
    symlink(bin.join("drover"), sandbox.bin().join("drover")).unwrap();
    let (repo, app) = (sandbox.repo("repo"), bin.join("drover-desktop"));
    sandbox.model.push([Step::shell("echo installed > made"), Step::text("The file is made.")]);

    let window = Window::launch(Desktop::start(&sandbox), &app);
    let status = || sandbox.command("drover").arg("status").json::<Status>().engine;
    let engine = wait_for("the app's engine", || status().pid);
    assert_eq!(fs::read_link(format!("/proc/{engine}/exe")).unwrap(), app.canonicalize().unwrap());
    sandbox.command("drover").args(["run", "Make a file"]).cwd(&repo).ok();
    assert_eq!(fs::read_to_string(repo.join("made")).unwrap(), "installed\n");
    window.wait_for(text("Make a file"));
}

/// With no deadline, as a build takes minutes.
fn run(command: &mut Command) {
    assert!(command.status().unwrap().success(), "{command:?} failed");
}

#[test]
fn from_the_package() {
    let root = tempfile::tempdir().unwrap();
    run(Command::new("dpkg-deb").arg("--extract").arg(package("Drover")).arg(root.path()));
    the_app_opens_and_claude_completes_a_task(&root.path().join("usr/bin"));
}

/// Builds the last commit's pages and binaries. It shares the target folder, so no library is compiled again.
#[test]
fn with_cargo_from_git() {
    // Cargo takes even Drover's own libraries from there, so they must be those of the commit.
    let mut git = Command::new("git");
    let changed = git.args(["status", "--porcelain", "src-tauri"]).current_dir(workspace_root()).output();
    assert!(changed.unwrap().stdout.is_empty(), "commit the changes in src-tauri first");

    let (root, url) = (tempfile::tempdir().unwrap(), format!("file://{}", workspace_root().display()));
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["install", "--locked", "--git", &url, "drover-desktop", "--root"]).arg(root.path());
    // Libraries that `make release` has compiled were compiled without clippy.
    cargo.env_remove("RUSTC_WORKSPACE_WRAPPER");
    run(cargo.arg("--target-dir").arg(target_dir().parent().unwrap()).current_dir(root.path()));
    the_app_opens_and_claude_completes_a_task(&root.path().join("bin"));
}
