//! Follows each acknowledged message to a model, by what the CLIs were really given.

use super::{screen::Page, *};

#[derive(Default)]
pub struct Messages(BTreeMap<TaskId, Vec<Message>>);

#[derive(Default)]
pub struct Message {
    text: String,
    pub file: Option<Attachment>,
    /// The runs whose prompt held it and whose model answered, and their sessions.
    heard_by: BTreeSet<RunId>,
    sessions: BTreeSet<String>,
    /// The user has since dropped the run that was to carry it.
    excused: bool,
}

impl Messages {
    pub fn acknowledge(&mut self, task: TaskId, text: String) -> &mut Message {
        let messages = self.0.entry(task).or_default();
        messages.push(Message { text, ..Message::default() });
        messages.last_mut().unwrap()
    }

    pub fn excuse(&mut self, task: TaskId) {
        self.0.entry(task).or_default().iter_mut().for_each(|message| message.excused = true);
    }

    fn of(&self, task: TaskId) -> &[Message] {
        self.0.get(&task).map_or(&[], Vec::as_slice)
    }

    pub fn heard_by(&mut self, process: &Process) {
        self.note(process, &process.launch.prompt);
    }

    pub fn heard_in_mid_run(&mut self, process: &Process, steers: &[Steer]) {
        steers.iter().for_each(|steer| self.note(process, &steer.text));
    }

    fn note(&mut self, process: &Process, heard: &str) {
        for message in self.0.entry(process.task).or_default() {
            if heard.contains(&message.text) {
                message.heard_by.insert(process.launch.run.clone());
                message.sessions.extend(process.session.clone());
            }
        }
    }

    /// Only a rerun may tell a session what it has heard already.
    pub fn check_prompt(&self, process: &Process, trigger: Trigger) {
        for Message { text, sessions, .. } in self.of(process.task) {
            let known = process.launch.resume.as_ref().is_some_and(|session| sessions.contains(&session.id));
            let allowed = usize::from(!known || trigger == Trigger::Rerun);
            assert!(process.launch.prompt.matches(text).count() <= allowed, "{text} is given twice");
        }
    }

    /// An attachment stays on the disk for just as long as its task is there.
    pub fn check_files(&self, on_disk: &BTreeSet<String>, deleted: &BTreeSet<TaskId>) {
        for (task, messages) in &self.0 {
            for Attachment { path, .. } in messages.iter().filter_map(|message| message.file.as_ref()) {
                assert_eq!(
                    on_disk.contains(path),
                    !deleted.contains(task),
                    "whether {path} of {task} is kept"
                );
            }
        }
    }

    pub fn check_thread(&self, page: &Page, processes: &[Process]) {
        // The others are late answers to gates, which have no unique text to follow.
        let posts: Vec<_> = page.thread.iter().filter(|post| post.text.contains("<message")).collect();
        let messages = self.of(page.task.id);
        assert!(
            posts.iter().map(|post| &post.text).eq(messages.iter().map(|message| &message.text)),
            "a message is lost"
        );
        for (post, Message { text, file, heard_by, excused, .. }) in posts.into_iter().zip(messages) {
            let carries = |process: &Process| {
                let holds = |words: &str, files: &[Attachment]| {
                    words.contains(text) && file.iter().all(|file| files.contains(file))
                };
                let steered = process.steers.iter().any(|steer| holds(&steer.text, &steer.attachments));
                post.run.as_ref() == Some(&process.launch.run)
                    && (steered || holds(&process.launch.prompt, &process.launch.attachments))
            };
            match post.delivery.unwrap() {
                Delivery::Delivered => {
                    assert!(
                        heard_by.iter().any(|run| post.run.as_ref() == Some(run)),
                        "no model heard {text}"
                    );
                }
                Delivery::Sending => assert!(processes.iter().any(carries), "no process carries {text}"),
                Delivery::Waiting => {
                    assert!(heard_by.is_empty(), "{text} was heard, and would be sent again");
                    let looks_done = page.task.activity.state == ActivityState::Completed;
                    let could_go = page.is_open()
                        && page.task.assignee.is_some()
                        && page.task.status != TaskStatus::Backlog
                        && !excused;
                    assert!(!(looks_done && could_go), "{} completed with {text} left behind", page.task.id);
                }
            }
        }
    }
}
