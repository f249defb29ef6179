//! Git. A checkpoint holds the working tree, but not remotes, branches, stashes or ignored files.

use drover_protocol::Risk;

use super::Programs;
use crate::{
    args::Args,
    call::Call,
    paths::{Touch, Zone},
    text::{NAME, among, has_gap, is_marker, join},
};

pub const PROGRAMS: Programs = &[
    ("git hub", git),
    ("svn p4 cvs", |call| call.flag_on("commit, ci, submit, import", Risk::Push)),
    ("git-push", |call| call.flag(Risk::Push)),
    ("git-filter-repo bfg", |call| call.flag(Risk::History)),
];

const READS: &str = "status diff log show blame annotate grep ls-files ls-tree ls-remote rev-parse rev-list describe \
    shortlog cat-file show-ref show-branch for-each-ref merge-base name-rev check-ignore check-attr count-objects \
    diff-tree diff-files diff-index range-diff cherry whatchanged verify-commit verify-tag var version help fsck \
    verify-pack show-index check-ref-format check-mailmap patch-id request-pull get-tar-commit-id stripspace";
const EVERYDAY: &str = "add commit merge pull cherry-pick revert mv rm apply am restore notes archive bundle \
    format-patch sparse-checkout update-index hash-object write-tree commit-tree read-tree merge-tree maintenance \
    repack rerere symbolic-ref difftool mergetool pack-refs pack-objects index-pack commit-graph multi-pack-index \
    merge-file mktree mktag checkout-index interpret-trailers fast-export bugreport diagnose stage column mailinfo";
const VALUED: &str = "-m --message -F -b -B -c -C -e --exclude -x --exec --onto -s --source -o --output --depth \
    --branch --file --format --sort --contains --points-at --author --grep -S -G -X --filter --push-option";

fn git(call: &mut Call) {
    let global = call.leading("-C -c --git-dir --work-tree --namespace --config-env");
    global.values("-C").for_each(|directory| call.shell.enter(directory));
    let mut redirected: Vec<String> = global.values("--git-dir --work-tree").map(str::to_owned).collect();
    redirected.extend(
        ["GIT_DIR", "GIT_WORK_TREE"].iter().filter_map(|name| call.shell.get(name)).map(str::to_owned),
    );
    for (key, value) in global.values("-c").filter_map(|setting| setting.split_once('=')) {
        configure(call, key, value);
    }
    for name in ["GIT_SSH_COMMAND", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR", "GIT_PAGER", "GIT_EXTERNAL_DIFF"] {
        if let Some(text) = call.shell.get(name).filter(|text| !text.is_empty()).map(str::to_owned) {
            call.shell.export(name, "");
            call.runs_script(&text, &[], "");
        }
    }
    call.output = None;
    let (verb, words) = (global.at(0), global.from(1));
    let valued = match verb {
        "branch" | "tag" => "-m --message --format --sort",
        "clean" => "-e --exclude",
        _ => VALUED,
    };
    let args = Args::parse(words, valued);
    if verb.is_empty()
        || words.first().is_some_and(|first| among(first, "--help -h"))
        || only_reads(verb, &args)
    {
        call.touch_all(args.value("--output"), Touch::Overwrite);
        if global.values("-c").all(|setting| setting.starts_with("color.") || setting.ends_with("=cat")) {
            call.changes_nothing();
        }
        return print(call, verb, &args);
    }
    if verb.contains(is_marker) || global.has("--config-env") {
        return call.flag(Risk::NotUnderstood);
    }
    if !among(verb, "clone init config push archive") {
        redirected.push(".".to_owned());
        // Git changes the repository that it stands in.
        redirected.retain(|path| !matches!(call.zone(path), Some(Zone::Folder | Zone::Temp)));
        call.touch_all(&redirected, Touch::Add);
    }
    let is_scratch = call.zone(".") == Some(Zone::Temp) && call.shell.mounts.is_none();
    if loses_history(verb, &args) && !is_scratch {
        call.flag(Risk::History);
    }
    change(call, verb, &args, words);
}

fn only_reads(verb: &str, args: &Args) -> bool {
    let first = args.at(0);
    match verb {
        "branch" | "tag" => {
            let lists = args.has("-l --list --contains --merged --no-merged --points-at");
            (first.is_empty() || lists)
                && !args.has("-d -D --delete -m -M -f -u --unset-upstream --set-upstream-to")
        }
        "remote" => first.is_empty() || among(first, "show get-url"),
        "stash" | "worktree" | "notes" => among(first, "list show"),
        "submodule" | "lfs" => first.is_empty() || among(first, "status summary ls-files env"),
        "replace" => first.is_empty() || args.has("-l --list"),
        "reflog" => !among(first, "expire delete drop") && !has_gap(first),
        "config" => {
            args.has("--get --get-all --get-regexp -l --list")
                || among(first, "get list")
                || args.operands.len() == 1 && !args.has("--unset --unset-all --remove-section")
        }
        "clean" | "push" | "prune" => args.has("-n --dry-run") && !args.has("--no-dry-run"),
        _ => among(verb, READS) && !args.has("-O --open-files-in-pager"),
    }
}

fn print(call: &mut Call, verb: &str, args: &Args) {
    if args.has("--show-toplevel") && call.zone(".") == Some(Zone::Folder) {
        let folder = call.review.roots.top.to_string_lossy().into_owned();
        call.prints(folder);
    } else if verb == "ls-files"
        && args.has("-o --others")
        && (args.has("-i --ignored") || !args.has("--exclude-standard"))
    {
        call.prints("**/*");
    } else if args.has("--git-dir --git-common-dir --absolute-git-dir") {
        call.prints(".git");
    } else if among(verb, "ls-files rev-parse describe branch merge-base rev-list")
        || args.has("--name-only -l")
    {
        call.prints(NAME);
    }
}

fn loses_history(verb: &str, args: &Args) -> bool {
    let first = args.at(0);
    let forced = args.has("-f --force");
    match verb {
        "filter-branch" | "filter-repo" | "prune" => !args.has("--analyze --dry-run"),
        "reset" => args.has("--hard") && !(first.is_empty() || among(first, "HEAD @")),
        "branch" => args.has("-D -C") || args.has("-M") && args.operands.len() > 1 || forced,
        "tag" => args.has("-d --delete") || forced,
        "stash" => among(first, "drop clear") || has_gap(first),
        "reflog" => true,
        "gc" => args.value("--prune").is_some_and(|when| among(when, "now all")),
        "update-ref" | "replace" => true,
        "checkout" | "switch" => args.has("-B -C --force-create") && !args.operands.is_empty(),
        "worktree" => first == "remove" && forced && !args.at(1).starts_with("/tmp/"),
        _ => false,
    }
}

fn change(call: &mut Call, verb: &str, args: &Args, words: &[String]) {
    let first = args.at(0);
    match verb {
        "push" | "send-pack" | "http-push" | "send-email" => call.flag(Risk::Push),
        "lfs" | "subtree" | "svn" | "p4" | "flow"
            if crate::text::any_among(&args.operands, "push dcommit submit publish") =>
        {
            call.flag(Risk::Push);
        }
        "lfs" if first == "migrate" && args.at(1) != "info" => call.flag(Risk::History),
        "clean" if args.has("-x -X") => {
            let here = [".".to_owned()];
            let paths = if args.operands.is_empty() { &here } else { &args.operands[..] };
            paths.iter().for_each(|path| call.touch(path, Touch::Clean));
        }
        "clone" => call.touch(args.operands.get(1).map_or(".", String::as_str), Touch::Add),
        "init" => call.touch(if first.is_empty() { "." } else { first }, Touch::Add),
        "worktree" if among(first, "add move") => call.touch(args.at(1), Touch::Add),
        "archive" | "format-patch" => call.touch_all(args.value("-o --output"), Touch::Add),
        "config" => {
            if args.has("--global --system") {
                call.flag(Risk::OutsideFolder);
            } else if call.zone(".") != Some(Zone::Folder) {
                call.touch(".", Touch::Add);
            }
            call.touch_all(args.value("--file"), Touch::Edit);
            let at = usize::from(first == "set");
            configure(call, args.at(at), args.at(at + 1));
        }
        "rebase" => args.values("-x --exec").for_each(|text| call.runs(text)),
        "bisect" if first == "run" => call.starts(&words[1..]),
        "submodule" if first == "foreach" => {
            let rest = words
                .iter()
                .skip_while(|word| *word != "foreach")
                .skip(1)
                .skip_while(|word| word.starts_with('-'));
            call.runs(&rest.cloned().collect::<Vec<_>>().join(" "));
        }
        _ if among(verb, EVERYDAY) => {}
        "branch" | "tag" | "stash" | "reset" | "checkout" | "switch" | "fetch" | "remote" | "clean"
        | "gc" | "lfs" | "bisect" | "submodule" | "subtree" | "worktree" | "reflog" | "prune"
        | "update-ref" | "replace" | "filter-branch" | "filter-repo" => {}
        _ => alias(call, verb, words),
    }
}

/// Remembers an alias, and judges a setting that is a command.
fn configure(call: &mut Call, key: &str, value: &str) {
    let key = key.to_lowercase();
    if let Some(name) = key.strip_prefix("alias.") {
        call.review.git_aliases.insert(name.to_owned(), value.to_owned());
    } else if among(
        &key,
        "core.pager core.editor core.sshcommand core.fsmonitor sequence.editor diff.external",
    ) {
        call.runs_script(value, &[], "");
    }
}

fn alias(call: &mut Call, verb: &str, words: &[String]) {
    let name = verb.to_lowercase();
    match call.review.git_aliases.get(&name).cloned().or_else(|| stored_alias(call, &name)) {
        Some(text) => {
            let text = text.strip_prefix('!').map_or_else(|| format!("git {text}"), str::to_owned);
            call.runs(&format!("{text} {}", join(words)));
        }
        None => call.flag_as(Risk::NotUnderstood, "is an alias or an extension that Drover does not know"),
    }
}

fn stored_alias(call: &mut Call, name: &str) -> Option<String> {
    let own = format!("{}/.git/config", call.review.roots.top.display());
    [".git/config", &own, "~/.gitconfig", "~/.config/git/config"].iter().find_map(|path| {
        let text = super::scripts::stored(call, path)?;
        let section =
            text.split_once("[alias]")?.1.lines().take_while(|line| !line.trim_start().starts_with('['));
        let (_, value) =
            section.filter_map(|line| line.split_once('=')).find(|(key, _)| key.trim() == name)?;
        let value = value.trim();
        Some(
            value
                .strip_prefix('"')
                .and_then(|value| value.strip_suffix('"'))
                .unwrap_or(value)
                .replace("\\\"", "\""),
        )
    })
}
