//! Programs that only read, and what they print where that matters to the next command.

use super::Programs;
use crate::{
    call::Call,
    paths::Touch,
    text::{NAME, UNKNOWN, among, derived_from, file_name, has_gap, unescape},
};

const LOOK: &str = ": true false test [ let exit return break continue wait sleep set shopt umask ulimit hash type \
    export declare typeset local readonly jobs printenv stat file du df free uptime ps pgrep pidof lsof ss netstat top diff cmp comm cut tr rev tac nl od \
    hexdump strings column fold fmt paste join expand jq base64 base32 less more man help tree readelf objdump nm \
    ldd otool dig nslookup host ping locale getconf groups lscpu lsblk sw_vers zcat zgrep bc expr yes tput clear \
    md5sum sha1sum sha256sum shasum cksum cloc tokei";

pub const PROGRAMS: Programs = &[
    (LOOK, |call| call.changes_nothing()),
    ("date whoami id uname arch nproc hostname seq wc uuidgen", |call| says(call, NAME)),
    ("pwd", |call| says(call, &call.shell.cwd.clone())),
    ("echo", echo),
    ("printf", |call| says(call, &printf(call.words))),
    ("cat bat", |call| pass_on(call, &call.args("").operands)),
    ("head tail", |call| match call.args("-n -c") {
        args if args.has("-c") => call.changes_nothing(),
        args => pass_on(call, &args.operands),
    }),
    ("sort uniq", sort),
    ("grep egrep fgrep rg ag ack", grep),
    ("ls", ls),
    ("which", |call| says(call, &format!("/usr/bin/{}", call.args("").at(0)))),
    ("basename dirname realpath readlink", path_part),
    ("mktemp", mktemp),
];

fn says(call: &mut Call, text: &str) {
    call.changes_nothing();
    call.prints(text);
}

fn echo(call: &mut Call) {
    let (options, words) =
        call.words.split_at(call.words.iter().take_while(|word| among(word, "-n -e -E -ne -en")).count());
    let has = |letter| options.iter().any(|option| option.contains(letter));
    let text = if has('e') { unescape(&words.join(" ")) } else { words.join(" ") };
    says(call, &(text + if has('n') { "" } else { "\n" }));
}

pub fn printf(words: &[String]) -> String {
    let words = words.strip_prefix(&["--".to_owned()]).unwrap_or(words);
    let Some((format, values)) = words.split_first() else { return String::new() };
    if format.len().saturating_mul(values.len()) > 1 << 20 {
        return UNKNOWN.to_owned();
    }
    let (format, mut values, mut text) = (unescape(format), values.iter(), String::new());
    loop {
        let left = values.len();
        let mut chars = format.chars();
        while let Some(c) = chars.next() {
            match (c == '%').then(|| chars.find(|c| c.is_alphabetic() || *c == '%')) {
                None | Some(Some('%')) => text.push(c),
                Some(Some('b')) => text.extend(values.next().map(|value| unescape(value))),
                Some(_) => text.extend(values.next().map(String::as_str)),
            }
        }
        if values.len() == 0 || values.len() == left {
            return text.replace('\0', "\n");
        }
    }
}

/// Prints some or all of the lines of its input.
fn pass_on(call: &mut Call, files: &[String]) {
    says(call, if files.is_empty() { call.stdin } else { "" });
    for file in files {
        let text = call.read(file);
        if call.review.spend(text.len()) {
            call.prints(text);
        }
    }
}

fn sort(call: &mut Call) {
    let args = call.args("-o --output -k -t -f -S -T");
    let second = args.operands.get(1).filter(|_| call.name == "uniq").map(String::as_str);
    call.touch_all(args.value("-o --output").or(second), Touch::Overwrite);
    pass_on(call, &args.operands);
}

fn grep(call: &mut Call) {
    let args = call.args("-e -f -A -B -C -m -g -t --glob --type --include --exclude --exclude-dir --pre");
    let files = args.from(usize::from(!args.has("-e -f --files")));
    if let Some(program) = args.value("--pre") {
        call.starts(&[program.to_owned()]);
    } else if args.has("-l -L --files --files-with-matches") {
        says(
            call,
            &if files.is_empty() {
                NAME.to_owned()
            } else {
                files.iter().map(|path| format!("{path}/{NAME}\n")).collect()
            },
        );
    } else if args.has("-c") {
        says(call, NAME);
    } else if args.has("-o -r -R") {
        call.changes_nothing();
    } else {
        pass_on(call, files);
    }
}

fn ls(call: &mut Call) {
    let args = call.args("");
    let all = if args.has("-a -A") { "**" } else { "*" };
    let listed =
        |path: &String| if path.contains('*') || args.has("-d") { path.clone() } else { all.to_owned() };
    let names: Vec<_> = args.operands.iter().map(listed).collect();
    says(call, &if names.is_empty() { all.to_owned() } else { names.join("\n") });
}

fn path_part(call: &mut Call) {
    let args = call.args("-s");
    let path = args.at(0);
    let text = match call.name {
        "basename" if has_gap(path) || path.contains('*') => NAME.to_owned(),
        "basename" => file_name(path).strip_suffix(args.at(1)).unwrap_or(file_name(path)).to_owned(),
        "dirname" => match path.trim_end_matches('/').rsplit_once('/') {
            Some(("", _)) => "/".to_owned(),
            Some((directory, _)) => directory.to_owned(),
            None if has_gap(path) => derived_from(path),
            None => ".".to_owned(),
        },
        _ => call.shell.absolute(path),
    };
    says(call, &text);
}

fn mktemp(call: &mut Call) {
    let args = call.args("-p --suffix");
    let directory = match (args.value("-p --tmpdir"), args.at(0).rsplit_once('/')) {
        (Some(directory), _) | (_, Some((directory, _))) => directory,
        _ => call.shell.get("TMPDIR").unwrap_or(UNKNOWN),
    };
    let path = format!("{directory}/tmp.{NAME}");
    call.touch(&path, Touch::Add);
    call.prints(path);
}
