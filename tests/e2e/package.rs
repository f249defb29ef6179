//! The Debian package.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use drover_tests::{Cmd, Desktop, Sandbox, Window, binary, text, workspace_root};

use crate::runs::stage;

/// Bundles as `make package` does, but from copies: the bundler writes into the binary, which other tests are running.
fn bundle(sandbox: &Sandbox) -> PathBuf {
    let debug = sandbox.folder("target/debug");
    sandbox.command("cp").args(["drover", "drover-desktop"].map(binary)).arg(&debug).ok();
    let bundler = Cmd::from(Command::new(workspace_root().join("scripts/package"))).arg("debug");
    bundler.env("CARGO_TARGET_DIR", sandbox.folder("target")).ok();
    let made = fs::read_dir(debug.join("bundle/deb")).unwrap().map(|entry| entry.unwrap().path());
    made.into_iter().find(|path| path.extension().is_some_and(|extension| extension == "deb")).unwrap()
}

fn brings_its_apparmor_profile_where_that_is_understood(sandbox: &Sandbox, installed: &Path) {
    let profile = installed.join("etc/apparmor.d/drover");
    let after = |script: &str, step: &str| {
        sandbox.command(installed.join("DEBIAN").join(script)).arg(step).env("DPKG_ROOT", installed).ok();
        fs::read_to_string(&profile).ok()
    };
    assert_eq!(after("postinst", "configure"), None);
    sandbox.write(installed.join("etc/apparmor.d/abi/4.0"), "");
    assert!(after("postinst", "configure").unwrap().contains("userns,"));
    assert!(after("postrm", "upgrade").is_some());
    assert_eq!(after("postrm", "remove"), None);
}

#[test]
fn the_package_holds_both_binaries_and_its_launcher_opens_the_window() {
    let sandbox = Sandbox::with(&[]);
    let (deb, installed) = (bundle(&sandbox), sandbox.folder("installed"));
    let depends = sandbox.tool("dpkg-deb").arg("--field").arg(&deb).arg("Depends").ok();
    assert!(depends.contains("libwebkit2gtk-4.1") && depends.contains("appindicator3"), "{depends}");
    assert!(depends.contains("bubblewrap"), "{depends}");
    sandbox.tool("dpkg-deb").arg("--raw-extract").arg(&deb).arg(&installed).ok();
    brings_its_apparmor_profile_where_that_is_understood(&sandbox, &installed);
    let launcher = fs::read_to_string(installed.join("usr/share/applications/Drover.desktop")).unwrap();
    let entry = |key: &str| launcher.lines().find_map(|line| line.strip_prefix(key)).unwrap();
    assert!(installed.join(format!("usr/share/icons/hicolor/128x128/apps/{}.png", entry("Icon="))).is_file());
    for script in [
        "bash-completion/completions/drover",
        "zsh/vendor-completions/_drover",
        "fish/vendor_completions.d/drover.fish",
    ] {
        assert!(
            fs::read_to_string(installed.join("usr/share").join(script)).unwrap().contains("checkpoints")
        );
    }

    let window = Window::launch(Desktop::start(&sandbox), &installed.join("usr/bin").join(entry("Exec=")));
    drover_tests::wait_until("the app's engine", || sandbox.engine_pid().is_some());

    // The packaged command reaches the app's engine, whose keeper is that same command.
    stage::add_agent(&sandbox, "actor", &[]);
    let drover = sandbox.command(installed.join("usr/bin/drover"));
    drover.args(["run", "Packaged and working"]).cwd(sandbox.folder("project")).ok();
    window.wait_for(text("Packaged and working"));
}
