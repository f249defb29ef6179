//! Finds out whether bubblewrap holds on this machine, and if not, what the user can do about it.

use std::{
    fs,
    path::Path,
    process::{Command, Stdio},
};

use drover_protocol::display::excerpt;

use crate::{Env, Plan, back_end::Fault};

/// Exits with 0 only if the folder, which is writable outside, is not inside.
const TRIAL: &str = r#"test -d "$0" && test ! -w "$0""#;

/// What the machine says about why a sandbox might not start.
#[derive(Default)]
struct Facts {
    /// Ubuntu lets only programs with an AppArmor profile make a user namespace.
    apparmor_restricts: bool,
    /// The kernel setting that turns user namespaces off, as it has to be set.
    setting_to_change: Option<&'static str>,
    in_container: bool,
}

/// Runs a trial in a sandbox. `folder` is one that this process can write to.
pub(crate) fn probe(env: &Env, folder: &Path) -> Result<(), Fault> {
    let problem = |cause: &str, cure: &str| Err(Fault::new(cause, cure));
    let Ok(words) = super::start_of_command(&Plan { env: env.clone(), ..Plan::default() }) else {
        return problem(
            "bubblewrap is not installed",
            "Install it, for example with `sudo apt install bubblewrap`.",
        );
    };
    let mut trial = Command::new(&words[0]);
    trial.args(&words[1..]).args(["--", "/bin/sh", "-c", TRIAL]).arg(folder).env_clear().stdin(Stdio::null());
    let printed = match trial.output() {
        Ok(output) if output.status.success() => return Ok(()),
        Ok(output) => String::from_utf8_lossy(&output.stderr).trim().to_owned(),
        Err(error) => error.to_string(),
    };
    if printed.is_empty() {
        let cause = format!("{} starts, but does not keep a program from writing", words[0].display());
        return problem(&cause, "Install bubblewrap again, from your system's packages.");
    }
    let (cause, cure) = explain(&Facts::read());
    problem(&format!("{cause} ({})", excerpt(&printed, 200)), &cure)
}

impl Facts {
    fn read() -> Self {
        let setting = |name: &str| fs::read_to_string(format!("/proc/sys/{name}")).unwrap_or_default();
        let switches = [
            ("kernel/unprivileged_userns_clone", "kernel.unprivileged_userns_clone=1"),
            ("user/max_user_namespaces", "user.max_user_namespaces=15000"),
        ];
        Self {
            apparmor_restricts: setting("kernel/apparmor_restrict_unprivileged_userns").trim() == "1",
            setting_to_change: switches
                .iter()
                .find(|(name, _)| setting(name).trim() == "0")
                .map(|(_, cure)| *cure),
            in_container: ["/.dockerenv", "/run/.containerenv"].iter().any(|mark| Path::new(mark).exists()),
        }
    }
}

/// Returns the likeliest cause, and its cure.
fn explain(facts: &Facts) -> (&'static str, String) {
    if let Some(setting) = facts.setting_to_change {
        return (
            "the kernel has user namespaces turned off",
            format!("Turn them on with `sudo sysctl -w {setting}`."),
        );
    }
    let (cause, cure) = if facts.in_container {
        (
            "Drover runs in a container that does not allow it",
            "Start the container with `--privileged`. If the container itself is protection enough, go on without the sandbox.",
        )
    } else if facts.apparmor_restricts {
        (
            "AppArmor does not let Drover make a user namespace",
            "Install Drover from its .deb, which brings the profile. For a build of your own, copy packaging/apparmor to \
             /etc/apparmor.d/drover, put your program's path in it, run `sudo apparmor_parser -r /etc/apparmor.d/drover`, \
             and restart Drover.",
        )
    } else {
        (
            "bubblewrap cannot start",
            "Allow this user to make user namespaces, and check with `bwrap --ro-bind / / true`.",
        )
    };
    (cause, cure.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_cause_has_its_own_cure() {
        let cure = |facts| explain(&facts).1;
        assert!(cure(Facts { apparmor_restricts: true, ..Facts::default() }).contains("apparmor_parser"));
        // A container sees its host's setting for AppArmor.
        assert!(
            cure(Facts { apparmor_restricts: true, in_container: true, ..Facts::default() })
                .contains("container")
        );
        assert!(
            cure(Facts { setting_to_change: Some("a.b=1"), ..Facts::default() }).contains("sysctl -w a.b=1")
        );
        assert!(cure(Facts::default()).contains("user namespaces"));
    }
}
