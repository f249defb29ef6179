//! An agent's standing instructions. They change only when the task's settings do, so that prompt caching works.
//!
//! `tests/engine/brief/snapshots` has the whole text for each kind of run.

use drover_protocol::{FolderKind, GateMode, RuntimeKind, tool::Tool};
use sha2::{Digest, Sha256};

use crate::tools;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RunKind {
    SinglePass,
    Chat,
    Ask,
    Plan,
    Loop,
    Audit,
}

/// All that a run's brief and its list of tools depend on.
#[derive(Debug, Clone)]
pub struct Setup {
    pub kind: RunKind,
    pub cli: RuntimeKind,
    pub agent: String,
    /// The user's own, for this agent.
    pub instructions: String,
    pub gate_mode: GateMode,
    pub sandboxed: bool,
    pub folder: FolderKind,
    pub in_repository: bool,
    /// An automation made the task.
    pub automated: bool,
    /// The team's names and roles, leader first. Empty for one agent.
    pub team: Vec<(String, String)>,
    pub check: Option<String>,
    pub audited: bool,
}

const ONLY_READS: &str = "You may only read. Edits are refused, as is any command that could change something, \
                          builds and tests among them.";

/// Tells one brief from another, in a form that can be stored with a run.
pub fn hash(brief: &str) -> i64 {
    Sha256::digest(brief).iter().take(8).fold(0, |hash, byte| (hash << 8) | i64::from(*byte))
}

impl Setup {
    pub fn brief(&self) -> String {
        let mut points = match self.kind {
            RunKind::Audit => self.auditing(),
            RunKind::Ask | RunKind::Plan => {
                vec![ONLY_READS.to_owned(), "Another agent may be changing the files meanwhile.".into()]
            }
            _ => [self.folder(), self.gates()]
                .into_iter()
                .chain(self.sandbox())
                .chain([self.waiting()])
                .collect(),
        };
        points.extend(self.needing_the_user());
        points.extend(self.finishing());
        points.extend(self.last_message());
        if self.cli.built_in().is_none() {
            points.push("The tools named here are those of the MCP server `drover`.".to_owned());
        }
        self.assemble(self.opening(), &points)
    }

    /// What a loop's agent must not forget, for a CLI that can lose the brief. ACP has no system prompt, so the brief
    /// is in the session's first message, which is summarised away when the context fills.
    pub fn reminder(&self) -> Option<String> {
        let has_system_prompt = matches!(self.cli, RuntimeKind::Claude | RuntimeKind::Codex);
        let points: Vec<_> = [self.folder(), self.gates()]
            .into_iter()
            .chain(self.sandbox())
            .chain(self.needing_the_user())
            .chain(self.finishing())
            .collect();
        let opening = format!("You are still {}, working unattended for Drover. Remember:", self.agent);
        (self.kind == RunKind::Loop && !has_system_prompt).then(|| self.assemble(opening, &points))
    }

    fn assemble(&self, opening: String, points: &[String]) -> String {
        let mut text = points.iter().fold(opening, |text, point| format!("{text}\n- {point}"));
        if self.kind == RunKind::Loop {
            text += &self.team();
        }
        if !self.instructions.is_empty() && self.kind != RunKind::Audit {
            text += &format!("\n\nThe user's standing instructions for you:\n{}", self.instructions);
        }
        text
    }

    fn name(&self, tool: Tool) -> String {
        tools::name(self.cli, tool)
    }

    fn opening(&self) -> String {
        let unattended = "a coding agent that Drover runs unattended. The user is away and reads your work later. \
                          Where the task leaves room, make the sensible choice and say which you made.";
        let role = match self.kind {
            RunKind::SinglePass => {
                &format!("{unattended} No further turn comes by itself, so finish the task.")
            }
            RunKind::Loop => &format!(
                "{unattended} Do all that you can in each turn. You get another if the task is not done."
            ),
            RunKind::Chat => {
                "a coding agent in a chat that Drover runs. The user may be reading along. Change files only when \
                 you are asked to."
            }
            RunKind::Ask => "a coding agent that Drover runs to answer the user's question.",
            RunKind::Plan => {
                "a coding agent that Drover runs to plan a task before it is built. Read what you need, and propose how \
                 you would do it. You build it later, in this session, once the user has accepted the plan."
            }
            RunKind::Audit => {
                "auditing a coding task for Drover. An agent says that it is done, and the user, who is away, relies \
                 on you to find out whether it is."
            }
        };
        format!("You are {}, {role}", self.agent)
    }

    fn folder(&self) -> String {
        match self.folder {
            FolderKind::Worktree => {
                "The current folder is a git worktree made for this task. It has none of the user's uncommitted \
                 edits, and may lack files that git ignores, such as dependencies. Stay in it and on its branch. Do \
                 not commit or push unless you are asked to: Drover commits your work when the user accepts it."
            }
            FolderKind::InPlace if self.in_repository => {
                "The current folder is the user's own checkout, and may hold their uncommitted edits. Never revert, \
                 stash or clean away what you did not write. Do not commit, push or switch branches unless you are \
                 asked to: the user reviews your work first."
            }
            FolderKind::InPlace => {
                "The current folder is the user's own, and is not in a git repository. Leave alone the files that \
                 the task does not concern."
            }
            FolderKind::Scratch => "The current folder was made empty for this task. Leave your results in it.",
        }
        .to_owned()
    }

    fn gates(&self) -> String {
        let (request, ask) = (self.name(Tool::RequestApproval), self.name(Tool::AskUser));
        let how = match self.gate_mode {
            GateMode::Auto => format!(
                "The user has turned Drover's approvals off, so nothing will stop a mistake. Take a step that cannot \
                 be undone, such as a push, a deploy or deleting data, only if the task calls for it. If in doubt, \
                 call {ask}."
            ),
            // Drover hears only of what such an agent chooses to ask about.
            _ if self.cli.built_in().is_none() => format!(
                "Drover may not see your commands. Before a step that cannot be undone, such as a push, a deploy or \
                 deleting data, call {request}."
            ),
            GateMode::Strict => format!(
                "Every command and edit waits for the user's approval, so use few. The user sees only the command: \
                 if it runs a script that does what cannot be undone, say so with {request}."
            ),
            GateMode::Gated => format!(
                "Drover holds a command for the user's approval if it plainly cannot be undone, such as a push. It \
                 may miss what a script does, so call {request} before you run one that deploys, sends mail \
                 or deletes data that cannot be made again."
            ),
        };
        format!("{how} If something is denied, do not reach the same end another way.")
    }

    fn sandbox(&self) -> Option<String> {
        self.sandboxed.then(|| {
            format!(
                "You work in a sandbox. You can write only in this folder or its repository, in /tmp and in package \
                 caches. The user's credentials and sockets, such as Docker's, are hidden, so commits are not signed. \
                 A push or the like runs outside it once it is let through, as does a look-up such as `git fetch` or \
                 `gh pr view` with nothing else in its command. If the sandbox stops something that the task needs, \
                 call {} with the exact command, and then run that command again.",
                self.name(Tool::RequestApproval)
            )
        })
    }

    fn waiting(&self) -> String {
        format!(
            "No process outlives your run. Wait for any command whose result you need, and stop the servers that you \
             started, before you end your turn. For a long wait on something outside, such as CI, call {}.",
            self.name(Tool::WakeMe)
        )
    }

    fn needing_the_user(&self) -> Option<String> {
        matches!(self.kind, RunKind::SinglePass | RunKind::Loop).then(|| {
            format!(
                "If you need the user, call {} for a decision, or {} if you cannot go on. Saying so in a message \
                 does not hold the task for them.",
                self.name(Tool::AskUser),
                self.name(Tool::ReportBlocked)
            )
        })
    }

    fn finishing(&self) -> Vec<String> {
        let check = self.check.as_ref().map(|command| format!("Drover runs `{command}`"));
        let honestly = "Never weaken a test or a check to make it pass.";
        if self.kind != RunKind::Loop {
            let check = check.filter(|_| self.kind == RunKind::SinglePass);
            return Vec::from_iter(check.map(|check| format!("When you have finished, {check}. {honestly}")));
        }
        let audit = self.audited.then(|| "an auditor compares the work with the task".to_owned());
        let tests = check.into_iter().chain(audit).collect::<Vec<_>>().join(" and ");
        let then =
            if tests.is_empty() { tests } else { format!(" Then {tests}, and any gaps come back to you.") };
        vec![
            format!(
                "For work of several steps, keep a checklist with {}. Drover repeats it and the task on each turn.",
                self.name(Tool::Plan)
            ),
            format!(
                "When all of the task is done and you have checked it, call {}.{then} {honestly}",
                self.name(Tool::ClaimDone)
            ),
        ]
    }

    fn last_message(&self) -> Option<String> {
        let result = "Your last message is posted to the task's thread as your result. Say what you did, how you \
                      checked it, and what is left.";
        let answer = "Your last message is your answer.";
        let mention = "Writing @name in it starts the agent of that name.";
        match self.kind {
            RunKind::SinglePass => Some(format!("{result} {mention}")),
            RunKind::Loop => Some(result.to_owned()),
            RunKind::Chat | RunKind::Ask => Some(format!("{answer} {mention}")),
            RunKind::Plan => Some(
                "Your last message is the plan, and all that the user reads, so give the whole of it each time. Say which \
                 files you would change and how, how you would check the result, and which choices the user should confirm."
                    .to_owned(),
            ),
            RunKind::Audit => None,
        }
    }

    fn team(&self) -> String {
        if self.team.len() < 2 && self.team.iter().all(|(_, role)| role.is_empty()) {
            return String::new();
        }
        let members = self.team.iter().enumerate().map(|(seat, (name, role))| {
            let marks = [(seat == 0, " (leader)"), (*name == self.agent, " (you)"), (!role.is_empty(), ": ")];
            let marks: String =
                marks.into_iter().filter(|(applies, _)| *applies).map(|(_, mark)| mark).collect();
            format!("\n- {name}{marks}{role}")
        });
        format!(
            "\n\nYour team takes turns in this folder, and sees only the files and the thread:{}\n\
             On your turn, first do what the thread asks of you. \
             To hand over, name one member as @name in your last message, and say what you need. Otherwise the \
             leader goes next. Do not hand over only to thank or agree.",
            members.collect::<String>()
        )
    }

    fn auditing(&self) -> Vec<String> {
        vec![
            ONLY_READS.to_owned(),
            "Compare the diff and the files in the current folder with each thing that the task and the user's \
             messages ask for. Look for parts left out, stubs, hard-coded results, and tests that were weakened or \
             skipped."
                .to_owned(),
            "Take nothing that an agent says on trust. A check that Drover has run and that passed is proof of what \
             it covers, unless the work weakened it. What the user says settles a point."
                .to_owned(),
            format!(
                "End by calling {}, once. Fail the work only for what was asked and is missing or wrong, not for \
                 taste or for lack of proof. If a point matters, and neither reading nor a check can settle it, put \
                 it in `cannot_tell`, and the user decides.",
                self.name(Tool::Verdict)
            ),
        ]
    }
}
