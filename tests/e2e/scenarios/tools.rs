//! An agent reaches the user through Drover's MCP server, or through its CLI's own question tool.

use drover_protocol::{
    ActivityState, Gate, GateState, InboxItem, Notice, NoticeKind, Post, PostKind, TaskId,
    tool::QUESTION_TAKEN,
};
use drover_tests::{Cli, Sandbox, Step};
use serde_json::{Value, json};

use super::{scene::Scene, support, trust};
use crate::runs::stage;

fn call(tool: &str, arguments: Value) -> Step {
    Step::mcp("drover", tool, arguments)
}

#[track_caller]
fn notice(sandbox: &Sandbox) -> Notice {
    let items: Vec<InboxItem> = sandbox.drover(["inbox"]).json();
    let notices: Vec<_> = items.into_iter().filter_map(|item| item.notice).collect();
    let [notice] = &notices[..] else { panic!("{notices:#?}") };
    notice.clone()
}

fn work_posts(scene: &Scene, task: TaskId) -> Vec<String> {
    let posts: Vec<Post> = scene.drover(["thread", &task.to_string()]).json();
    posts.into_iter().filter(|post| post.kind == Some(PostKind::Work)).map(|post| post.text).collect()
}

pub fn posts_asks_and_hears_the_answer(kind: Cli) {
    // Keeping the repository's servers out must not keep Drover's out.
    let scene = Scene::prepared(kind, |sandbox| {
        trust::add_settings(sandbox, false);
        // Kilo would read it, and so would not be started.
        if kind == Cli::Kilo {
            std::fs::remove_file(sandbox.root().join("repo/opencode.json")).unwrap();
        }
    });
    trust::trust_in_copilot(&scene);
    scene.drover(["config", "set", "gate_mode", "strict"]).ok();
    let task = scene.start([
        call("post", json!({"text": "Halfway."})),
        call("request_approval", json!({"action": "Mail the customers", "reason": "It cannot be unsent."})),
        call("ask_user", json!({"question": "Which port?"})),
        Step::text("Waiting.").forever(),
    ]);
    let gate = scene.gate(task, GateState::Open);
    assert_eq!(gate.action, "Mail the customers");
    let first = scene.model.requests().remove(0);
    assert!(first.tools().iter().any(|tool| tool.ends_with("request_approval")), "{:?}", first.tools());
    scene.drover(["deny", &gate.id, "--note", "Wait for BRAVO."]).ok();
    let run = scene.finished(task, "").remove(0);
    let question = notice(&scene);
    assert_eq!(scene.asked(&run), [""; 0], "Drover's own tools need no permission");
    assert_eq!(scene.task(task).activity.state, ActivityState::AwaitingUser);
    assert_eq!((question.kind, question.text.as_str()), (NoticeKind::Question, "Which port?"));
    scene.assert_model_was_told(&["Wait for BRAVO.", QUESTION_TAKEN]);

    // The server must be there in a resumed session too.
    let own = own_question(kind);
    scene.script([call("post", json!({"text": "On 8080."}))].into_iter().chain(own));
    scene.model.push([Step::text("Done.")]);
    scene.drover(["answer", &question.id.to_string(), "Take port 8080"]).ok();
    scene.finished(task, "");
    scene.assert_model_was_told(&["Take port 8080"]);
    assert_eq!(work_posts(&scene, task), ["Halfway.", "On 8080."]);
    assert_eq!(trust::started(&scene), [""; 0]);
    match support::of(kind).own_question {
        Some(expected) => {
            let notice = notice(&scene);
            assert_eq!(notice.kind, expected);
            assert!(notice.text.starts_with("Which colour?\n- Red"), "{notice:?}");
        }
        None => {
            let request = scene.model.requests().pop().unwrap();
            let tools = request.tools();
            assert!(!tools.iter().any(|tool| ["ask_user", "question"].contains(tool)), "{tools:?}");
        }
    }
}

fn own_question(kind: Cli) -> Option<Step> {
    let option = |label| json!({"label": label, "description": "A colour"});
    let (tool, question) = match kind {
        Cli::Claude => (
            "AskUserQuestion",
            json!({
                "question": "Which colour?", "header": "Colour", "multiSelect": false,
                "options": [option("Red"), option("Blue")],
            }),
        ),
        Cli::Codex => {
            ("request_user_input_async", json!({"title": "Which colour?", "options": ["Red", "Blue"]}))
        }
        _ => return None,
    };
    Some(Step::tool(tool, json!({"questions": [question]})))
}

#[test]
fn a_registered_acp_agent_asks_first_and_has_the_tools_too() {
    let sandbox = stage::scripted();
    let directives = ["pretend git push", r#"call ask_user {"question": "Which port?"}"#];
    let task = stage::add(&sandbox, &directives);
    assert_eq!(sandbox.settled(task).activity.state, ActivityState::Gated);
    let gate = sandbox.drover(["gates"]).json::<Vec<Gate>>().remove(0);
    sandbox.drover(["approve", &gate.id]).ok();
    sandbox.wait_for_task(task, |task| task.activity.state == ActivityState::AwaitingUser);
    assert_eq!((gate.action.as_str(), notice(&sandbox).text.as_str()), ("git push", "Which port?"));
}
