//! Tasks, scripts and unknown programs, of which only the name says what they do.

use drover_protocol::Risk;

use crate::{
    call::Call,
    paths::Touch,
    text::{among, any_among, file_name, has_gap, name_words},
};

const ONLY_LOOKS: &str = "test tests spec specs e2e check lint verify validate dry dryrun plan status list ls show \
    help notes local simulate diff info logs describe get view watch analyze generate gen";
const BUILDS: &str = "build assemble bundle compile install package run prepare clean debug profile";
const DATA: &str =
    "db database databases schema tables data migrate migration migrations ecto prisma fixtures redis";
const DESTROYS: &str = "drop reset wipe truncate purge flush destroy nuke fresh refresh rollback revert undo down \
    downgrade delete restore recreate replant clear";
const CHANGES: &str = "migrate migration migrations seed sync apply up upgrade update restart backfill import load \
    rollback reset delete purge rotate scale";

/// Whether the text names an environment that other people rely on.
pub fn is_live(text: &str) -> bool {
    any_among(&name_words(text), "prod production prd staging live")
}

/// The risk in a name such as `db:reset`, `deploy-staging.sh` or `publishPlugins`.
fn risk_in(name: &str) -> Option<Risk> {
    let words = name_words(name);
    let has = |list| any_among(&words, list);
    // In `deploy:test` it is where the deployment goes.
    let to_test = words.first().is_some_and(|first| first == "deploy")
        && words.last().is_some_and(|last| last == "test");
    if has(ONLY_LOOKS) && !has("and then") && !to_test {
        None
    } else if has(DATA) && has(DESTROYS) || has("dropdb resetdb flushdb") {
        Some(Risk::Database)
    } else if has("deploy redeploy undeploy rollout ship promote provision teardown destroy") {
        Some(Risk::Deploy)
    } else if has("publish unpublish upload") || has("release") && (!has(BUILDS) || has("and")) {
        Some(Risk::Publish)
    } else if has("push") && !has("pre") {
        Some(if has(DATA) { Risk::Database } else { Risk::Push })
    } else if is_live(name) && has(CHANGES) {
        Some(if has(DATA) { Risk::Database } else { Risk::Deploy })
    } else {
        None
    }
}

/// Judges a task or a script by its name, and by the environment it is pointed at.
pub fn task(call: &mut Call, name: &str) {
    if !call.may_reread() || call.is_rehearsal() {
        return;
    }
    if has_gap(name) {
        return call.flag(Risk::NotUnderstood);
    }
    let settings = call.shell.exported().map(|(_, value)| value).chain(call.words.iter().map(String::as_str));
    let live = settings.filter(|word| !word.contains('/') && !word.starts_with("--prod")).any(is_live);
    if let Some(risk) = risk_in(name).or_else(|| risk_in(&format!("{name} prod")).filter(|_| live)) {
        call.flag(risk);
    }
}

/// Judges a program by its own name and its subcommands.
pub fn program(call: &mut Call, path: &str, words: &[String]) {
    let is_command =
        |word: &&String| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || ":_-".contains(c));
    let operands = words.iter().filter(|word| !word.starts_with('-'));
    let commands: Vec<_> = operands.filter(is_command).take(3).map(String::as_str).collect();
    let name = file_name(path);
    let name = if among(name.split('.').next().unwrap_or_default(), "main index run") {
        file_name(path.strip_suffix(name).unwrap_or_default())
    } else {
        name
    };
    task(call, &format!("{name} {}", commands.join(" ")).replace(crate::text::is_gap, ""));
}

/// Judges the options by which most programs are told where to write.
pub fn outputs(call: &mut Call) {
    let options = "-o -out --out --output --outfile --outDir --out-dir --outdir --output-dir";
    let args = call.args(options);
    let is_path = |path: &&str| path.starts_with(['/', '.']);
    call.touch_all(args.values(options).filter(is_path), Touch::Add);
    if args.has("--write --fix --in-place") {
        call.touch_all(args.operands.iter().map(String::as_str).filter(is_path), Touch::Add);
    }
}

pub fn unknown(call: &mut Call) {
    outputs(call);
    program(call, call.name, call.words);
    // An installed program with such a subcommand is most often the client of some service.
    let verbs = "delete del destroy drop purge wipe terminate revoke submit";
    let mut commands = call.words.iter().take(4).filter(|word| !word.contains(['/', '.', ' ']));
    if commands.any(|word| name_words(word).first().is_some_and(|verb| among(verb, verbs))) {
        call.flag_unless_rehearsed(Risk::RemoteChange);
    }
    // It may be a wrapper that is not listed.
    let runs = "git rm sudo sh bash kubectl terraform npm docker aws gh psql curl ssh";
    if let Some(at) = call.words.iter().position(|word| word == "--").filter(|at| at + 1 < call.words.len())
        && super::is_known(&call.words[at + 1])
    {
        call.starts(&call.words[at + 1..]);
    } else if let Some(at) = call.words.iter().position(|word| among(word, runs)) {
        call.starts(&call.words[at..]);
    }
    call.output = None;
}
