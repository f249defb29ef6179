//! From Codex's start to the first turn: sign in, ask for its settings, open the thread, and look at the limits.

use std::time::Duration;

use drover_protocol::{
    FailureReason, Guard,
    session::{AgentEvent, Failure, Outcome, Session},
};
use serde_json::{Value, json};

use super::{
    Call, Codex,
    approvals::NeverAsked,
    hooks::{self, Listed},
    input,
    limits::Limits,
    models,
    restricted::Restricted,
    sandbox::Sandbox,
};
use crate::{
    adapter::{Output, guard},
    json::Loose,
};

/// Codex asks before every command and edit that its rules do not allow.
pub const ALWAYS_ASK: &str = "untrusted";
/// The limits come over the network. Past this, the turn starts without them.
const LIMITS_WAIT: Duration = Duration::from_secs(10);

/// What Codex is asked before the thread opens.
#[derive(Clone, Copy, PartialEq)]
pub enum Query {
    Config,
    Requirements,
    Profiles,
    Hooks,
    Skills,
    Models,
}

impl Codex {
    pub(super) fn ask_for_settings(&mut self, out: &mut Output) {
        let folder = self.launch.folder.to_string_lossy();
        let mut queries = vec![
            (Query::Config, "config/read", json!({"cwd": folder, "includeLayers": true})),
            (Query::Requirements, "configRequirements/read", Value::Null),
            (Query::Profiles, "permissionProfile/list", json!({"cwd": folder})),
            (Query::Hooks, "hooks/list", json!({"cwds": [folder]})),
        ];
        if let Some(skills) = &self.skills {
            let params = json!({"extraRoots": [skills.root().to_string_lossy()]});
            queries.push((Query::Skills, "skills/extraRoots/set", params));
        }
        if self.needs_models() {
            queries.push((Query::Models, models::LIST, models::page(None)));
        }
        for (query, method, params) in queries {
            self.unanswered.push(query);
            out.send(self.calls.start(Call::Query(query), method, params));
        }
    }

    pub(super) fn answered_query(&mut self, query: Query, answer: &Value, out: &mut Output) {
        match query {
            Query::Config => self.answers.config = answer.clone(),
            Query::Requirements => self.answers.requirements = answer["requirements"].clone(),
            Query::Profiles => self.answers.profiles = answer.clone(),
            Query::Hooks => self.hooks = answer["data"][0]["hooks"].list().to_vec(),
            Query::Skills => {}
            Query::Models => {
                self.models.extend_from_slice(answer["data"].list());
                if let cursor @ Some(_) = answer["nextCursor"].filled() {
                    return out.send(self.calls.start(
                        Call::Query(query),
                        models::LIST,
                        models::page(cursor),
                    ));
                }
            }
        }
        self.unanswered.retain(|other| *other != query);
        if self.unanswered.is_empty()
            && let Err(failure) = self.apply_settings(out)
        {
            self.end(Outcome::Failed(failure), out);
        }
    }

    /// Works out what of the user's settings must hold, and hands Drover's hooks their part of it.
    fn apply_settings(&mut self, out: &mut Output) -> Result<(), Failure> {
        let Restricted { config, overrides } =
            Restricted::new(&self.answers.config["config"], &self.projects);
        self.check_auto_review(&config)?;
        self.sandbox = Sandbox::choose(
            &self.answers,
            &self.projects,
            &self.launch,
            &self.private,
            self.home.as_deref(),
        )?;
        self.approvals.never_asked = NeverAsked::new([&config].into_iter().chain(&self.projects));

        let listed = Listed { hooks: &self.hooks, launch: &self.launch };
        for file in &mut self.project_hooks {
            // In a worktree, Codex may take its hooks from the user's own checkout.
            file.can_load |= listed.has_file(file.path());
        }
        // With all hooks turned off, Codex alone would not run the project's either.
        if listed.has_ours() {
            guard::check_project_hooks(&self.launch, &self.project_hooks)?;
        }
        self.plan.permission_hooks = listed.permission_hooks()?;
        self.plan.sandboxed = self.sandbox.is_on() && listed.has_ours() && cfg!(unix);
        if self.sandbox.is_on() && !self.plan.sandboxed {
            let words = "Drover's hook cannot run in this Codex, so a command could leave Codex's sandbox \
                         without your approval.";
            guard::require_waiver(&self.launch, Guard::CodexSandbox, words)?;
        }
        if !listed.has_ours() {
            out.notice("Codex takes no hooks, so commands that its own rules allow will run without asking.");
        }
        self.thread_config.extend(overrides);
        self.thread_config.insert("hooks.state".to_owned(), listed.states(&self.plan).into());

        let plan = json!(self.plan).to_string();
        self.write_file(&self.private.join(hooks::PLAN_FILE), &plan, Call::Plan, out);
        Ok(())
    }

    /// Codex consults its automatic reviewer only when the model decides what to ask about.
    fn check_auto_review(&self, config: &Value) -> Result<(), Failure> {
        let allowed = self.answers.requirements["allowedApprovalsReviewers"].as_array();
        let is_required = allowed.is_some_and(|reviewers| !reviewers.contains(&json!("user")));
        let is_chosen = config["approvals_reviewer"].filled().is_some_and(|reviewer| reviewer != "user");
        if !(is_required || is_chosen) || config["approval_policy"] == "never" {
            return Ok(());
        }
        let words = "Codex's auto-review (`approvals_reviewer`) does not run while Codex asks Drover about \
                     every command. Drover's gates would decide in its place.";
        guard::require_waiver(&self.launch, Guard::CodexAutoReview, words)
    }

    pub(super) fn open_thread(&mut self, out: &mut Output) {
        // Drover's would otherwise take the place of the user's.
        let configs = [&self.answers.config["config"]].into_iter().chain(&self.projects);
        let mut instructions: Vec<&str> = Vec::new();
        for text in configs.filter_map(|config| config["developer_instructions"].filled()) {
            if !instructions.contains(&text) {
                instructions.push(text);
            }
        }
        instructions.push(&self.launch.brief);
        let mut params = json!({
            "cwd": self.launch.folder.to_string_lossy(),
            "model": self.launch.model,
            "approvalPolicy": ALWAYS_ASK,
            "approvalsReviewer": "user",
            "developerInstructions": instructions.join("\n\n"),
            "config": self.thread_config,
        });
        self.sandbox.add_to_thread(&mut params);
        let mut method = "thread/start";
        if let Some(session) = &self.launch.resume {
            method = "thread/resume";
            params["threadId"] = json!(session.id);
            params["excludeTurns"] = json!(true);
        }
        out.send(self.calls.start(Call::Thread, method, params));
    }

    pub(super) fn thread_opened(&mut self, thread: &Value, out: &mut Output) {
        let Some(id) = thread["thread"]["id"].filled() else {
            return self.fail(FailureReason::BadOutput, "Codex started a thread that has no id.", out);
        };
        self.thread = id.to_owned();
        if thread["approvalPolicy"] != ALWAYS_ASK {
            let words = "Your administrator's requirements do not let Codex ask before each command, so Drover's \
                         gates would not hold. Ask them to add \"untrusted\" to `allowed_approval_policies`, or use \
                         another agent.";
            return self.fail(FailureReason::Config, words, out);
        }
        if let Err(failure) = self.choose_effort(thread, out) {
            return self.end(Outcome::Failed(failure), out);
        }
        self.usage.opened(thread);
        self.sandbox.note_writable(&thread["sandbox"], &self.launch.folder);
        if self.launch.paid_overage {
            return self.start_first_turn(out);
        }
        // Otherwise each run would pay for one request to learn that the limit is reached.
        self.awaits_limits = true;
        out.timer = Some(LIMITS_WAIT);
        out.send(self.calls.start(Call::Limits, "account/rateLimits/read", json!({"threadId": id})));
    }

    /// With an API key there are none.
    pub(super) fn limits_read(&mut self, answer: &Value, out: &mut Output) {
        for limits in Limits::read_all(answer) {
            self.note_limits(&limits, out);
        }
        if std::mem::take(&mut self.awaits_limits) && !self.is_ending() {
            self.start_first_turn(out);
        }
    }

    fn start_first_turn(&mut self, out: &mut Output) {
        // Tells a takeover that the session has the user's own settings.
        let mut carry = json!({"restores_settings": true});
        if let Some(effort) = &self.carried_effort {
            carry[models::CARRIED] = json!(effort);
        }
        out.emit(AgentEvent::Session(Session { id: self.thread.clone(), carry }));
        let input = input(&self.launch.prompt, std::mem::take(&mut self.images));
        self.start_turn(input, out);
    }
}
