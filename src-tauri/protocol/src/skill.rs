//! Folders with a `SKILL.md`, which agents are given.

use std::fmt;

use serde::{Deserialize, Serialize};

plain! {
    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum SkillSource {
        Folder { path: String },
        /// With no `reference`, the default branch. With no `subfolder`, the top of the repository.
        Git { url: String, reference: Option<String>, subfolder: Option<String> },
    }

    pub struct Skill {
        pub name: String,
        /// As it was when the skill was added.
        pub description: String,
        pub source: SkillSource,
        pub agents: Vec<String>,
    }

    /// Answered once the source has been read. Adding one again updates it.
    #[derive(Default)]
    #[ts(optional_fields)]
    pub struct AddSkill {
        /// A folder or a git URL.
        pub source: String,
        /// A branch, tag or commit.
        pub reference: Option<String>,
        pub subfolder: Option<String>,
        /// Those to attach it to.
        pub agents: Vec<String>,
    }

    pub struct AttachSkill {
        pub skill: String,
        pub agents: Vec<String>,
        /// False detaches it.
        pub attached: bool,
    }

    pub struct RemoveSkill {
        pub skill: String,
    }

    pub struct ListSkills {}
}

/// The front matter of a `SKILL.md`.
#[derive(Debug, Clone, PartialEq)]
pub struct SkillHeader {
    pub name: String,
    pub description: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum SkillJob {
    /// Caches a new skill and finds its header.
    Read { source: SkillSource, agents: Vec<i64> },
    /// Deletes its cached copy.
    Forget { source: SkillSource },
}

impl SkillSource {
    /// As git tells them from paths: `https://host/x` and `git@host:x`, but not `C:\x` or `./a:b`.
    pub fn is_url(typed: &str) -> bool {
        typed.trim().split_once(':').is_some_and(|(start, _)| start.len() > 1 && !start.contains(['/', '\\']))
    }
}

impl fmt::Display for SkillSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder { path } => f.write_str(path),
            Self::Git { url, reference, subfolder } => {
                subfolder.iter().try_for_each(|subfolder| write!(f, "{subfolder} in "))?;
                f.write_str(url)?;
                reference.iter().try_for_each(|reference| write!(f, " at {reference}"))
            }
        }
    }
}
