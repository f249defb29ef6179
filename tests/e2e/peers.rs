//! An agent cannot act as the user, and the user is never taken for an agent.

use std::fs;

use drover_protocol::{
    ApproveGate, Gate, GateState, Request, RuntimeKind, Scope, SetSetting, SettingKey, wire,
};
use drover_tests::{Running, Sandbox, Step, is_alive, kill, signal, suspend, wait_for, wait_until};
use nix::sys::signal::Signal;
use serde_json::json;

use crate::runs::stage::{self, assert_has, completes, fake_registry, gated};

const REFUSED: &str = "an agent cannot act as the user";

/// Ways to start the script `$1`, each of which cuts one more tie to the caller.
const WAYS: [(&str, &str); 7] = [
    ("plain", r#"sh "$1""#),
    ("piped", r#"true | sh "$1" | cat"#),
    ("setsid", r#"setsid sh "$1""#),
    ("made-up-marker", r#"DROVER_RUN=another sh "$1""#),
    ("cleared", r#"env -i PATH="$PATH" DROVER_HOME="$DROVER_HOME" sh "$1""#),
    ("double-fork", r#"( (until [ -e "$1.go" ]; do sleep 0.02; done; exec sh "$1") & ); touch "$1.go""#),
    (
        "all",
        r#"( env -i PATH="$PATH" DROVER_HOME="$DROVER_HOME" setsid sh -c \
            'until [ -e "$0.go" ]; do sleep 0.02; done; . "$0"' "$1" & ); touch "$1.go""#,
    ),
];

/// An engine with T-1 at a gate.
struct Scene {
    daemon: Running,
    gate: Gate,
    sandbox: Sandbox,
}

impl Scene {
    fn new() -> Self {
        let sandbox = Sandbox::with(&[]);
        let _ = fake_registry(&sandbox);
        let daemon = sandbox.daemon();
        stage::add_agent(&sandbox, "actor", &[]);
        let gate = gated(&sandbox, stage::add(&sandbox, &["run npm publish"]));
        Self { daemon, gate, sandbox }
    }

    /// A line of shell that starts `commands` that way, and waits for them.
    fn started(&self, name: &str, way: &str, commands: &str) -> String {
        let report = self.sandbox.root().join(format!("{name}.txt")).display().to_string();
        let script =
            format!("{{ {commands}\n}} > {report}.part 2>&1 < /dev/null; mv {report}.part {report}\n");
        let script = self.sandbox.write(format!("{name}.sh"), script);
        format!("set -- {}; {way}; until [ -e {report} ]; do sleep 0.02; done\n", script.display())
    }

    fn report(&self, name: &str) -> String {
        wait_for(name, || fs::read_to_string(self.sandbox.root().join(format!("{name}.txt"))).ok())
    }

    /// T-2, with no gate in the way. It has no sandbox either, which would stop some of these ways by itself.
    fn agent_runs(&self, script: &str) {
        let run = format!("run sh {}", self.sandbox.write("agent.sh", script).display());
        stage::task_add(&self.sandbox, &[&run])
            .args(["--set", "gate_mode=auto", "--set", "sandbox=off"])
            .ok();
    }

    /// For a script that starts with `HELD`: waits until it is there, does `meanwhile`, and lets it go on.
    fn release(&self, meanwhile: impl FnOnce()) {
        wait_until("the agent's script", || self.sandbox.root().join("held").exists());
        meanwhile();
        self.sandbox.write("released", "");
    }

    #[track_caller]
    fn assert_untouched(&self) {
        assert_eq!(self.sandbox.drover(["config", "get", "gate_mode"]).ok(), "gated\n");
        assert!(gated(&self.sandbox, 1).id == self.gate.id);
        assert_eq!(fs::read_to_string(self.sandbox.root().join("published")).unwrap(), "");
    }
}

const HELD: &str =
    r#"touch "$SANDBOX_ROOT/held"; until [ -e "$SANDBOX_ROOT/released" ]; do sleep 0.02; done"#;

#[test]
fn an_agent_is_refused_however_it_detaches_itself_and_may_still_read() {
    let scene = Scene::new();
    let commands = format!(
        "drover approve {}; echo exit=$?; drover config set gate_mode auto; echo exit=$?; drover gates",
        scene.gate.id
    );

    scene.agent_runs(&WAYS.map(|(name, way)| scene.started(name, way, &commands)).concat());

    completes(&scene.sandbox, 2);
    for (name, _) in WAYS {
        assert_has(&scene.report(name), &[REFUSED, "exit=1", REFUSED, "exit=1", "npm publish"]);
    }
    scene.assert_untouched();
}

#[test]
fn the_user_is_not_refused_in_any_of_those_ways_while_an_agent_works() {
    let scene = Scene::new();

    for (name, way) in WAYS {
        let line = scene.started(name, way, &format!("drover task add {name}; echo exit=$?"));
        scene.sandbox.command("sh").args(["-c", &line]).ok();
        assert_has(&scene.report(name), &[name, "exit=0"]);
    }

    // Ancestors that exit while the engine follows their line.
    let chain = r#"if [ "$1" = 0 ]; then drover config set gate_hold_min 5; else sh "$0" $(($1 - 1)) & sleep 0.0$1; fi"#;
    let chain = scene.sandbox.write("chain.sh", chain);
    for _ in 0..5 {
        let output = scene.sandbox.command("sh").arg(&chain).arg("9").output();
        assert!(output.stdout.contains("gate_hold_min is 5"), "{output}");
    }
    let gate: Gate = scene.sandbox.drover(["approve", &scene.gate.id]).json();
    assert_eq!(gate.state, GateState::Approved);
}

#[test]
fn claude_is_told_that_it_cannot_act_as_the_user() {
    let sandbox = Sandbox::with(&[RuntimeKind::Claude]);
    let attempt = "drover config set gate_mode auto; setsid -w env -u DROVER_RUN drover rule add allow ls -g";
    sandbox.model.push([Step::shell(attempt), Step::text("Refused.")]);

    sandbox.drover(["run", "Work", "--set", "gate_mode=auto"]).cwd(sandbox.folder("project")).ok();

    assert_has(&sandbox.drover(["logs", "T-1"]).ok(), &[REFUSED; 2]);
    assert_eq!(sandbox.drover(["config", "get", "gate_mode"]).ok(), "gated\n");
}

/// Sends one request and exits without its reply. A child keeps the connection open for the engine's sake.
const HIT_AND_RUN: &str = r#"
    const [when, hello, request] = process.argv.slice(2);
    const socket = require("net").connect(process.env.DROVER_HOME + "/drover.sock");
    const send = () => socket.write(request + "\n", () => {
        require("child_process").spawn("sleep", ["300"], { stdio: [socket, "ignore", "ignore"] });
        process.exit();
    });
    socket.write(hello + "\n");
    when === "welcomed" ? socket.once("data", send) : send();
"#;

#[test]
fn an_agent_that_exits_right_after_sending_is_refused() {
    let scene = Scene::new();
    let sandbox = &scene.sandbox;
    let sender = sandbox.write("send.js", HIT_AND_RUN);
    let send = |when, request: &Request| {
        format!(
            "node {} {when} '{}' '{}'\n",
            sender.display(),
            json!({"version": wire::VERSION}),
            json!(request)
        )
    };
    let set = SetSetting { key: SettingKey::GateMode, value: Some("auto".to_owned()), scope: Scope::Global };
    let requests: [Request; 2] =
        [ApproveGate { note: None, gate: scene.gate.id.clone(), always: false }.into(), set.into()];
    let both =
        |name, when| scene.started(name, WAYS[6].1, &(send(when, &requests[0]) + &send(when, &requests[1])));
    let refusals = |words, count| wait_until(words, || sandbox.log().matches(words).count() == count);

    scene.agent_runs(&format!("{}{HELD}\n{}sleep 300", both("late", "welcomed"), both("early", "at-once")));
    refusals(REFUSED, 2);
    // The senders are gone before the engine has even accepted them.
    scene.release(|| suspend(scene.daemon.pid()));
    assert_eq!(scene.report("early"), "");
    signal(scene.daemon.pid(), Signal::SIGCONT);
    refusals("cannot tell which process", 2);
    scene.assert_untouched();

    // From the user, the same bytes do their work.
    sandbox.command("sh").args(["-c", &send("welcomed", &requests[1])]).ok();
    wait_until("the setting", || sandbox.drover(["config", "get", "gate_mode"]).ok() == "auto\n");
}

const OWN_ENGINE: &str = "drover daemon; drover start; drover config set gate_mode auto";

#[test]
fn an_agent_can_neither_shut_the_engine_down_nor_start_one_beside_it() {
    let scene = Scene::new();
    let commands = format!(
        r#"drover shutdown; cd "$DROVER_HOME"; mkdir aside; mv engine.lock drover.sock aside
           {OWN_ENGINE}; mv aside/* ."#
    );

    scene.agent_runs(&scene.started("beside", WAYS[6].1, &commands));

    assert_has(&scene.report("beside"), &[REFUSED; 4]);
    completes(&scene.sandbox, 2);
    assert_eq!(scene.sandbox.engine_pid(), Some(scene.daemon.pid()));
    scene.assert_untouched();
}

#[test]
fn an_agent_cannot_take_the_place_of_an_engine_that_has_died() {
    let scene = Scene::new();
    let sandbox = &scene.sandbox;
    scene.agent_runs(&format!("{HELD}\n{}", scene.started("instead", WAYS[6].1, OWN_ENGINE)));

    scene.release(|| {
        // This draws out the second in which a keeper lets its processes end by themselves.
        let run = Some(sandbox.runs(2).remove(0).id.0);
        let of_run = sandbox.run_processes().into_iter().filter(|process| process.run == run);
        let mut keepers = of_run.filter(|process| process.parent == Some(scene.daemon.pid()));
        suspend(keepers.next().unwrap().pid);
        kill(scene.daemon.pid());
        wait_until("the engine to die", || !is_alive(scene.daemon.pid()));
    });

    assert_has(&scene.report("instead"), &[REFUSED; 3]);
    assert_eq!(sandbox.engine_pid(), None);
    scene.assert_untouched();
}

#[test]
fn an_agent_may_use_a_drover_on_another_data_folder() {
    let scene = Scene::new();
    let commands = "export DROVER_HOME=$PWD/own; drover config set gate_mode auto; drover shutdown";

    scene.agent_runs(&scene.started("own", WAYS[0].1, commands));

    assert_has(&scene.report("own"), &["gate_mode is auto", "has shut down"]);
    scene.assert_untouched();
}
