//! Shell scripts stand in for the CLIs.

use std::{fs, os::unix::fs::PermissionsExt};

use RuntimeKind::*;
use serde_json::{Value, json};
use sysinfo::{Pid, ProcessStatus, System};
use tempfile::TempDir;

use super::*;

struct Fake(TempDir);

impl Fake {
    fn new(script: &str) -> Self {
        let fake = Self(tempfile::tempdir().unwrap());
        fs::write(fake.0.path().join("script"), format!("#!/bin/sh\n{script}")).unwrap();
        fake
    }

    /// It answers each request with the next of these, and keeps what it was sent in `heard`.
    fn answering(answers: &[Value]) -> Self {
        let steps = answers.iter().map(|answer| format!("hear; echo '{answer}'\n"));
        let hear = r#"hear() { while read -r line; do echo "$line" >> ~/heard; case $line in *id\"*) break; esac; done; }"#;
        Self::new(&format!("{hear}\necho \"$*\" > ~/args; echo Welcome\n{}", String::from_iter(steps)))
    }

    async fn list(&self, kind: RuntimeKind, limit: Duration) -> Result<Vec<Model>, Problem> {
        let (home, program) = (self.0.path(), self.0.path().join("cli"));
        // A file that this process has had open for writing may be busy when it is run, so `cp` writes it.
        std::process::Command::new("cp").arg(home.join("script")).arg(&program).status().unwrap();
        fs::set_permissions(&program, fs::Permissions::from_mode(0o700)).unwrap();
        let home = home.to_str().unwrap();
        let env = [
            ("HOME", home),
            ("XDG_RUNTIME_DIR", home),
            ("PATH", "/usr/bin:/bin"),
            ("CODEX_API_KEY", "dummy"),
        ];
        let env = Env::from(env.map(|(name, value)| (name.to_owned(), value.to_owned())));
        list_within(limit, &Target { kind, program: &program, args: &[], env: &env }).await
    }

    /// Each model as `id: efforts`, with a star on the default.
    async fn outline(&self, kind: RuntimeKind) -> Vec<String> {
        let line = |it: Model| {
            format!("{}{}: {}", it.id, if it.is_default { "*" } else { "" }, it.efforts.join(" "))
        };
        self.list(kind, LIST_TIME).await.unwrap().into_iter().map(line).collect()
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.0.path().join(file)).unwrap()
    }
}

fn replies<const N: usize>(results: [Value; N]) -> Vec<Value> {
    results.into_iter().zip(1..).map(|(result, id)| json!({"id": id, "result": result})).collect()
}

#[tokio::test]
async fn claudes_default_is_the_model_that_its_settings_choose() {
    let row =
        |value, model| json!({"value": value, "resolvedModel": model, "supportedEffortLevels": ["low"]});
    let answer =
        |id, body| json!({"type": "control_response", "response": {"request_id": id, "response": body}});
    let fake = Fake::answering(&[
        answer("initialize", json!({"models": [row("default", "s"), row("sonnet", "s"), row("opus", "o")]})),
        answer("get_settings", json!({"applied": {"model": "o"}})),
    ]);
    assert_eq!(fake.outline(Claude).await, ["sonnet: low", "opus*: low"]);
}

#[tokio::test]
async fn codex_is_read_to_the_last_page_and_saves_no_key() {
    let fake = Fake::answering(&replies([
        json!({}),
        json!({}),
        json!({"config": {"model": "own"}}),
        json!({"data": [{"model": "a", "isDefault": true}, {"model": "b", "hidden": true}], "nextCursor": "2"}),
        json!({"data": [{"model": "c", "supportedReasoningEfforts": [{"reasoningEffort": "low"}]}]}),
    ]));
    assert_eq!(fake.outline(Codex).await, ["own*: ", "a: ", "c: low"]);
    assert!(fake.read("heard").contains(r#""cursor":"2""#));
    assert!(fake.read("args").contains("cli_auth_credentials_store=ephemeral"));
}

#[tokio::test]
async fn an_unknown_agents_model_is_not_changed_to_learn_its_efforts() {
    let session = json!({"sessionId": "s", "configOptions": [
        {"id": "model", "currentValue": "b", "options": [{"options": [{"value": "a"}, {"value": "b"}, {"value": "a"}]}]},
        {"id": "think", "category": "thought_level", "options": [{"value": "Low"}, {"value": "High"}]},
    ]});
    let fake = Fake::answering(&replies([json!({"protocolVersion": 1}), session]));
    assert_eq!(fake.outline(Acp).await, ["a: low high", "b*: low high"]);
}

#[tokio::test]
async fn opencodes_variants_keep_their_order() {
    let printed = "p/a\n{\n  \"variants\": {}\n}\np/b\n{\n  \"variants\": {\n    \"low\": {},\n    \"high\": {}\n  }\n}";
    assert_eq!(Fake::new(&format!("echo '{printed}'")).outline(Opencode).await, ["p/a: ", "p/b: low high"]);
}

#[tokio::test]
async fn a_failure_gives_the_clis_own_words() {
    let signed_out = Fake::answering(&[
        json!({"id": 1, "result": {"protocolVersion": 1}}),
        json!({"id": 2, "error": {"code": -32000, "message": "Authentication required"}}),
    ]);
    let broken = || Fake::new("echo 'Bad settings' >&2; exit 1");
    for (fake, kind, code, words) in [
        (signed_out, Gemini, ProblemCode::SignedOut, "Authentication required"),
        (broken(), Claude, ProblemCode::RuntimeBroken, "Bad settings"),
        (broken(), Opencode, ProblemCode::RuntimeBroken, "Bad settings"),
        (Fake::new("exec cat /dev/zero"), Acp, ProblemCode::RuntimeBroken, "printed more than"),
        (Fake::new("exec sleep 600"), Acp, ProblemCode::TimedOut, "did not list its models within"),
    ] {
        let limit = if code == ProblemCode::TimedOut { Duration::from_millis(50) } else { LIST_TIME };
        let problem = fake.list(kind, limit).await.unwrap_err();
        assert_eq!(problem.code, code, "{problem}");
        assert!(problem.message.contains(words), "{problem}");
    }
}

#[tokio::test]
async fn no_process_or_folder_is_left() {
    let fake = Fake::new("pwd > ~/folder; sleep 600 > /dev/null 2>&1 & echo $! > ~/pid");
    assert_eq!(fake.outline(Opencode).await, [""; 0]);
    let pid = Pid::from_u32(fake.read("pid").trim().parse().unwrap());
    let status = System::new_all().process(pid).map(sysinfo::Process::status);
    assert!(matches!(status, None | Some(ProcessStatus::Zombie)), "{status:?}");
    assert!(!Path::new(fake.read("folder").trim()).exists());
}
