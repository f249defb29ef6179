//! Shells, and the script files that they run.

use drover_protocol::Risk;

use super::{Programs, named};
use crate::{
    call::Call,
    paths::Zone,
    text::{UNKNOWN, among, file_name},
};

const SHELLS: &str = "sh bash zsh dash ksh ash fish csh tcsh";

pub const PROGRAMS: Programs = &[
    (SHELLS, shell),
    ("source .", |call| {
        if let Some((path, words)) = call.words.split_first() {
            run_file(call, path, words);
        }
    }),
    ("pwsh powershell cmd osascript", |call| {
        call.flag_as(Risk::NotUnderstood, "runs a language that Drover cannot read")
    }),
];

fn shell(call: &mut Call) {
    let words: Vec<_> =
        call.words.iter().map(|word| if word == "+o" { "-o".into() } else { word.clone() }).collect();
    let words: Vec<_> = words.into_iter().filter(|word| !among(word, "+e +x +u")).collect();
    let args = crate::args::Args::leading(&words, "-o -O --rcfile --init-file");
    if args.has("-n") {
        call.changes_nothing();
    } else if args.has("-c --command") {
        call.changes_nothing();
        call.runs_script(args.value("--command").unwrap_or(args.at(0)), args.from(1), call.stdin);
    } else if args.has("-s") || among(args.at(0), "- /dev/stdin") || args.operands.is_empty() {
        call.runs_script(call.stdin, &[&["sh".to_owned()], args.from(0)].concat(), "");
    } else if let Some(text) = call.review.contents(&call.shell, args.at(0)) {
        call.runs_script(&text, &args.operands, call.stdin);
    } else {
        run_file(call, args.at(0), args.from(1));
    }
}

/// The program that a script's first line names.
fn interpreter(text: &str) -> Option<&str> {
    let line = text.strip_prefix("#!")?.lines().next()?;
    line.split_whitespace().map(file_name).find(|word| *word != "env" && !word.starts_with('-'))
}

/// Judges a program that the command has itself written.
pub fn run_if_written(call: &mut Call) -> bool {
    let Some(text) = call.review.contents(&call.shell, call.path).filter(|text| text != UNKNOWN) else {
        return false;
    };
    let start = [interpreter(&text).unwrap_or("sh").to_owned(), call.path.to_owned()];
    call.starts(&[&start, call.words].concat());
    true
}

/// Judges a file that was there before the command: by its name, and by its text if it is a shell script.
pub fn run_file(call: &mut Call, path: &str, words: &[String]) {
    named::program(call, path, words);
    if call.is_rehearsal() || !matches!(call.zone(path), Some(Zone::Folder | Zone::Temp)) {
        return;
    }
    let Some(text) = stored(call, path) else { return };
    if interpreter(&text).is_none_or(|name| among(name, SHELLS)) {
        let arguments = [&[path.to_owned()], words].concat();
        look_inside(call, |call| call.runs_script(&text, &arguments, call.stdin));
    }
}

/// A file's text, as this command or the disk has it.
pub fn stored(call: &mut Call, path: &str) -> Option<String> {
    call.review.contents(&call.shell, path).or_else(|| {
        let path = call.shell.on_this_machine(path).filter(|path| path.starts_with('/'))?;
        let text = call.review.place.disk.read(path.as_ref())?;
        call.review.spend(text.len()).then_some(text)
    })
}

/// Follows a project's own script. Such scripts are full of paths that only they can know, so only what
/// plainly reaches other people counts, and it counts against the command that the agent typed.
pub fn look_inside(call: &mut Call, work: impl FnOnce(&mut Call)) {
    let findings = call.review.findings.len();
    work(call);
    let inside = call.review.findings.split_off(findings);
    call.output = None;
    let outward = |risk| matches!(risk, Risk::Push | Risk::Publish | Risk::Deploy | Risk::RemoteChange);
    if let Some(found) =
        inside.iter().filter(|found| outward(found.concern.risk)).min_by_key(|found| found.concern.risk)
    {
        let why = found.concern.why.trim_end_matches('.');
        call.flag_as(found.concern.risk, &format!("runs a script in which {why}"));
    }
}
