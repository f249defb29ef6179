//! The fixtures are what the real CLIs printed for one turn, cut down to the fields that matter.

mod acp;
mod claude;
mod codex;
mod conversation;
mod effort;
mod limits;
mod mangled;
mod outsized;

use std::{fs, path::Path, time::Duration};

use drover_protocol::{
    Entry, FailureReason, RunId, RuntimeKind, Tokens,
    session::{Action, AgentEvent, Decision, Launch, Outcome, PermissionRequest, RunUsage, Session},
};
use serde_json::{Value, json};

use super::{Conversation, Env, Invocation, LaunchContext, Output};

fn fixture(kind: RuntimeKind) -> &'static str {
    match kind {
        RuntimeKind::Claude => include_str!("fixtures/claude.jsonl"),
        RuntimeKind::Codex => include_str!("fixtures/codex.jsonl"),
        RuntimeKind::Gemini => include_str!("fixtures/gemini.jsonl"),
        RuntimeKind::Opencode | RuntimeKind::Acp | RuntimeKind::Practice => {
            include_str!("fixtures/opencode.jsonl")
        }
        RuntimeKind::Copilot => include_str!("fixtures/copilot.jsonl"),
    }
}

fn launch(kind: RuntimeKind) -> Launch {
    Launch {
        run: RunId("run".to_owned()),
        kind,
        known: None,
        attachments: Vec::new(),
        read_only: false,
        program: kind.code().into(),
        args: Vec::new(),
        env: Env::new(),
        folder: "/repo".into(),
        model: None,
        effort: None,
        brief: "Be brief.".to_owned(),
        skills: Default::default(),
        prompt: "Go.".to_owned(),
        resume: None,
        trust_repo_config: false,
        project: None,
        terminal_env: Env::new(),
        slash_command: None,
        paid_overage: false,
        sandbox: None,
        waived_guards: Vec::new(),
    }
}

fn resuming(kind: RuntimeKind, carry: Value) -> Launch {
    Launch { resume: Some(Session { id: "id1".to_owned(), carry }), ..launch(kind) }
}

fn tokens(input: i64, output: i64, cache_read: i64, cache_write: i64) -> Tokens {
    Tokens { input, output, cache_read, cache_write }
}

fn success(message: &str) -> Option<Outcome> {
    Some(Outcome::Success { message: message.to_owned() })
}

fn deny(note: &str) -> Decision {
    Decision::Deny { note: note.to_owned() }
}

/// Writes a file under `root`, and the folders that it is in.
fn write(root: &Path, path: &str, content: impl AsRef<[u8]>) {
    let path = root.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// Settings with a hook for this event.
fn with_hook(event: &str) -> String {
    json!({"hooks": {event: [{"hooks": [{"type": "command", "command": "guard"}]}]}}).to_string()
}

/// A conversation, and all that has come out of it.
struct Talk {
    conversation: Conversation,
    invocation: Invocation,
    events: Vec<AgentEvent>,
    sent: Vec<Value>,
    timer: Option<Duration>,
}

impl Talk {
    fn new(launch: &Launch) -> Self {
        let mut conversation = Conversation::new(launch);
        let (private, drover) = (Path::new("/private"), Path::new("/bin/drover"));
        let context =
            LaunchContext { env: &launch.env, private, drover, bridge_env: &Env::new(), skills: None };
        let invocation = conversation.invocation(&context);
        let mut talk = Self { conversation, invocation, events: Vec::new(), sent: Vec::new(), timer: None };
        talk.call(|conversation| conversation.open(Vec::new()));
        talk
    }

    /// Has heard this many lines of its fixture.
    fn after(launch: &Launch, lines: usize) -> Self {
        let mut talk = Self::new(launch);
        fixture(launch.kind).lines().take(lines).for_each(|line| talk.hear(line));
        talk
    }

    fn whole(kind: RuntimeKind) -> Self {
        Self::after(&launch(kind), usize::MAX)
    }

    fn call(&mut self, call: impl FnOnce(&mut Conversation) -> Output) {
        let out = call(&mut self.conversation);
        self.events.extend(out.events);
        self.sent.extend(out.messages);
        self.timer = out.timer.or(self.timer);
    }

    fn hear(&mut self, line: impl ToString) {
        self.call(|conversation| conversation.stdout(&line.to_string(), false));
    }

    fn decide(&mut self, decision: Decision) {
        let id = self.requests().last().unwrap().id.clone();
        self.call(|conversation| conversation.decide(&id, &decision));
    }

    fn run_timer(&mut self) {
        if self.timer.take().is_some() {
            self.call(Conversation::timer);
        }
    }

    fn last_sent(&self) -> &Value {
        self.sent.last().unwrap()
    }

    fn pick<'a, T>(&'a self, pick: impl Fn(&'a AgentEvent) -> Option<T>) -> Vec<T> {
        self.events.iter().filter_map(pick).collect()
    }

    fn entries(&self) -> Vec<&Entry> {
        self.pick(|event| if let AgentEvent::Entry(entry) = event { Some(entry) } else { None })
    }

    /// The kind of each entry.
    fn outline(&self) -> String {
        let kind = |entry| json!(entry)["kind"].as_str().unwrap().to_owned();
        self.entries().into_iter().map(kind).collect::<Vec<_>>().join(" ")
    }

    fn requests(&self) -> Vec<&PermissionRequest> {
        self.pick(|event| if let AgentEvent::Permission(request) = event { Some(request) } else { None })
    }

    fn actions(&self) -> Vec<Action> {
        self.requests().into_iter().map(|request| request.action.clone()).collect()
    }

    fn usage(&self) -> RunUsage {
        let mut reports =
            self.pick(|event| if let AgentEvent::Usage(usage) = event { Some(usage) } else { None });
        reports.pop().cloned().unwrap_or_default()
    }

    /// The tokens and cost of the only model, and whether they are partial.
    fn used(&self) -> (Tokens, Option<f64>, bool) {
        let RunUsage { models, partial } = self.usage();
        assert_eq!(models.len(), 1, "{models:?}");
        (models[0].tokens, models[0].cost_usd, partial)
    }

    fn outcome(&self) -> Option<Outcome> {
        let mut outcomes =
            self.pick(|event| if let AgentEvent::Outcome(end) = event { Some(end) } else { None });
        assert!(outcomes.len() < 2, "{outcomes:?}");
        outcomes.pop().cloned()
    }

    /// It has said that later runs must wait for a limit.
    fn holds_later_runs(&self) -> bool {
        self.events.iter().any(|event| matches!(event, AgentEvent::Limited(_)))
    }

    fn reason(&self) -> FailureReason {
        match self.outcome() {
            Some(Outcome::Failed(failure)) => failure.reason,
            other => panic!("not a failure: {other:?}"),
        }
    }
}
