//! Programs that pick files and run a command on each.

use super::Programs;
use crate::{
    args::Args,
    call::Call,
    paths::Touch,
    text::{NAME, UNKNOWN, among, has_gap},
};

pub const PROGRAMS: Programs =
    &[("find gfind", find), ("fd fdfind", fd), ("xargs", xargs), ("parallel", parallel)];

/// The wildcards that `find`'s tests narrow it to. If one alternative has no name, it is everything.
fn names(tests: &[String]) -> Vec<String> {
    let (mut names, mut named, mut all, mut negated, mut depth) = (Vec::new(), 0, false, false, 0);
    let mut words = tests.iter();
    while let Some(word) = words.next() {
        match word.as_str() {
            "-name" | "-iname" | "-path" | "-ipath" => {
                let name =
                    words.next().map_or("*", |name| name.trim_start_matches("./").trim_start_matches("*/"));
                if !negated {
                    names.push(name.to_owned());
                    named += 1;
                }
            }
            "-empty" if !negated => {
                names.push(NAME.to_owned());
                named += 1;
            }
            "(" => depth += 1,
            ")" => depth -= 1,
            "-prune" if words.as_slice().first().is_some_and(|next| among(next, "-o -or")) => {
                names.truncate(names.len().saturating_sub(named));
                named = 0;
                words.next();
            }
            "-o" | "-or" if depth == 0 => all |= std::mem::take(&mut named) == 0,
            "-exec" | "-execdir" | "-ok" => drop(words.find(|word| among(word, "; +"))),
            _ => {}
        }
        negated = among(word, "! -not") || negated && depth > 0 && word != ")";
    }
    if all || named == 0 { vec!["*".to_owned()] } else { names }
}

fn find(call: &mut Call) {
    let words = &call.words[call.words.iter().take_while(|word| among(word, "-H -L -P -E")).count()..];
    let (roots, tests) =
        words.split_at(words.iter().take_while(|word| !word.starts_with(['-', '(', '!'])).count());
    let here = [".".to_owned()];
    let roots = if roots.is_empty() { &here } else { roots };
    let shallow = tests.windows(2).any(|pair| pair == ["-maxdepth", "1"]);
    let names = names(tests);
    if !call.review.spend(roots.len().saturating_mul(names.len()).saturating_mul(call.words.concat().len())) {
        return;
    }
    let below = |root, name: &String| {
        if shallow && name != "*" { format!("{root}/{name}") } else { format!("{root}/**/{name}") }
    };
    let found: Vec<_> =
        roots.iter().flat_map(|root| names.iter().map(move |name| below(root, name))).collect();
    call.changes_nothing();
    let mut rest = tests.iter();
    while let Some(word) = rest.next() {
        match word.as_str() {
            "-delete" => call.touch_all(&found, Touch::Delete),
            "-fprint" | "-fprint0" | "-fprintf" | "-fls" => call.touch_all(rest.next(), Touch::Overwrite),
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let line: Vec<_> = rest.by_ref().take_while(|word| !among(word, "; +")).cloned().collect();
                found.iter().for_each(|path| each(call, &line, "{}", path));
            }
            _ => {}
        }
    }
    if call.output.is_none() {
        call.prints(found.join("\n") + "\n");
    }
}

/// Starts the line with the item in place of the mark.
fn each(call: &mut Call, line: &[String], mark: &str, item: &str) {
    if call.review.spend(line.iter().map(|word| word.len() + word.matches(mark).count() * item.len()).sum()) {
        let line: Vec<_> = line.iter().map(|word| word.replace(mark, item)).collect();
        let output = Call::run(call.review, &line, call.shell.clone(), "");
        call.prints(output);
    }
}

fn fd(call: &mut Call) {
    let at = call
        .words
        .iter()
        .position(|word| among(word, "-x -X --exec --exec-batch"))
        .unwrap_or(call.words.len());
    let args = Args::parse(&call.words[..at], "-e -t -E -d --extension --type --exclude --max-depth");
    let name = match args.value("-e --extension") {
        _ if !args.has("-I -u --no-ignore --unrestricted") => NAME.to_owned(),
        Some(extension) => format!("**/*.{extension}"),
        None => format!("**/*{}*", args.at(0).replace(['\\', '^', '$'], "")),
    };
    let path = format!("{}/{name}", args.operands.get(1).map_or(".", String::as_str));
    call.changes_nothing();
    match call.words.get(at + 1..) {
        Some(line) => each(call, &with_mark(line), "{}", &path),
        None => call.prints(path),
    }
}

fn with_mark(line: &[String]) -> Vec<String> {
    let mark = (!line.iter().any(|word| word.contains("{}"))).then(|| "{}".to_owned());
    line.iter().cloned().chain(mark).collect()
}

fn xargs(call: &mut Call) {
    let args = call.leading("-I -J -n -P -L -d -s -S -R -E -a --max-args --max-procs --delimiter --arg-file");
    let input = args.value("-a --arg-file").map_or_else(|| call.stdin.to_owned(), |file| call.read(file));
    let input = if input.trim().is_empty() { UNKNOWN } else { &input };
    call.changes_nothing();
    match args.value("-I -J --replace").or(args.has("-i --replace").then_some("{}")) {
        _ if args.operands.is_empty() => call.prints(input),
        Some(mark) => input.lines().for_each(|item| each(call, &args.operands, mark, item.trim())),
        None => {
            let items = shlex::split(input).unwrap_or_else(|| vec![UNKNOWN.to_owned()]);
            let output = Call::run(call.review, &[args.operands, items].concat(), call.shell.clone(), "");
            call.prints(output);
        }
    }
}

fn parallel(call: &mut Call) {
    let args = call.leading("-j --jobs -n -N --halt --timeout");
    let mut parts = args.operands.splitn(2, |word| word == ":::");
    let line = parts.next().unwrap_or_default();
    let items: Vec<_> = match parts.next() {
        Some(items) => items.iter().map(String::as_str).collect(),
        None => call.stdin.lines().collect(),
    };
    let script = with_mark(line).join(" ");
    for item in items {
        let item = if has_gap(item) && !line.is_empty() { "\"$item\"" } else { item };
        if call.review.spend(script.len().saturating_mul(item.len())) {
            call.runs_script(&script.replace("{}", item), &[], "");
        }
    }
}
