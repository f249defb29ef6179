use std::{
    fs,
    path::{Path, PathBuf},
};

use drover_protocol::{Containment, RuntimeKind, TaskId};
use tempfile::TempDir;

use crate::{Access, Env, Placeholders, Plan, Program, Request, describe, gateway, wall};

/// A home folder with a project in it.
struct Machine {
    root: TempDir,
    env: Env,
}

impl Machine {
    fn with(files: &[(&str, &str)], variables: &[(&str, &str)]) -> Self {
        let root = tempfile::tempdir().unwrap();
        let mut env: Env =
            variables.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        env.insert("HOME".to_owned(), root.path().display().to_string());
        for (path, text) in files.iter().chain(&[("app/main.c", ""), ("data/temp/x", "")]) {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Self { root, env }
    }

    fn at(&self, path: &str) -> PathBuf {
        self.root.path().join(path).components().collect()
    }

    fn plan(&self, cli: Option<RuntimeKind>, project: &str) -> Plan {
        let containment =
            Containment { task: TaskId(1), unsaved: Vec::new(), opened: Vec::new(), write_rules: Vec::new() };
        describe(&Request {
            program: Program {
                path: Path::new("/opt/goose"),
                args: &[],
                cli,
                known: None,
                own_env: &Env::new(),
            },
            containment: &containment,
            env: &self.env,
            folder: &self.at(project),
            top: &self.at(project),
            is_read_only: false,
            temp: &self.at("data/temp"),
            data: &self.at("data"),
            reads: Vec::new(),
            places: Vec::new(),
        })
    }
}

#[test]
fn a_cli_keeps_the_variables_that_it_signs_in_with_and_no_others() {
    let names = "ANTHROPIC_API_KEY OPENAI_API_KEY GH_TOKEN AWS_SECRET_ACCESS_KEY AWS_REGION SSH_AUTH_SOCK LINEAR_API_KEY \
                 NPM_TOKEN SECRET_KEY_BASE";
    let variables = Vec::from_iter(names.split(' ').map(|name| (name, "x")));
    let files = [
        (".codex/config.toml", "bearer_token_env_var = \"LINEAR_API_KEY\""),
        ("app/.npmrc", "//h/:_authToken=${NPM_TOKEN}"),
    ];
    let machine = Machine::with(&files, &variables);
    let kept = |cli| {
        let env = machine.plan(cli, "app").env;
        let is_everyones = |name: &&str| ["AWS_REGION", "NPM_TOKEN", "SECRET_KEY_BASE"].contains(name);
        assert!(names.split(' ').filter(is_everyones).all(|name| env.contains_key(name)));
        Vec::from_iter(names.split(' ').filter(|name| !is_everyones(name) && env.contains_key(*name)))
    };
    assert_eq!(kept(None), [""; 0]);
    assert_eq!(kept(Some(RuntimeKind::Claude)), ["ANTHROPIC_API_KEY"]);
    assert_eq!(kept(Some(RuntimeKind::Codex)), ["OPENAI_API_KEY", "LINEAR_API_KEY"]);
    assert_eq!(kept(Some(RuntimeKind::Acp)), ["ANTHROPIC_API_KEY", "OPENAI_API_KEY"]);
}

#[test]
fn a_cli_sees_its_own_sign_in_and_its_clouds_and_no_other() {
    let files =
        [".aws/credentials", ".codex/auth.json", ".claude/.credentials.json", ".local/share/goose/sessions"];
    let machine = Machine::with(&files.map(|file| (file, "")), &[("CLAUDE_CODE_USE_BEDROCK", "1")]);
    let access = |cli| {
        let plan = machine.plan(cli, "app");
        files.map(|file| match plan.place_of(&machine.at(file)).1 {
            Access::Write => "write",
            Access::Hidden => "hidden",
            _ => "read",
        })
    };
    assert_eq!(access(None), ["hidden", "hidden", "hidden", "read"]);
    assert_eq!(access(Some(RuntimeKind::Claude)), ["read", "hidden", "write", "read"]);
    assert_eq!(access(Some(RuntimeKind::Codex)), ["hidden", "write", "hidden", "read"]);
    assert_eq!(access(Some(RuntimeKind::Acp)), ["hidden", "hidden", "hidden", "write"]);
}

#[test]
fn a_project_that_is_the_home_folder_opens_no_secret_and_nothing_that_runs_outside() {
    let mut machine =
        Machine::with(&[(".ssh/id", ""), (".bashrc", ""), ("bin/tool", ""), ("app/.venv/bin/pip", "")], &[]);
    let path = std::env::join_paths([machine.at("bin"), machine.at("app/.venv/bin")]).unwrap();
    machine.env.insert("PATH".to_owned(), path.into_string().unwrap());
    let plan = machine.plan(None, "");
    let access = [".ssh/id", ".bashrc", "bin/tool", "data/drover.db", "notes"]
        .map(|path| plan.place_of(&machine.at(path)).1.clone());
    assert_eq!(access, [Access::Hidden, Access::Read, Access::Read, Access::Hidden, Access::Write]);
    assert_eq!(*machine.plan(None, "app").place_of(&machine.at("app/.venv/bin/pip")).1, Access::Write);
}

#[test]
fn a_folder_in_git_that_is_not_gits_own_is_read_only_even_if_empty() {
    let machine = Machine::with(&[("app/.git/objects/x", ""), ("app/.git/some-tool/state", "")], &[]);
    // `core.hooksPath` may point at it.
    fs::create_dir(machine.at("app/.git/my-hooks")).unwrap();
    let plan = machine.plan(None, "app");
    let access = ["my-hooks/pre-commit", "some-tool/state", "objects/y"]
        .map(|path| plan.place_of(&machine.at("app/.git").join(path)).1.clone());
    assert_eq!(access, [Access::Read, Access::Read, Access::Write]);
}

#[test]
fn a_placeholder_lasts_until_its_last_run_and_stays_if_the_user_fills_it() {
    let machine = Machine::with(&[(".codex/config.toml", "")], &[]);
    let plan = machine.plan(Some(RuntimeKind::Codex), "app");
    let [first, second] = [(); 2].map(|()| Placeholders::new(&plan.placeholders));
    fs::write(machine.at(".codex/AGENTS.md"), "Mine").unwrap();
    drop(first);
    assert!(machine.at(".codex/hooks.json").exists());
    drop(second);
    let left = ["hooks.json", "rules", "AGENTS.md", "config.toml"]
        .map(|name| machine.at(".codex").join(name).exists());
    assert_eq!(left, [false, false, true, true]);
}

#[test]
fn a_wall_is_named_only_where_the_plan_has_one() {
    let machine = Machine::with(
        &[(".ssh/id", ""), ("My Tools/x", ""), (".aws/credentials", ""), (".config/x", "")],
        &[],
    );
    let (plan, home) = (machine.plan(None, "app"), machine.root.path().display());
    for (printed, expected) in [
        (format!("/bin/sh: 1: cannot create {home}/.tool/a/b: Read-only file system"), Some("~/.tool")),
        (format!("Error: EROFS: read-only file system, open '{home}/My Tools/new'"), Some("~/My Tools")),
        (
            format!(
                "error: failed to create `{home}/.tool`\n\nCaused by:\n  Read-only file system (os error 30)"
            ),
            Some("~/.tool"),
        ),
        ("touch: cannot touch '../My Tools/x': Read-only file system".to_owned(), Some("~/My Tools/x")),
        (format!("No such file or directory: '{home}/.aws/credentials'"), Some("~/.aws")),
        (
            format!("mkdir: cannot create directory '{home}/.config/tool': Read-only file system"),
            Some("~/.config/tool"),
        ),
        ("git@host: Permission denied (publickey).".to_owned(), Some("~/.ssh")),
        (format!("cat: {home}/.kube/config: No such file or directory"), None),
        (format!("cat: {home}/data/drover.db: No such file or directory"), None),
        ("FAIL src/a.test.js: handles a read-only file system".to_owned(), None),
        (format!("loaded {home}/.ssh/config"), None),
    ] {
        let found = wall::find(&printed, &plan).map(|wall| wall.opening(&plan));
        assert_eq!(found.as_deref(), expected, "{printed}");
    }
}

#[test]
fn only_drovers_own_way_out_is_taken_from_a_command() {
    let way_out = gateway::way_out(" git push\n");
    assert_eq!(gateway::without_way_out(&format!("{way_out}git push")), "git push");
    let disguised = way_out.replace(&gateway::pass_name("git push"), "x;rm${IFS}y") + "ls";
    assert_eq!(gateway::without_way_out(&disguised), disguised);
}
