//! An imaginary project to judge commands in. No command here is ever run.

mod actions;
mod disguises;
mod limits;
mod rules;
mod sandbox;
mod table;

use std::path::{Path, PathBuf};

use drover_protocol::session::Action;

use crate::{Dialect, Disk, Place, UserRules, Verdict};

const FOLDER: &str = "/home/dev/shop";
const IGNORED: &str = ".env .env.local node_modules/ target/ dist/ build/ coverage/ .venv/ .next/ data/ dev.sqlite3 \
    debug.log config/secrets.yml src/__pycache__/ web/node_modules/ infra/terraform.tfstate infra/.terraform/";
const FILES: &[(&str, &str)] = &[
    (
        "package.json",
        r#"{"scripts": {"test": "vitest run", "build": "rm -rf \"$OUT\" && vite build", "lint": "eslint .",
            "golive": "npm run build && wrangler deploy", "site": "npm run golive", "loop": "npm run loop",
            "bump": "changeset version", "postbump": "git push --follow-tags"}}"#,
    ),
    (
        "Makefile",
        "all: app\n\napp:\n\t$(CC) -o app main.c\n\nimage:\n\t@docker push acme/shop:$(TAG)\n\nfinish: app image\n",
    ),
    ("scripts/finish.sh", "#!/bin/sh\nset -e\ncd \"$(dirname \"$0\")/..\"\ngit commit -am done\ngit push\n"),
    (
        "scripts/dev.sh",
        "#!/bin/bash\ncase \"$1\" in\n  unit) rm -rf \"$OUT\"; cargo test ;;\n  out|send) git push ;;\nesac\n",
    ),
    ("vendor/cloned/.git/HEAD", "ref: refs/heads/main\n"),
    (".git/config", "[core]\n\tbare = false\n[alias]\n\tst = status -sb\n\tup = \"!git pull && git push\"\n"),
];

struct Project;

impl Disk for Project {
    fn resolve(&self, path: &Path) -> PathBuf {
        match path.strip_prefix(Path::new(FOLDER).join("shared-link")) {
            Ok(below) => Path::new("/srv/shared").join(below),
            Err(_) => path.to_owned(),
        }
    }

    fn ignored(&self, folder: &Path, path: &Path) -> Vec<PathBuf> {
        let Ok(below) = path.strip_prefix(folder) else { return Vec::new() };
        if below.starts_with("data") && below.extension().is_some() {
            return vec![below.to_owned()];
        }
        IGNORED.split_whitespace().map(PathBuf::from).filter(|file| file.starts_with(below)).collect()
    }

    fn read(&self, path: &Path) -> Option<String> {
        FILES
            .iter()
            .find(|(name, _)| Path::new(FOLDER).join(name) == path)
            .map(|(_, text)| (*text).to_owned())
    }
}

fn in_project<T>(work: impl FnOnce(&Place) -> T) -> T {
    work(&Place {
        folder: Path::new(FOLDER),
        top: Path::new(FOLDER),
        sandboxed: false,
        dialect: Dialect::Posix,
        home: Path::new("/home/dev"),
        temp: &["/tmp".into()],
        protected: &["/home/dev/.drover".into()],
        disk: &Project,
    })
}

fn command(text: &str) -> Action {
    Action::Command { command: text.to_owned(), cwd: None }
}

fn verdict(text: &str) -> Verdict {
    in_project(|place| crate::judge(&command(text), place, &UserRules::default()))
}

fn asks(text: &str) -> bool {
    matches!(verdict(text), Verdict::Ask(_))
}
