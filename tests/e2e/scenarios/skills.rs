use std::fs;

use drover_protocol::RunState;
use drover_tests::{Cli, Hold, Step};
use serde_json::json;

use super::{scene::Scene, support};
use crate::skills::{Remote, skill};

/// While the model's first answer is held, scripts what a model would do with what it has been told.
fn load(scene: &Scene, hold: &Hold, name: &str) {
    hold.wait_until_reached();
    let request = scene.model.requests().pop().unwrap();
    assert!(request.contains(&format!("Use it for {name}")), "{:#}", request.body);
    assert_eq!(request.contains("You have these skills"), !support::of(scene.kind).native_skills);
    let folders = fs::read_dir(scene.data().join("runs")).unwrap().flatten();
    let root = folders.map(|entry| entry.path().join("skills")).find(|root| root.is_dir()).unwrap();
    let file = root.join(name).join("SKILL.md");
    let step = match scene.kind {
        Cli::Claude => Step::tool("Skill", json!({"skill": format!("drover-skills:{name}")})),
        Cli::Opencode => Step::tool("skill", json!({"name": name})),
        Cli::Copilot => Step::tool("skill", json!({"skill": name})),
        kind => {
            assert!(request.contains(root.to_str().unwrap()), "{:#}", request.body);
            match kind {
                Cli::Gemini => Step::tool("read_file", json!({"file_path": file})),
                _ => Step::shell(format!("cat {}", file.display())),
            }
        }
    };
    let beside = Step::shell(format!("cat {}", file.with_file_name("notes.txt").display()));
    scene.model.push([step, beside, Step::text("Done.")]);
    hold.release();
}

/// Files that Claude Code loads and stricter readers pass over, by folder. Each one's description holds its folder's name.
const UNTIDY: [(&str, &[u8]); 6] = [
    (
        "colon",
        b"---\nname: colon\ndescription: Is for colon. Use when: due\nargument-hint: [a] [b]\n---\nText",
    ),
    ("unnamed", b"---\ndescription: Is for unnamed\nargument-hint: [a]\nallowed-tools:\n---\nText"),
    ("bare", b"# Is for bare\n\nCaf\xe9"),
    ("spaced", b"---\nname: My Skill\ndescription:\tIs for spaced\nmetadata:\n\tversion: 2\n---\nText"),
    (
        "capitals",
        b"---\nname: PDF_Forms\ndescription: Is for capitals\nallowed-tools: [Read, Grep]\n---\nText",
    ),
    ("number", b"---\nname: 2048\ndescription: Is for number\nversion: 1.10\nmetadata: 3\nuser-invocable: yes\n---\nText"),
];

pub fn loads_a_skill_and_one_attached_in_mid_session(kind: Cli) {
    let scene = Scene::new(kind);
    if !kind.is_built_in() {
        scene.drover(["agent", "add", kind.code(), "--runtime", kind.code()]).ok();
    }
    let remote = Remote::new(&scene);
    remote.publish(&scene, "GREET-WARMLY");
    remote.add(&scene).args(["--agent", kind.code()]).ok();
    for (folder, text) in UNTIDY {
        let file = scene.write(format!("untidy/{folder}/SKILL.md"), text);
        scene.drover(["skill", "add", "--agent", kind.code()]).arg(file).ok();
    }

    let hold = Hold::new();
    let task = scene.start([Step::shell("true").held(&hold)]);
    load(&scene, &hold, "greeting");
    scene.finished(task, "");
    scene.assert_model_was_told(&["Say GREET-WARMLY", "Notes on GREET-WARMLY"]);
    UNTIDY.iter().for_each(|(folder, _)| scene.assert_model_was_told(&[&format!("Is for {folder}")]));

    let folder = skill(&scene, "mine", "farewell", "PART-FONDLY");
    scene.drover(["skill", "add", "--agent", kind.code()]).arg(folder).ok();
    let hold = Hold::new();
    scene.send(task, "Now leave", [Step::shell("true").held(&hold)]);
    load(&scene, &hold, "farewell");
    let runs = scene.finished(task, "");
    scene.assert_model_was_told(&["Say GREET-WARMLY", "Say PART-FONDLY", "Notes on PART-FONDLY"]);
    for run in &runs {
        assert_eq!(run.state, RunState::Completed, "{:#?}", scene.entries(run));
    }
}
