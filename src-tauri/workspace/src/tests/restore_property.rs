//! Random trees and edits. What is ignored is worked out apart from the code under test, by plain git
//! in an empty repository. `DROVER_SEEDS=100..500` tries other seeds.

use std::{
    collections::BTreeSet,
    ffi::OsStr,
    fs,
    os::unix::{
        ffi::OsStrExt,
        fs::{PermissionsExt, symlink},
    },
    path::{Path, PathBuf},
};

use drover_protocol::RestorePreview;
use fastrand::Rng;

use super::world::{Entry, FILE_BYTES, Tree, World, files, repositories, restore};

/// Few names, for files and folders alike, so that one often takes the place of the other.
const NAMES: [&[u8]; 11] = [
    b"a",
    b"b",
    b"build",
    b"x.log",
    b"note.txt",
    b".env",
    "résumé 日本.txt".as_bytes(),
    b"-dash *[x]",
    b":colon",
    b"line\nbreak",
    if cfg!(target_os = "linux") { b"latin\xe9" } else { b"latin" },
];
const RULES: [&str; 10] =
    [".env", "*.log", "build/", "build", "/a", "b/*", "*.txt", "!note.txt", "!x.log", "*"];
const ATTRIBUTES: [&str; 3] =
    ["* text=auto\n", "* text eol=crlf ident\n", "* working-tree-encoding=UTF-16\n"];

#[test]
fn restore_gives_back_the_checkpoint_and_undo_what_was_there() {
    let chosen = std::env::var("DROVER_SEEDS").ok().map(|seeds| {
        let (from, to) = seeds.split_once("..").expect("DROVER_SEEDS is FROM..TO");
        Vec::from_iter(from.parse().unwrap()..to.parse().unwrap())
    });
    for seed in chosen.unwrap_or_else(|| (0..16).collect()) {
        println!("seed {seed}");
        try_seed(seed);
    }
}

fn try_seed(seed: u64) {
    let random = &mut Rng::with_seed(seed);
    let world = World::new("mkdir part ../outside; echo kept > ../outside/a; git init -q --bare ../judge");
    let folder = &if seed % 4 == 3 { world.project.join("part") } else { world.project.clone() };
    (0..20).for_each(|_| edit(random, &world, folder));
    world.sh(match seed % 4 {
        0 => "",
        1 => "git init -q; git add -A --ignore-errors 2>/dev/null || true",
        _ => {
            "git init -q; mkdir .git/info; echo '* -working-tree-encoding' > .git/info/attributes
            echo 1 > stashed; git add -f stashed; commit start; echo 2 > stashed; git stash -q
            echo 3 > staged; git add -f staged; git config core.autocrlf true"
        }
    });
    // Random edits never reach into it, but its files and its history are lost in each round.
    world.sh_in(folder, "git init -q nested; cd nested; echo 1 > kept.c; commit nested");
    let nested_head = world.sh_in(folder, "git -C nested rev-parse HEAD");
    let tracked = world.sh_in(folder, "git ls-files -z 2>/dev/null || true");
    let tracked: BTreeSet<_> = tracked.split('\0').collect();
    let store = world.checkpoints.of(folder);
    let users_git = || {
        let mut all = repositories(&world.project);
        all.retain(|path, _| path.starts_with(".git"));
        all
    };
    let users_git_at_first = users_git();
    let outside = || {
        let mut beside = files(&world.project);
        beside.retain(|path, _| !world.project.join(path).starts_with(folder));
        (beside, files(&world.home.join("outside")))
    };
    let outside_at_first = outside();

    for round in 0..2 {
        (0..8).for_each(|_| edit(random, &world, folder));
        let (then, target) = (files(folder), store.take(&format!("round {round}")).unwrap().snapshot);
        (0..random.usize(1..20)).for_each(|_| edit(random, &world, folder));
        fs::remove_dir_all(folder.join("nested")).unwrap();
        let now = files(folder);

        let preview = store.preview(&target).unwrap();
        assert_eq!(files(folder), now, "a preview changes nothing");
        let (done, undo) = restore(&store, &target);
        assert_eq!(done, preview);
        assert_eq!(world.sh_in(folder, "cd nested; git status -s; git rev-parse HEAD"), nested_head);
        let restored = files(folder);
        for (name, tree) in [("then", &then), ("now", &now), ("restored", &restored)] {
            let rule = |(path, entry): (&PathBuf, &Entry)| match entry {
                Entry::File { bytes, .. } if path.ends_with(".gitignore") => format!("{path:?}: {bytes:?}"),
                _ => format!("{path:?}"),
            };
            println!("{name}: {}", Vec::from_iter(tree.iter().map(rule)).join(", "));
        }

        let paths: BTreeSet<_> = then.keys().chain(now.keys()).chain(restored.keys()).collect();
        let [out_then, out_now] = [&then, &now].map(|tree| out_of_reach(&world, tree, &paths, &tracked));
        for &path in &paths {
            let (was, is, became) = (then.get(path), now.get(path), restored.get(path));
            let name = path.to_string_lossy().into_owned();
            if was.is_none() && out_now.contains(path) && path.ends_with("x.log") {
                assert_eq!(became, is, "{path:?} is rebuildable, and must be left");
            }
            assert!(became == was || became == is, "{path:?} is from neither moment");
            assert_eq!(done.write.contains(&name), became != is && became.is_some(), "{path:?} in {done:?}");
            assert_eq!(done.delete.contains(&name), became != is && became.is_none(), "{path:?} in {done:?}");
            if became != was {
                let in_the_way =
                    |other: &PathBuf| other != path && (other.starts_with(path) || path.starts_with(other));
                let excused = out_then.contains(path)
                    || was.is_none() && out_now.contains(path)
                    || restored.keys().any(in_the_way);
                assert!(excused, "{path:?} should have been restored: {done:?}");
                assert!(lists(&done, &name), "{path:?} was left without a word: {done:?}");
            }
        }

        let (undone, _) = restore(&store, &undo);
        let mut back = files(folder);
        // A file that came back into a rebuildable place is now a rebuildable file like any other.
        back.retain(|path, _| {
            now.contains_key(path) || !(may_be_rebuilt(path) && lists(&undone, &path.to_string_lossy()))
        });
        assert_eq!(back, now, "{undone:?}");
        world.sh_in(folder, "echo 1 > nested/kept.c");
    }
    assert!(users_git() == users_git_at_first, "the user's repository changed");
    assert_eq!(outside(), outside_at_first);
}

fn lists(done: &RestorePreview, name: &str) -> bool {
    done.left.iter().any(|left| left.path == name || left.path.ends_with('/') && name.starts_with(&left.path))
}

fn may_be_rebuilt(path: &Path) -> bool {
    path.ends_with("x.log") || path.parent().is_some_and(|folder| folder.iter().any(|part| part == "build"))
}

/// Those of `paths` that are oversize in `tree`, or are rebuildable, untracked and ignored by its rules.
fn out_of_reach(
    world: &World,
    tree: &Tree,
    paths: &BTreeSet<&PathBuf>,
    tracked: &BTreeSet<&str>,
) -> BTreeSet<PathBuf> {
    let rules = tempfile::tempdir_in(&world.home).unwrap();
    let mut found = BTreeSet::new();
    for (path, entry) in tree {
        let Entry::File { bytes, .. } = entry else { continue };
        if path.ends_with(".gitignore") {
            fs::create_dir_all(rules.path().join(path).parent().unwrap()).unwrap();
            fs::write(rules.path().join(path), bytes).unwrap();
        } else if bytes.len() > FILE_BYTES {
            found.insert(path.clone());
        }
    }
    let asked = paths.iter().flat_map(|path| [b"./", path.as_os_str().as_bytes(), b"\0"].concat());
    fs::write(world.home.join("asked"), Vec::from_iter(asked)).unwrap();
    let ask =
        "git --git-dir ../judge --work-tree . check-ignore --no-index -z --stdin < ../asked || [ $? = 1 ]";
    let ignored = world.sh_in(rules.path(), ask);
    let ignored: BTreeSet<_> = ignored.split('\0').filter_map(|path| path.strip_prefix("./")).collect();
    let is_ignored = |name: &str| ignored.contains(name) && !tracked.contains(name);
    found.extend(
        paths
            .iter()
            .filter(|path| may_be_rebuilt(path) && is_ignored(&path.to_string_lossy()))
            .map(|&path| path.clone()),
    );
    found
}

fn edit(random: &mut Rng, world: &World, folder: &Path) {
    let existing: Vec<_> = files(folder).into_keys().filter(|path| !path.starts_with("nested")).collect();
    let is_content = |path: &&PathBuf| !path.file_name().unwrap().as_bytes().starts_with(b".git");
    let content =
        random.choice(Vec::from_iter(existing.iter().filter(is_content))).map(|path| folder.join(path));
    let mut path = folder.to_owned();
    for _ in 0..random.usize(0..3) {
        path.push(OsStr::from_bytes(NAMES[random.usize(..4)]));
    }
    let named = path.join(OsStr::from_bytes(random.choice(NAMES).unwrap()));
    let clear = |path: &Path| {
        let mut at = folder.to_owned();
        for part in path.parent().unwrap().strip_prefix(folder).unwrap() {
            at.push(part);
            let _ = fs::remove_file(&at);
            fs::create_dir_all(&at).unwrap();
        }
        let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
    };
    let write = |path: &Path, bytes: &[u8]| {
        clear(path);
        fs::write(path, bytes).unwrap();
    };
    match (random.usize(..16), content) {
        (0, _) if !existing.is_empty() => {
            fs::remove_file(folder.join(random.choice(&existing).unwrap())).unwrap()
        }
        (1, Some(file)) => {
            let whole = file.parent().filter(|parent| *parent != folder && random.bool()).unwrap_or(&file);
            if !named.starts_with(whole) && !whole.starts_with(&named) {
                clear(&named);
                fs::rename(whole, named).unwrap();
            }
        }
        (2, Some(file)) if !file.is_symlink() => {
            let mode = file.metadata().unwrap().permissions().mode() ^ 0o111;
            fs::set_permissions(file, fs::Permissions::from_mode(mode)).unwrap();
        }
        // The same size, inode and second: the edit that a cache of file times most easily misses.
        (3 | 4, Some(file)) if !file.is_symlink() => {
            let bytes: Vec<_> = fs::read(&file).unwrap().iter().map(|byte| byte ^ 1).collect();
            fs::write(file, bytes).unwrap();
        }
        (5, Some(file)) => write(&file, content_of(random).as_slice()),
        (6, _) => {
            clear(&named);
            let targets = ["a".into(), "../b".into(), "nowhere".into(), world.home.join("outside")];
            symlink(random.choice(targets).unwrap(), named).unwrap();
        }
        (7..=9, _) => {
            let end = if random.bool() { "\n" } else { "\r\n" };
            let rules: String =
                (0..random.usize(0..3)).map(|_| [random.choice(RULES).unwrap(), end].concat()).collect();
            write(&if random.bool() { folder } else { &path }.join(".gitignore"), rules.as_bytes());
        }
        (10, _) => write(&path.join(".gitattributes"), random.choice(ATTRIBUTES).unwrap().as_bytes()),
        _ => write(&named, &content_of(random)),
    }
}

fn content_of(random: &mut Rng) -> Vec<u8> {
    let number = random.u32(..);
    match random.usize(..12) {
        0 => Vec::new(),
        1 => vec![b'x'; FILE_BYTES + 1],
        2 | 3 => [0].into_iter().chain((0..40).map(|_| random.u8(..))).collect(),
        4..=6 => format!("one\r\ntwo {number}\r\n$Id$\r\n").into(),
        7 => format!("mixed\r\nends\n{number}\r").into(),
        _ => format!("é {number}\n").into(),
    }
}
