//! Interpreters: which code they are given, and which files they edit in place.

use super::{Programs, code, is_known, named};
use crate::{
    args::Args,
    call::Call,
    paths::Touch,
    text::{DOWNLOAD, UNKNOWN, among, file_name},
};

pub const PROGRAMS: Programs = &[
    ("python py pypy ipython", python),
    ("node nodejs tsx ts-node zx vite-node", javascript),
    ("ruby perl", |call| {
        // The suffix of `-i.bak` is not a row of options.
        let bare = |word: &String| match word.split_once("i.") {
            Some((start, _)) if start.starts_with('-') && start.len() < 6 => format!("{start}i"),
            _ => word.clone(),
        };
        let args = Args::leading(&call.words.iter().map(bare).collect::<Vec<_>>(), "-e -E -I -r -M");
        if args.has("-i") {
            call.touch_all(args.from(usize::from(!args.has("-e -E"))), Touch::Edit);
        }
        if !args.has("-c") {
            interpret(call, &args, "-e -E");
        }
    }),
    ("php", |call| match call.leading("-r -d -S -t -c") {
        args if args.has("-l -S -m -i") => {}
        args => interpret(call, &args, "-r"),
    }),
    ("rscript lua julia elixir groovy", |call| interpret(call, &call.leading("-e"), "-e")),
    ("sed gsed", sed),
    ("awk gawk mawk", awk),
    ("yq sd", |call| {
        let args = call.args("");
        match call.name {
            "sd" => call.touch_all(args.from(2), Touch::Edit),
            _ => call.touch_all(args.from(1).last().filter(|_| args.has("-i --inplace")), Touch::Edit),
        }
    }),
];

fn python(call: &mut Call) {
    let own = call.words.iter().take_while(|word| word.starts_with('-') && !among(word, "-m -c -")).count();
    match &call.words[own..] {
        [option, module, ..] if option == "-m" && module == "json.tool" => {}
        [option, module, path] if option == "-m" && module == "venv" => call.touch(path, Touch::Add),
        [option, line @ ..] if option == "-m" => call.starts(line),
        _ => interpret(call, &call.leading("-c -W -X"), "-c"),
    }
}

pub fn javascript(call: &mut Call) {
    let inline = "-e --eval -p --print -pe";
    match call.after("eval") {
        Some([.., text]) => code::judge(call, text),
        _ if call.has_word("--test --check") => {}
        _ => interpret(
            call,
            &call.leading(&format!("{inline} -r --require --import --loader --env-file")),
            inline,
        ),
    }
}

fn interpret(call: &mut Call, args: &Args, inline: &str) {
    if args.has(inline) {
        let text = args.values(inline).collect::<Vec<_>>().join("\n");
        return code::judge(call, &text);
    }
    let path = args.at(0);
    if path.is_empty() || among(path, "- /dev/stdin") {
        code::judge(call, call.stdin);
    } else if is_known(file_name(path)) && !among(path, "test run") {
        call.starts(&args.operands);
    } else if let Some(text) = call.review.contents(&call.shell, path).filter(|text| text != UNKNOWN) {
        code::judge(call, &text);
    } else if path.starts_with(DOWNLOAD) {
        call.review.hidden_code(call.name, path);
    } else {
        call.runs_code_from(path);
        named::program(call, path, args.from(1));
    }
}

fn sed(call: &mut Call) {
    let in_place = |word: &String| {
        word.starts_with("--in-place")
            || word.starts_with('-')
                && word.trim_start_matches(['-', 'E', 'r', 'n', 's', 'z']).starts_with('i')
    };
    let words: Vec<_> =
        call.words.iter().filter(|word| !in_place(word) && !word.is_empty()).cloned().collect();
    let args = Args::parse(&words, "-e --expression -f --file");
    let files = args.from(usize::from(!args.has("-e --expression -f --file")));
    if call.words.iter().any(in_place) {
        call.touch_all(files, Touch::Edit);
    }
    // Only a range of lines is sure to neither write nor run anything.
    if !args.has("-e --expression -f --file")
        && args.at(0).chars().all(|c| c.is_ascii_digit() || ",;$pdq ".contains(c))
    {
        call.changes_nothing();
    }
}

fn awk(call: &mut Call) {
    let args = call.args("-F -v -f -i");
    if args.has("-i") {
        call.touch_all(args.from(1), Touch::Edit);
    }
    let program = args.at(0);
    if program.contains("system") {
        code::judge(call, program);
    } else if program.replace(' ', "").contains("|\"sh") || program.replace(' ', "").contains("|\"bash") {
        call.review.hidden_code(call.name, call.stdin);
    }
}
