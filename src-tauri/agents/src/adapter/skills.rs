//! A run's skills, laid out so that every CLI can take them from outside the repository.

use std::path::PathBuf;

use drover_protocol::{SkillHeader, session::Launch};

use super::message;

/// A plugin in the format that Claude Code and Copilot CLI share.
#[derive(Clone)]
pub struct Bundle {
    pub folder: PathBuf,
    /// Each is in the folder of its name, under `root`.
    pub skills: Vec<SkillHeader>,
}

impl Bundle {
    /// The file that makes the folder a plugin, and its content.
    pub fn manifest(&self) -> (PathBuf, &'static str) {
        (self.folder.join(".claude-plugin/plugin.json"), r#"{"name": "drover-skills"}"#)
    }

    pub fn root(&self) -> PathBuf {
        self.folder.join("skills")
    }

    pub(super) fn plugin_flag(&self) -> String {
        format!("--plugin-dir={}", self.folder.display())
    }

    /// For a CLI that cannot be pointed at them.
    pub(super) fn list_in(&self, launch: &mut Launch) {
        let text = message::for_this_run(launch);
        *text += "\n\nYou have these skills. Before you do work that one describes, read its file and follow it. \
                  The paths in it are relative to its folder.";
        for SkillHeader { name, description } in &self.skills {
            *text +=
                &format!("\n- {name} ({}): {description}", self.root().join(name).join("SKILL.md").display());
        }
    }
}
