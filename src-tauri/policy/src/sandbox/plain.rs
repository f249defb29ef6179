//! Programs whose effects the policy fully understands, so that they may go along with an allowed command.

use super::lookups::{is_lookup, jq_reads_more};
use crate::{
    call::Call,
    text::{among, has_gap},
};

/// They take text, and open no file that it names.
const SAY: &str = ": true false echo printf test [ let exit return break continue wait sleep pwd date whoami id uname \
    seq basename dirname which type tr";
const USE_FILES: &str = "cat head tail wc ls stat file du df diff cmp comm cut uniq tac nl column paste grep egrep \
    fgrep tree realpath readlink md5sum sha1sum sha256sum shasum base64 rm rmdir unlink mkdir mktemp touch cp mv ln \
    chmod tee truncate gzip gunzip unzip";
/// What they start is a part of its own.
const START_OTHERS: &str = "sh bash zsh dash command exec nohup nice timeout time stdbuf xargs find";
const GIT_CHANGES: &str = "add commit checkout switch restore reset branch tag stash merge rebase cherry-pick revert \
    pull fetch mv rm clean apply";

/// Says whether a call that has been judged runs none of the project's code and reads no credentials.
pub fn is_plain(call: &Call) -> bool {
    let name = call.name;
    let has_unknown_word = call.words.iter().any(|word| has_gap(word));
    if call.review.has_read_private && (has_unknown_word || has_gap(call.stdin)) {
        return false;
    }
    if among(name, SAY) || is_lookup(name, call.words) {
        return true;
    }
    let is_understood = match name {
        "git" => is_plain_git(call),
        "sed" => call.is_harmless() || only_substitutes(call),
        "jq" => !call.words.iter().any(|word| jq_reads_more(word)),
        "sort" | "rg" => !has_option(call, "--co --pre --hostname-bin"),
        // With nothing to run, these print the environment.
        "env" => call.output.is_some(),
        "set" => !call.words.is_empty(),
        _ if among(name, START_OTHERS) => call.is_harmless(),
        _ => among(name, USE_FILES) || call.is_harmless() && call.words == ["--version"],
    };
    is_understood && (name == "git" || !has_unknown_word) && !names_private_file(call)
}

/// Matches by the start of an option, since most programs accept it cut short.
fn has_option(call: &Call, starts: &str) -> bool {
    call.words.iter().any(|word| starts.split(' ').any(|start| word.starts_with(start)))
}

fn is_plain_git(call: &Call) -> bool {
    let global = call.leading("-C -c");
    let verb = global.at(0);
    let names_program =
        has_option(call, "--upl --rece --exe --ext- ext::") || verb == "ls-remote" && has_option(call, "-u");
    global.has_only("-C --no-pager -P") && !names_program && (call.is_harmless() || among(verb, GIT_CHANGES))
}

/// Says whether `sed` is given one `s` command, without the flags that run it or write a file.
fn only_substitutes(call: &Call) -> bool {
    let args = call.args("");
    let mut script = args.at(0).chars();
    let (Some('s'), Some(delimiter)) = (script.next(), script.next()) else { return false };
    let fields: Vec<_> = script.as_str().split(delimiter).collect();
    args.has_only("-i -E -r -n --in-place")
        && matches!(fields[..], [_, _, flags] if flags.chars().all(|flag| "gipI".contains(flag)))
}

/// The files that the call changes are left out, as each change is judged by itself.
fn names_private_file(call: &Call) -> bool {
    let read = call.words.iter().filter(|word| !call.has_changed(word) && !has_gap(word));
    let paths = read.map(|word| match word.strip_prefix('-') {
        Some(option) => option.find(['/', '~', '.']).map_or(".", |start| &option[start..]),
        None => word,
    });
    paths.chain(["."]).any(|path| call.review.is_private(&call.shell, path))
}
