//! Build tools and task runners of the languages other than JavaScript.

use drover_protocol::Risk;

use super::{Programs, named, packages, scripts, wrappers};
use crate::{
    args::Args,
    call::Call,
    paths::Touch,
    text::{among, any_among, name_words},
};

pub const PROGRAMS: Programs = &[
    ("cargo cross", cargo),
    ("go", |call| {
        if let Some([package, words @ ..]) = call.after("run") {
            named::program(call, package.split('@').next().unwrap_or_default(), words);
        }
        if call.after("env").is_some() && call.has_word("-w -u") {
            call.flag(Risk::OutsideFolder);
        }
        named::outputs(call);
    }),
    ("uv poetry pdm hatch pipenv rye pixi flit maturin conda mamba micromamba pipx", python),
    ("uvx", |call| packages::execute(call, call.words)),
    ("pip", |call| {
        call.touch_all(
            call.args("-t --target --prefix --root").value("-t --target --prefix --root"),
            Touch::Add,
        )
    }),
    ("twine", |call| call.flag_on("upload, register", Risk::Publish)),
    ("gem", |call| call.flag_on("push, yank, owner", Risk::Publish)),
    ("bundle bundler rbenv pyenv asdf mise direnv nvm fnm volta rustup nix devbox spring", environment),
    ("mvn mvnw", |call| {
        let goals = "deploy, deploy:deploy, deploy:deploy-file, site-deploy, site:deploy, release:prepare, \
            release:perform, jib:build, docker:push, nexus-staging:release";
        if call.words.iter().any(|word| goals.split(", ").any(|goal| goal == word)) {
            call.flag(Risk::Publish);
        }
        database_goals(call);
    }),
    ("gradle gradlew sbt mill lein ant", |call| {
        if call.has_word("--publishImage") {
            call.flag(Risk::Publish);
        }
        let args = call.args("-x --exclude-task --tests -p -D -P");
        for task in args.operands.iter().filter_map(|task| task.rsplit(':').next()) {
            match name_words(task).first().map(String::as_str) {
                Some("jib") if task == "jib" => call.flag(Risk::Publish),
                Some("assemble" | "bundle" | "compile" | "install" | "merge" | "process") => {}
                _ => named::task(call, task),
            }
        }
        database_goals(call);
    }),
    ("dotnet nuget", |call| {
        call.flag_on("nuget push|delete, push, delete", Risk::Publish);
        if let Some(rest) = call.after("ef") {
            call.starts(&[&["dotnet-ef".to_owned()], rest].concat());
        }
        if call.words.iter().any(|word| word.to_lowercase().contains("publishprofile=")) {
            call.flag(Risk::Deploy);
        }
        named::outputs(call);
    }),
    ("dart flutter pod cabal stack swift conan luarocks deno", |call| {
        call.flag_on(
            "publish, pub publish, trunk push|delete, repo push, upload, package-registry publish",
            Risk::Publish,
        );
        match call.after("task") {
            Some([task, ..]) => named::task(call, task),
            _ if call.name == "deno" => super::interpreters::javascript(call),
            _ => {}
        }
    }),
    ("goreleaser", |call| {
        let is_local = call.has_word("--snapshot --skip-publish --skip=publish check build init");
        if !is_local {
            call.flag(Risk::Publish);
        }
    }),
    ("fastlane", |call| match call.has_word("beta pilot deliver supply testflight appstore") {
        true => call.flag(Risk::Publish),
        false => tasks(call),
    }),
    ("make gmake just", make),
    ("task invoke inv nox tox composer gulp grunt mage poe bazel bazelisk", tasks),
    ("cmake ninja meson", |call| {
        if call.has_word("--install install") {
            install(call);
        }
    }),
    ("flake8 ruff black isort pylint eslint prettier biome rubocop shellcheck gofmt rustfmt", named::outputs),
    // Their arguments name tests and sources, which can be called anything.
    (
        "pytest py.test unittest jest vitest mocha playwright cypress rspec phpunit pest ctest tsc mypy pyright drover",
        |_| {},
    ),
];

fn cargo(call: &mut Call) {
    let words = &call.words[usize::from(call.words.first().is_some_and(|word| word.starts_with('+')))..];
    let args = Args::leading(words, "-C -Z --config --color --manifest-path");
    let (verb, rest) = (args.at(0), args.from(1));
    match verb {
        "publish" | "yank" => call.flag_unless_rehearsed(Risk::Publish),
        "owner" if call.has_word("--add -a --remove -r") => call.flag(Risk::Publish),
        "release" | "smart-release" if call.has_word("--execute -x") => call.flag(Risk::Publish),
        "uninstall" => call.flag(Risk::OutsideFolder),
        "sqlx" => call.starts(&args.operands),
        "xtask" | "make" | "workspaces" | "ws" | "lambda" | "shuttle" => named::program(call, verb, rest),
        "run" => {
            let own =
                Args::parse(rest, "--bin -p --package --example --features -F --manifest-path --profile");
            named::program(call, own.value("--bin").unwrap_or_default(), &own.operands);
        }
        "new" | "init" => call.touch(Args::parse(rest, "--name --vcs --edition").at(0), Touch::Add),
        _ => {}
    }
}

fn python(call: &mut Call) {
    call.flag_on("publish, upload", Risk::Publish);
    if call.after("env remove, tool uninstall").is_some() && call.name != "poetry"
        || call.name == "pipx" && call.after("uninstall").is_some()
    {
        call.flag(Risk::OutsideFolder);
    }
    if let Some(rest) = call.after("run, tool run") {
        let valued = "-n --name -p --python --with --extra --group --package --project --directory --env-file -e --spec --from";
        let args = Args::leading(rest, valued);
        let is_python = args.has("-m") || args.at(0).ends_with(".py") || args.at(0) == "-";
        let start = ["python", "-m"].map(str::to_owned);
        call.starts(
            &[&start[..usize::from(is_python) + usize::from(args.has("-m"))], &args.operands].concat(),
        );
    }
}

/// Programs that set up an environment and start another in it.
fn environment(call: &mut Call) {
    if call.after("init, hook, activate, env, export, shellenv").is_some() {
        // What `eval` is given here only sets variables.
        call.prints("");
    } else if let Some(at) = call.words.iter().position(|word| among(word, "-- -c --command")) {
        wrappers::with_variables(call, &call.words[at + 1..]);
    } else if let Some(rest) = call.after("exec, run") {
        let args = Args::leading(rest, "--node --using");
        call.starts(args.from(usize::from(among(call.name, "direnv rustup nvm"))));
    } else if call.name == "spring" {
        call.starts(call.words);
    }
}

fn database_goals(call: &mut Call) {
    for words in call.words.iter().map(|goal| name_words(goal)) {
        if any_among(&words, "flyway liquibase") && any_among(&words, "clean undo drop rollback") {
            call.flag(Risk::Database);
        }
    }
}

fn tasks(call: &mut Call) {
    let args = call.args("-d -c -f -k");
    if !among(args.at(0), "require remove install update test build query show") {
        args.operands.iter().for_each(|name| named::task(call, name));
    }
}

fn install(call: &mut Call) {
    let given = call.words.iter().filter_map(|word| word.split_once('='));
    let prefix =
        given.filter(|(name, _)| among(name, "PREFIX prefix DESTDIR")).map(|(_, path)| path).next_back();
    let args = call.args("--prefix --destdir");
    call.touch(prefix.or(args.value("--prefix --destdir")).unwrap_or("/usr/local"), Touch::Add);
}

fn make(call: &mut Call) {
    let args = call.args("-C --directory -f --file --justfile -I");
    if args.has("-n --dry-run --just-print -q --list --show") {
        return;
    }
    args.values("-C --directory").for_each(|directory| call.shell.enter(directory));
    let usual = if call.name == "just" { ["justfile", "Justfile"] } else { ["Makefile", "makefile"] };
    let file = args
        .value("-f --file --justfile")
        .into_iter()
        .chain(usual)
        .find_map(|path| Some((path, scripts::stored(call, path)?)));
    for target in args.operands.iter().filter(|word| !word.contains('=')) {
        if !target.contains(['/', '.']) {
            named::task(call, target);
        }
        match &file {
            Some((path, text)) => {
                call.runs_code_from(path);
                scripts::look_inside(call, |call| recipe(call, text, target));
            }
            None if among(target, "install uninstall") && call.name != "just" => install(call),
            None => {}
        }
    }
}

/// Judges the commands of a target and of the targets that it needs.
fn recipe(call: &mut Call, makefile: &str, target: &str) {
    let mut targets = vec![target];
    let mut next = 0;
    while let Some(target) =
        targets.get(next).copied().filter(|_| call.review.spend(makefile.len() + targets.len() * 64))
    {
        next += 1;
        let mut lines = makefile.lines().skip_while(|line| {
            let names = line.split_once(':').filter(|(_, rest)| !rest.starts_with('='));
            line.starts_with([' ', '\t', '#']) || !names.is_some_and(|(names, _)| among(target, names))
        });
        let needs = lines
            .next()
            .and_then(|line| line.split('#').next()?.split_once(':'))
            .map_or("", |(_, needs)| needs);
        for needed in needs.split_whitespace().take(64) {
            if !targets.contains(&needed) {
                targets.push(needed);
            }
        }
        let body = lines.take_while(|line| line.starts_with([' ', '\t']));
        let body: Vec<_> = body.map(|line| line.trim_start().trim_start_matches(['@', '+'])).collect();
        // Make's own variables stay unknown.
        let parts: Vec<_> = body
            .join("\n")
            .split("$$")
            .map(|part| part.replace("$(MAKE)", "make").replace("$(", "$(: "))
            .collect();
        call.runs(&parts.join("$"));
    }
}
