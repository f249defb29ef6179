//! Programs that write, move and delete the files that they are given.

use super::Programs;
use crate::{
    args::Args,
    call::Call,
    paths::{Touch, Zone},
    text::{UNKNOWN, file_name},
};

pub const PROGRAMS: Programs = &[
    ("rm unlink shred srm trash trash-put rimraf del del-cli", |call| all(call, "-n -s", 0, Touch::Delete)),
    ("rmdir mkdir touch mkfifo", |call| all(call, "-m -d -t -r", 0, Touch::Add)),
    ("chown chgrp chattr setfacl", |call| all(call, "", 1, Touch::Add)),
    ("chmod", |call| {
        let mode_is_option = call.words.iter().any(|word| word.starts_with('-') && word.contains(['x', 'w']));
        all(call, "", usize::from(!mode_is_option), Touch::Add);
    }),
    ("truncate", |call| all(call, "-s --size -r", 0, Touch::Overwrite)),
    ("cp mv install ditto", copy),
    ("ln", link),
    ("tee sponge", |call| {
        let args = call.args("");
        args.operands.iter().for_each(|path| call.write(path, call.stdin, args.has("-a --append")));
        call.prints(call.stdin);
    }),
    ("dd", |call| {
        call.touch_all(call.words.iter().filter_map(|word| word.strip_prefix("of=")), Touch::Overwrite)
    }),
    ("tar bsdtar gtar", tar),
    ("unzip", |call| match call.args("-d -x") {
        args if args.has("-l -p -t -v -Z") => call.changes_nothing(),
        args => call.touch(args.value("-d").unwrap_or("."), Touch::Add),
    }),
    ("zip", |call| {
        let args = call.args("-x");
        call.touch(args.at(0), Touch::Add);
        call.touch_all(args.from(1).iter().filter(|_| args.has("-m")), Touch::Delete);
    }),
    ("gzip gunzip bzip2 bunzip2 xz unxz zstd", |call| {
        if !call.args("").has("-c --stdout -l -t") {
            all(call, "", 0, Touch::Add);
        }
    }),
    ("patch", |call| {
        let args = call.args("-p -i -d -o --directory");
        call.touch(args.value("-d --directory").unwrap_or("."), Touch::Add);
        call.touch_all(args.value("-o").or(Some(args.at(0))), Touch::Edit);
    }),
];

fn all(call: &mut Call, valued: &str, from: usize, touch: Touch) {
    let args = call.args(valued);
    call.touch_all(args.from(from), touch);
}

/// The sources, and where they go.
fn ends(args: &Args) -> Option<(&[String], &str)> {
    match args.value("-t --target-directory") {
        Some(directory) => Some((&args.operands, directory)),
        None => args.operands.split_last().map(|(last, sources)| (sources, last.as_str())),
    }
}

fn copy(call: &mut Call) {
    let args = call.args("-t --target-directory -m -o -g -S");
    if call.name == "install" && args.has("-d") {
        return call.touch_all(&args.operands, Touch::Add);
    }
    let Some((sources, to)) = ends(&args) else { return };
    let keeps = args.has("-n --no-clobber -b --backup");
    let touch = if keeps { Touch::Add } else { Touch::Overwrite };
    call.touch(to, touch);
    for source in sources {
        let inside = format!("{to}/{}", file_name(source));
        if call.zone(to) == Some(Zone::Folder) && !source.contains('*') {
            call.touch(&inside, touch);
        }
        if let Some(text) =
            call.review.contents(&call.shell, source).filter(|text| call.review.spend(text.len()))
        {
            call.review.written.extend([to, &inside].map(|path| (call.shell.key(path), text.clone())));
        }
        if call.name == "mv" {
            call.touch(source, if call.zone(to) == Some(Zone::Folder) { Touch::Move } else { Touch::Delete });
        }
    }
}

fn link(call: &mut Call) {
    let args = call.args("-t --target-directory");
    let (source, at) = match ends(&args) {
        Some(([source, ..], at)) => (source.as_str(), at),
        Some(([], source)) => (source, file_name(source)),
        None => return,
    };
    // The link itself is replaced, not what it points to.
    let replaces = args.has("-f --force") && !at.ends_with(['/', '.']);
    call.touch(at, if replaces { Touch::Move } else { Touch::Add });
    let key = call.shell.key(at);
    let from =
        key.parent().map_or(UNKNOWN.into(), |parent| parent.join(source).to_string_lossy().into_owned());
    if !at.ends_with(['/', '.']) {
        call.review
            .links
            .insert(key, if source.starts_with(crate::text::is_gap) { source.to_owned() } else { from });
    }
}

fn tar(call: &mut Call) {
    let mut words = call.words.to_vec();
    if let Some(first) = words.first_mut().filter(|first| !first.starts_with('-')) {
        first.insert(0, '-');
    }
    let args = Args::parse(&words, "-f --file -C --directory --exclude -T");
    if args.has("-x --extract") && !args.has("-O") {
        call.touch(args.value("-C --directory").unwrap_or("."), Touch::Add);
    } else if args.has("-c --create -r -u") {
        call.touch_all(args.value("-f --file").filter(|file| *file != "-"), Touch::Add);
        call.touch_all(args.operands.iter().filter(|_| args.has("--remove-files")), Touch::Delete);
    } else {
        call.changes_nothing();
    }
}
