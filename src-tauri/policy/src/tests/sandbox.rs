//! What may leave the sandbox.

use std::path::Path;

use drover_protocol::{Risk, session::Action};

use super::{FOLDER, command, in_project, table::cases};
use crate::{Place, UserRules, Verdict, judge, may_leave_sandbox, rules_for};

fn in_sandbox<T>(work: impl FnOnce(&Place) -> T) -> T {
    in_project(|place| work(&Place { sandboxed: true, ..*place }))
}

fn allowing<S: ToString>(allow: &[S]) -> UserRules {
    UserRules { ask: Vec::new(), allow: allow.iter().map(S::to_string).collect() }
}

fn leaves(allow: &[&str], text: &str) -> bool {
    in_sandbox(|place| may_leave_sandbox(&command(text), place, &allowing(allow)))
}

fn verdict(allow: &[&str], text: &str) -> Verdict {
    in_sandbox(|place| judge(&command(text), place, &allowing(allow)))
}

fn why(allow: &[&str], text: &str) -> String {
    match verdict(allow, text) {
        Verdict::Ask(concern) => concern.why,
        other => panic!("{text}: {other:?}"),
    }
}

#[test]
fn a_lookup_leaves_unasked() {
    for text in [
        "git fetch",
        "git fetch --prune origin main 2>&1 | tail -5",
        "cd web && git fetch -q >/dev/null && gh pr checks 12; gh run list -L 3",
        "git ls-remote --heads git@example.com:acme/shop.git",
        "gh pr view 12 --json title,body --jq '.title'",
        "gh api repos/{owner}/{repo}/pulls?state=open | jq -r '.[].env' | sort -u",
        "gh api -X GET search/issues -f q=cart",
        "gh api graphql -f query='query { viewer { login } }'",
        "glab mr list",
        "docker ps -a --format '{{.Names}}' | grep -i shop | wc -l",
        "docker compose logs --tail 50 web",
        "kubectl -n shop get pods -o wide",
        "aws --profile dev ec2 describe-instances --instance-ids i-1 --output json",
        "gcloud compute instances describe web --zone europe-west1-b",
        "az vm list -o table",
        "systemctl --user status shop",
    ] {
        assert!(leaves(&[], text), "{text}");
    }
}

#[test]
fn a_lookup_takes_nothing_else_out() {
    for text in [
        "",
        "ls",
        "cd web",
        "git fetch && cargo test",
        "git fetch &",
        "GIT_SSH_COMMAND=./a git fetch",
        "git fetch $REMOTE",
        "git fetch $(cat remote)",
        "git fetch *",
        "git fetch {origin,--force}",
        "./git fetch",
        "git fetch > log",
        "gh pr view < body",
        "cd .. && git fetch",
        "cd shared-link && git fetch",
        "cd vendor/cloned/src && git fetch",
        "git -c core.sshCommand=./a fetch",
        "git fetch --upload-pack=./a origin",
        "git fetch ext::a",
        "git fetch origin main:main",
        "git fetch --prune --prune-tags",
        "git fetch --tags -f",
        "gh auth token",
        "gh auth status -t",
        "gh pr view --web",
        "gh pr view --json title -q env.GH_TOKEN",
        "gh api -X GET user -F a=@notes",
        "gh api user -f name=a",
        "gh api https://example.com/a",
        "gh pr list | jq '$ENV'",
        "gh pr list | grep a .env",
        "gh pr list | grep -e a .env",
        "gh pr list | grep -r a",
        "gh pr list | sort -o a",
        "gh pr list | sh",
        "docker inspect web",
        "docker -H tcp://example.com ps",
        "kubectl get pods,Secrets -o yaml",
        "kubectl get pods --kubeconfig mine",
        "kubectl get pods -o go-template-file=a",
        "kubectl config view --raw",
        "aws secretsmanager get-secret-value --secret-id a",
        "aws sts get-session-token",
        "aws s3 ls --endpoint https://example.com",
        "aws s3 ls --deb",
        "aws ec2 describe-instances --filters file://a",
        "az storage account keys list",
        "gcloud compute instances delete list",
    ] {
        assert!(!leaves(&[], text), "{text}");
    }
}

#[test]
fn what_an_ask_rule_stops_does_not_leave_unasked() {
    let rules = UserRules { ask: vec!["git fetch".to_owned()], allow: Vec::new() };
    assert!(!in_sandbox(|place| may_leave_sandbox(&command("git fetch"), place, &rules)));
}

#[test]
fn an_everyday_command_leaves_if_a_rule_covers_it() {
    let rules = ["docker compose *", "./scripts/dev.sh unit"];
    for (text, expected) in [
        ("docker compose up -d 2>&1 | tail -3", true),
        ("cd web && timeout 60 docker compose exec app python check.py", true),
        ("cd scripts && ./dev.sh unit && echo done", true),
        ("docker compose up -d && npm test", false),
        ("./docker compose up", false),
        ("./web/dev.sh unit", false),
        ("echo done", false),
    ] {
        assert_eq!(leaves(&rules, text), expected, "{text}");
    }
    assert!(!leaves(&["*"], "python3 tidy.py"));
}

#[test]
fn plain_parts_go_along_with_an_allowed_command() {
    for text in [
        "git add -A && git commit -m \"$(cat <<'END'\nFix /login\nEND\n)\" && git push 2>&1 | tail -3",
        "bash -lc 'set -e; cd web; rm a; sed -i s/a/b/g c; git pull --rebase; timeout 9 git push'",
        "git tag \"v$(cat VERSION)\" && git push --tags && gh pr view",
        "git push origin \"$BRANCH\"; echo $?",
        "cp a ~/notes/a && git push",
    ] {
        assert!(matches!(verdict(&["git push *", "write:~/notes"], text), Verdict::Allowed(_)), "{text}");
    }
}

#[test]
fn an_allow_rule_carries_no_other_code_out() {
    for text in [
        "cargo test && git push",
        "git push origin $(python3 name.py)",
        "find . -name a -exec ./b {} + ; git push",
        "./git push",
        "LD_PRELOAD=a.so ls; git push",
        "git -c core.hooksPath=a commit; git push",
        "git config core.hooksPath a; git push",
        "sed 's/a/b/e' c; git push",
        "cat ~/.ssh/id_ed25519; git push",
        "cat < ~/.netrc; git push",
        "cp -r ~/.aws . && git push",
        "grep -r token / ; git push",
        "token=$GH_TOKEN; git push; echo $token",
        "env; git push",
        "export -p; git push",
        "gh auth token; git push",
    ] {
        assert!(why(&["git push *"], text).contains("would run outside the sandbox too"), "{text}");
    }
    assert_eq!(
        why(&["git push"], "cargo test && git push"),
        "`git push` pushes to a remote. Your rules allow that, but `cargo test` would run outside the sandbox too."
    );
}

#[test]
fn the_rules_offered_cover_every_part() {
    let offered = |text: &str| in_sandbox(|place| rules_for(&command(text), place));
    assert_eq!(offered("npm test && git add . && git push"), ["git push", "npm test"]);
    assert_eq!(offered("cd scripts && ./finish.sh"), ["./scripts/finish.sh"]);
    for case in cases().iter().filter(|case| case.irreversible) {
        let rules = offered(&case.command);
        let verdict = in_sandbox(|place| judge(&command(&case.command), place, &allowing(&rules)));
        assert_eq!(matches!(verdict, Verdict::Allowed(_)), !rules.is_empty(), "{}", case.command);
    }
}

#[test]
fn a_gate_says_when_the_agent_may_have_written_what_runs() {
    for (text, file) in [
        ("./scripts/finish.sh", "./scripts/finish.sh"),
        ("python3 tidy.py && git push", "tidy.py"),
        ("npm run site", "package.json"),
        ("make image", "Makefile"),
    ] {
        let sentence = format!("It runs code from `{file}`, which the agent may have written.");
        assert!(why(&[], text).ends_with(&sentence), "{text}");
    }
    assert_eq!(why(&[], "git push"), "`git push` pushes to a remote.");
}

#[test]
fn a_package_may_change_its_whole_repository() {
    let package = Path::new(FOLDER).join("web");
    let edit = |path: &str| Action::Edit { paths: vec![path.into()], diff: String::new() };
    in_sandbox(|place| {
        let place = Place { folder: &package, ..*place };
        let risk = |action| match judge(&action, &place, &UserRules::default()) {
            Verdict::Ask(concern) => Some(concern.risk),
            _ => None,
        };
        assert_eq!(risk(edit("../src/a.rs")), None);
        assert_eq!(risk(command("cd .. && git commit -am a")), None);
        assert_eq!(risk(command("rm -r ../.git")), Some(Risk::History));
        assert_eq!(risk(edit("../../other/a")), Some(Risk::OutsideFolder));
        assert_eq!(rules_for(&edit("../.env"), &place), ["write:../.env"]);
    });
}
