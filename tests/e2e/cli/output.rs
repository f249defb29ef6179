//! Text from agents and users stays text.

use drover_protocol::Entry;
use drover_tests::Sandbox;

use crate::runs::stage::{self, assert_has, scripted};

const HOSTILE: &str = "\u{1b}]0;title\u{7}\u{1b}[2Jplain\u{8}\u{9b}\u{7f}text";

#[test]
fn no_view_passes_on_an_escape_or_a_control_character() {
    let sandbox = scripted();
    sandbox.set_env("CLICOLOR_FORCE", "1");
    let directives =
        ["think", "stderr", "print", "run echo", "say"].map(|verb| format!("{verb} '{HOSTILE}'"));
    let mut seen = vec![stage::run(&sandbox, &directives.each_ref().map(String::as_str)).ok()];
    sandbox.drover(["send", "1", &format!("do: fail 401 {HOSTILE}")]).ok();
    sandbox.settled(1);
    let runs = sandbox.runs(1);
    let logs = [0, 1].map(|run| format!("logs {}", runs[run].id));
    for view in ["status", "status 1", "report 1", "thread 1", "events 1", "task show 1", &logs[0], &logs[1]]
    {
        seen.push(sandbox.drover(view.split(' ')).ok());
        seen.push(sandbox.drover(view.split(' ')).arg("--json").ok());
    }
    let gate = stage::gated(&sandbox, stage::add(&sandbox, &[&format!("pretend git push '{HOSTILE}'")]));
    for view in ["gates", "gates --json", "inbox", "inbox --json", "status 2", &format!("deny {}", gate.id)] {
        seen.push(sandbox.drover(view.split(' ')).ok());
    }
    seen.push(sandbox.drover(["logs", HOSTILE]).refused());
    seen.push(sandbox.drover(["status", HOSTILE]).output().exited(2).stderr);

    for text in seen {
        let own_styles = ["0", "1", "2", "31", "32", "33", "36"].map(|code| format!("\u{1b}[{code}m"));
        let text = own_styles.iter().fold(text, |text, style| text.replace(style, ""));
        assert!(text.contains("plain") && text.chars().all(|c| c == '\n' || !c.is_control()), "{text:?}");
    }
    let said = Entry::Text { text: format!("'{HOSTILE}'"), continues: false };
    assert!(sandbox.transcript(&runs[0].id).iter().any(|event| event.entry == said));
}

#[test]
fn a_reader_that_leaves_early_is_no_error_but_a_full_disk_is() {
    let sandbox = scripted();
    let shell = |line: &str| sandbox.command("bash").args(["-o", "pipefail", "-c", line]).output();
    let run = shell("drover run 'do: flood 30000' | head -1").exited(0);
    assert_eq!(run.stderr, "");
    let id = sandbox.runs(1).remove(0).id;
    for command in
        [format!("logs {id}"), format!("logs {id} --json"), "--help".into(), "completions zsh".into()]
    {
        assert_eq!(shell(&format!("drover {command} | head -c 1")).exited(0).stderr, "");
    }
    assert_has(&shell("drover task list >/dev/full").exited(1).stderr, &["could not be written"]);
}

#[test]
fn csv_cells_are_never_formulas_and_no_price_is_not_zero() {
    let sandbox = Sandbox::with(&[]);
    stage::add_agent(&sandbox, "actor", &[]);
    sandbox.drover(["project", "add", "--name", "=SUM(1,\"2\")"]).arg(sandbox.folder("project")).ok();
    stage::run(&sandbox, &["usage 1000000 2000"]).ok();
    let csv = || sandbox.drover(["usage", "--by", "Project", "--csv"]).ok();

    let heading =
        "project,runs,working_ms,input_tokens,output_tokens,cache_read_tokens,cache_write_tokens,cost_usd,";
    assert_has(&csv(), &[heading, "\n\"'=SUM(1,\"\"2\"\")\",1,", ",1000000,2000,0,0,8.080000,false,true\n"]);
    assert_has(&sandbox.drover(["usage"]).ok(), &["actor", "1,000,000", "2,000", "$8.08 (a guess)"]);

    sandbox.drover(["price", "set", "scripted", "--input", "$3", "--output", "15"]).ok();
    assert_has(&csv(), &[",1000000,2000,0,0,3.030000,false,false\n"]);
    sandbox.drover(["price", "reset", "scripted"]).ok();
    assert_has(&sandbox.drover(["price", "list"]).ok(), &["scripted", "unpriced"]);
}
