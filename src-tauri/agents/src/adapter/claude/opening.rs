//! The messages that start a run: the hooks, the settings, and then the prompt.
//!
//! The prompt usually goes out at once. It waits for Claude Code's answers if there are restrictions or an effort
//! to confirm, or if it may be one of Claude Code's commands.

use drover_protocol::{
    FailureReason,
    session::{Launch, Outcome},
};
use serde_json::{Map, Value, json};

use super::{
    extensions::PLUGIN,
    gate, models,
    settings::Settings,
    wire::{control, from_user},
};
use crate::{
    adapter::{Image, Output},
    json::Loose,
    settings::flag_values,
};

const INITIALIZE: &str = "initialize";
const GET_SETTINGS: &str = "get_settings";
const APPLY_SETTINGS: &str = "apply_flag_settings";
const NOT_ACCEPTED: &str = "Claude Code rejected the deny rules or the sandbox settings in the project's .claude \
                            folder. Run `claude doctor` there to find the value that is wrong.";

#[derive(Default)]
pub struct Opening {
    /// The project's sub-agents.
    pub agents: Map<String, Value>,
    /// The prompt's images, for as long as it waits.
    waiting: Option<Vec<Image>>,
    /// As Claude Code lists them.
    models: Vec<Value>,
    /// The name by which Claude Code knows the command in the prompt.
    pub command: Option<String>,
}

impl Opening {
    pub fn open(&mut self, launch: &Launch, settings: &Settings, images: Vec<Image>, out: &mut Output) {
        let mut initialize = json!({"hooks": gate::hooks(launch)});
        if !self.agents.is_empty() {
            initialize["agents"] = std::mem::take(&mut self.agents).into();
        }
        out.send(control(INITIALIZE, initialize));
        // The last `--settings` replaces the others, and the user's arguments come after Drover's.
        let is_replaced = !flag_values(&launch.args, "--settings").is_empty();
        if is_replaced && !settings.added.is_null() {
            out.send(control(APPLY_SETTINGS, json!({"settings": settings.added})));
        }
        out.send(control(GET_SETTINGS, json!({})));
        self.waiting = Some(images);
        let has_restrictions = !settings.added.is_null() || settings.checkouts.roots().is_some();
        if launch.slash_command.is_none() && launch.effort.is_none() && !has_restrictions {
            self.send_prompt(launch, out);
        }
    }

    pub fn is_waiting(&self) -> bool {
        self.waiting.is_some()
    }

    /// Claude Code answers in the order that it was asked.
    pub fn answered(&mut self, launch: &Launch, settings: &mut Settings, answer: &Value, out: &mut Output) {
        let (body, error) = (&answer["response"], answer["error"].text());
        let failed = answer["subtype"] == "error";
        match answer["request_id"].text() {
            INITIALIZE if failed => {
                out.fail(
                    FailureReason::UnsupportedVersion,
                    format!("Claude Code refused Drover's hook: {error}"),
                );
            }
            INITIALIZE => {
                self.models = body["models"].list().to_vec();
                let typed = launch.slash_command.as_ref();
                self.command = typed.and_then(|typed| known_name(&typed.name, body["commands"].list()));
            }
            APPLY_SETTINGS if failed => out.fail(FailureReason::Config, format!("{NOT_ACCEPTED} {error}")),
            GET_SETTINGS if !failed && !settings.were_accepted(body) => {
                out.fail(FailureReason::Config, NOT_ACCEPTED)
            }
            GET_SETTINGS => {
                if let Some(effort) = &launch.effort
                    && let Err(failure) = models::check_effort(effort, &self.models, &body["applied"])
                {
                    return out.finish(Outcome::Failed(failure));
                }
                if !failed && settings.learn(body) {
                    out.send(control(APPLY_SETTINGS, json!({"settings": settings.added})));
                }
                self.send_prompt(launch, out);
            }
            _ => {}
        }
    }

    fn send_prompt(&mut self, launch: &Launch, out: &mut Output) {
        let Some(images) = self.waiting.take() else { return };
        out.send(match self.command.as_ref().zip(launch.slash_command.as_ref()) {
            // Claude Code looks for a command in the last block, and passes the others on.
            Some((name, typed)) => {
                let command = format!("/{name} {}", typed.arguments);
                from_user(&[&typed.context, command.trim_end()], images)
            }
            None => from_user(&[&launch.prompt], images),
        });
    }
}

/// As in Claude Code alone, the user's command comes before the project's, and that before a built-in one.
fn known_name(typed: &str, commands: &[Value]) -> Option<String> {
    let of_project = format!("{PLUGIN}:{typed}");
    let own = commands.iter().find(|it| it["name"] == typed && it["builtin"] != true);
    let is_called =
        |it: &&Value| it["name"] == typed || it["aliases"].list().iter().any(|alias| alias == typed);
    let found = own.or_else(|| commands.iter().find(|it| it["name"] == of_project));
    Some(found.or_else(|| commands.iter().find(is_called))?["name"].text().to_owned())
}
