//! What the user says to an agent: images beside the text, and messages that join a turn.

use base64::{Engine, prelude::BASE64_STANDARD};
use drover_protocol::{
    Attachment, limits,
    session::{AgentEvent, Launch},
};

use super::Output;

/// The text to add to for something that may have changed since the last run. A resumed session is not briefed again.
pub(super) fn for_this_run(launch: &mut Launch) -> &mut String {
    if launch.resume.is_some() { &mut launch.prompt } else { &mut launch.brief }
}

pub struct Image {
    pub path: String,
    pub media_type: String,
    pub base64: String,
}

impl Image {
    /// Reads the images among `attachments`. Together they must fit in one line, which a CLI may echo. The
    /// agent has the path of every file anyway.
    pub fn load(attachments: &[Attachment]) -> Vec<Self> {
        let mut room = limits::ATTACHMENT_BYTES;
        let load = |file: &Attachment| {
            let media_type = file.image.clone()?;
            room = room.checked_sub(file.bytes)?;
            let base64 = BASE64_STANDARD.encode(std::fs::read(&file.path).ok()?);
            Some(Self { path: file.path.clone(), media_type, base64 })
        };
        attachments.iter().filter_map(load).collect()
    }
}

/// Follows messages sent in mid-run. A CLI echoes one as it takes it up, and the model has it when it next answers.
#[derive(Default)]
pub(super) struct Steering {
    sent: Vec<(i64, String)>,
    taken: Vec<i64>,
}

impl Steering {
    pub fn sent(&mut self, post: i64, text: &str) {
        self.sent.push((post, text.to_owned()));
    }

    /// A CLI may join several into one.
    pub fn echoed(&mut self, echo: &str) {
        let mut rest = echo;
        let mut is_next = |text: &str| rest.split_once(text).map(|(_, after)| rest = after).is_some();
        self.taken.extend(self.sent.extract_if(.., |(_, text)| is_next(text)).map(|(post, _)| post));
    }

    pub fn answered(&mut self, out: &mut Output) {
        self.taken.drain(..).for_each(|post| out.emit(AgentEvent::Heard { post }));
    }

    pub fn is_waiting(&self) -> bool {
        !self.sent.is_empty() || !self.taken.is_empty()
    }
}
