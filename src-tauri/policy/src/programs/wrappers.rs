//! Programs that start another program.

use drover_protocol::Risk;

use super::Programs;
use crate::{call::Call, text::among};

pub const PROGRAMS: Programs = &[
    ("nohup setsid unbuffer chronic busybox builtin noglob nocorrect", |call| plain(call, "", 0)),
    ("exec", |call| plain(call, "-a", 0)),
    ("nice ionice stdbuf caffeinate", |call| plain(call, "-n -c -i -o -e -t -w --adjustment", 0)),
    ("timeout gtimeout taskset chrt", |call| plain(call, "-s -k --signal --kill-after", 1)),
    ("time strace ltrace valgrind", |call| {
        call.touch_all(call.leading("-f -o -e").value("-o"), crate::paths::Touch::Overwrite);
        plain(call, if call.name == "time" { "-f -o" } else { "-o -e -p -s" }, 0);
    }),
    ("xvfb-run dbus-run-session fakeroot unshare proxychains torsocks ccache sccache shx", |call| {
        call.starts(&call.leading("-s -n -f -e --server-args").operands);
    }),
    ("command", |call| match call.leading("") {
        args if args.has("-v -V") => {
            call.changes_nothing();
            call.prints(format!("/usr/bin/{}", args.at(0)));
        }
        _ => plain(call, "", 0),
    }),
    ("env cross-env", env),
    ("dotenv env-cmd", |call| call.starts(&call.leading("-e -f -v -c").operands)),
    ("sudo doas pkexec su runuser gosu chroot run0", sudo),
    ("watch entr", |call| call.runs(&call.leading("-n --interval").operands.join(" "))),
    ("flock script", |call| match call.words.iter().position(|word| word == "--command" || is_c(word)) {
        Some(at) => call.runs(call.words.get(at + 1).map_or("", String::as_str)),
        None => call.starts(call.leading("-w -E --timeout").from(1)),
    }),
    ("hyperfine concurrently", |call| {
        let args = call.args("-w -r -n -c --warmup --runs --names --export-json --export-markdown");
        args.operands.iter().for_each(|text| call.runs(&text.replace("npm:", "npm run ")));
    }),
    ("nodemon watchexec nix-shell", |call| {
        let args = call.leading("-x --exec -e --ext --exts -w --watch --run --command -p");
        let all = call.args("-x --exec --run --command");
        all.values("-x --exec --run --command").for_each(|text| call.runs(text));
        if call.name == "watchexec" {
            call.runs(&args.operands.join(" "));
        }
    }),
    ("tmux screen", |call| {
        let args = call.args("-s -t -n -c -S -x -y -L");
        let words =
            args.from(usize::from(call.name == "tmux")).iter().filter(|word| !among(word, "Enter C-m"));
        match &words.cloned().collect::<Vec<_>>()[..] {
            [text] => call.runs(text),
            _ if call.name == "screen" => call.starts(&call.leading("-S").operands),
            line => call.starts(line),
        }
    }),
];

fn is_c(word: &str) -> bool {
    word.starts_with('-') && !word.starts_with("--") && word.ends_with('c')
}

fn plain(call: &mut Call, valued: &str, own_operands: usize) {
    call.changes_nothing();
    let args = call.leading(valued);
    let line = args.from(own_operands);
    call.starts(line.strip_prefix(&["--".to_owned()]).unwrap_or(line));
}

/// Starts a line that may begin with `NAME=value` words.
pub fn with_variables(call: &mut Call, line: &[String]) {
    let mut line = line;
    while let [first, rest @ ..] = line
        && (among(first, "- --") || call.shell.assign(first, true))
    {
        line = rest;
    }
    if !line.is_empty() {
        call.starts(line);
    }
}

fn env(call: &mut Call) {
    let args = call.leading("-u --unset -C --chdir -S --split-string");
    call.changes_nothing();
    args.values("-C --chdir").for_each(|directory| call.shell.enter(directory));
    match args.value("-S --split-string") {
        Some(text) => call.runs(&format!("{text} {}", crate::text::join(&args.operands))),
        None => with_variables(call, &args.operands),
    }
}

fn sudo(call: &mut Call) {
    // In a container it gives nothing that is this machine's.
    if call.shell.mounts.is_none() {
        call.flag(Risk::Privileges);
    }
    let args = call.leading("-u -g -p -C -D -h --user --group");
    match call.args("-c --command").value("-c --command").filter(|_| among(call.name, "su runuser")) {
        Some(text) => call.runs(text),
        None => with_variables(call, args.from(usize::from(among(call.name, "su gosu chroot")))),
    }
}
