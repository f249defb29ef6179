//! Shells, and the script files that they run.

use std::mem::{replace, take};

use drover_protocol::Risk;

use super::{Programs, named};
use crate::{
    Concern,
    call::Call,
    paths::Zone,
    text::{UNKNOWN, among, any_among, file_name, name_words},
};

const INSIDE: &str = "runs a script. In it: ";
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
        call.runs_code_from(args.at(0));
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
    call.runs_code_from(path);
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

/// Follows a project's own script. Such scripts are full of values that only they can know, so only what
/// they plainly do counts, and it counts against the command that the agent typed.
pub fn look_inside(call: &mut Call, work: impl FnOnce(&mut Call)) {
    if !call.may_reread() {
        return;
    }
    let review = &mut *call.review;
    let (before, functions) = (review.findings.len(), take(&mut review.functions));
    let was_inside = replace(&mut review.in_stored_script, true);
    // A script too long to follow uses up its own share of the budget, and is not asked about for that.
    let kept = review.budget - review.budget / 4;
    review.budget -= kept;
    work(call);
    let review = &mut *call.review;
    (review.functions, review.in_stored_script) = (functions, was_inside);
    review.budget += kept;
    call.output = None;

    let is_test = call
        .words
        .iter()
        .map(String::as_str)
        .chain([call.name])
        .any(|word| any_among(&name_words(word), "test tests e2e"));
    let counts = |concern: &Concern| match concern.risk {
        Risk::NotUnderstood | Risk::IgnoredFiles => false,
        Risk::Push | Risk::Publish | Risk::Deploy => true,
        _ => !is_test,
    };
    let inside = review.findings.split_off(before).into_iter().map(|finding| finding.concern);
    if let Some(Concern { risk, why }) = inside.filter(counts).min_by_key(|concern| concern.risk) {
        let innermost = why.rsplit(INSIDE).next().unwrap_or_default().trim_end_matches('.');
        call.flag_as(risk, &format!("{INSIDE}{innermost}"));
    }
}
