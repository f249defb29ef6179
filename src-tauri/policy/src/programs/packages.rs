//! JavaScript's package managers, and the scripts in a `package.json`.

use drover_protocol::Risk;
use serde_json::Value;

use super::{Programs, interpreters, is_known, named, scripts};
use crate::{
    args::Args,
    call::Call,
    text::{among, join},
};

pub const PROGRAMS: Programs = &[
    ("npm pnpm yarn bun", manager),
    ("npx pnpx bunx corepack", |call| execute(call, call.words)),
    ("turbo nx lerna rush moon", monorepo),
    ("run-s run-p npm-run-all", |call| {
        call.args("").operands.iter().for_each(|name| script(call, name, &[]))
    }),
    ("semantic-release release-it np gh-pages clean-publish", |call| {
        if !call.has_word("-d") || call.name == "gh-pages" {
            call.flag_unless_rehearsed(Risk::Publish);
        }
    }),
    ("changeset changesets vsce ovsx jsr", |call| call.flag_on("publish, unpublish", Risk::Publish)),
];

const VALUED: &str =
    "--prefix -C --dir --cwd --workspace --filter -F --registry --loglevel --tag --otp --userconfig";
const PUBLISHES: &str = "publish, unpublish, deprecate, undeprecate, dist-tag|dist-tags|tag add|set|rm|remove, \
    owner add|rm|remove, access set|grant|revoke|public|restricted, token create|revoke, team|org create|destroy|add|rm|set";
const OWN: &str = "install i ci add remove rm uninstall un update up upgrade ls list view info show outdated audit why \
    init create link unlink pack version pkg cache config dedupe prune rebuild search explain whoami store pm set";

fn manager(call: &mut Call) {
    let valued = if call.name == "npm" { format!("{VALUED} -w") } else { VALUED.to_owned() };
    let args = call.leading(&valued);
    args.values("--prefix -C --dir --cwd").for_each(|directory| call.shell.enter(directory));
    let (verb, rest) = (args.at(0), args.from(1));
    let is_global = call.has_word("-g --global global");
    if call.after(PUBLISHES).is_some() {
        return call.flag_unless_rehearsed(Risk::Publish);
    }
    match verb {
        "exec" | "x" | "dlx" => execute(call, rest),
        "workspace" => call.starts(&[&[call.name.to_owned()], args.from(2)].concat()),
        "workspaces" | "recursive" | "npm" => {
            let rest = rest.iter().skip_while(|word| *word == "foreach" || word.starts_with('-')).cloned();
            call.starts(&[call.name.to_owned()].into_iter().chain(rest).collect::<Vec<_>>());
        }
        "run" | "run-script" => {
            let args = Args::leading(rest, &valued);
            script_or_program(call, &args.operands);
        }
        _ if call.name == "bun" && args.has("-e --eval -p") => interpreters::javascript(call),
        _ if is_global && call.has_word("uninstall remove rm un") => call.flag(Risk::OutsideFolder),
        "config" | "set" if call.has_word("set delete") && !call.has_word("--location=project project") => {
            if call.name != "yarn" {
                call.flag(Risk::OutsideFolder);
            }
        }
        "version" => script(call, verb, &[]),
        _ if verb.is_empty() || among(verb, OWN) => {}
        _ => script_or_program(call, &args.operands),
    }
}

/// All but npm fall back on a program of that name.
fn script_or_program(call: &mut Call, line: &[String]) {
    let Some((name, words)) = line.split_first() else { return };
    script(call, name, words);
    if call.name != "npm" && (is_known(name) || name.contains('/')) {
        call.starts(line);
    }
}

fn script(call: &mut Call, name: &str, words: &[String]) {
    named::task(call, name);
    let package = scripts::stored(call, "package.json").and_then(|text| serde_json::from_str(&text).ok());
    let package: Value = package.unwrap_or_default();
    let words = join(words.strip_prefix(&["--".to_owned()]).unwrap_or(words));
    for (stage, words) in [("pre", ""), ("", &words), ("post", "")] {
        if let Some(text) = package["scripts"][format!("{stage}{name}")].as_str() {
            call.runs_code_from("package.json");
            scripts::look_inside(call, |call| call.runs(&format!("{text} {words}")));
        }
    }
}

/// Starts a package's program, as in `npx prisma@5 migrate`.
pub fn execute(call: &mut Call, words: &[String]) {
    let mut args = Args::leading(words, "-p --package -c --call --from --with --python --spec --filter -w");
    if let Some(text) = args.value("-c --call") {
        return call.runs(text);
    }
    if let Some(package) = args.operands.first_mut() {
        let end = package.rfind('@').filter(|at| *at > 0).unwrap_or(package.len());
        let name = package[..end].trim_start_matches('@').trim_end_matches("/cli").trim_end_matches("-tools");
        *package = name.to_owned();
    }
    call.starts(&args.operands);
}

fn monorepo(call: &mut Call) {
    if let Some(rest) = call.after("exec") {
        return call.runs(&Args::leading(rest, "--scope").operands.join(" "));
    }
    if call.name == "lerna"
        && call.after("version").is_some()
        && !call.has_word("--no-push --no-git-tag-version")
    {
        return call.flag(Risk::Push);
    }
    let args = call.args("--filter -F --scope -p --projects -t --target --targets");
    let tasks = args.operands.iter().map(String::as_str).chain(args.values("-t --target --targets"));
    if !among(args.at(0), "g generate") {
        tasks.for_each(|name| named::task(call, name));
    }
}
