//! One program being started, as the modules under `programs` see it.

use std::{collections::HashSet, rc::Rc};

use drover_protocol::Risk;

use crate::{
    args::Args,
    paths::{Touch, Zone},
    programs,
    review::{Review, STEP},
    rules::{Invocation, Subject},
    sandbox::{self, Part},
    shell::Shell,
    text::{DOWNLOAD, UNKNOWN, among, cite, file_name, is_marker},
};

pub struct Call<'r, 'a> {
    pub review: &'r mut Review<'a>,
    /// The program's own folder and environment.
    pub shell: Shell,
    /// The program as it was typed.
    pub path: &'r str,
    /// Its file name in lower case, since macOS finds `Git` too.
    pub name: &'r str,
    pub words: &'r [String],
    pub stdin: &'r str,
    /// What it prints. Unknown unless the program's module knows better.
    pub output: Option<String>,
    subject: Subject,
    harmless: bool,
    /// The words that name files which it changes.
    changed: HashSet<String>,
}

impl Review<'_> {
    /// `runner` is about to run text that has a gap in it.
    pub fn hidden_code(&mut self, runner: &str, text: &str) {
        if text.contains(DOWNLOAD) {
            self.find(
                Risk::DownloadIntoShell,
                format!("{} runs code straight from the network.", cite(runner)),
                vec![],
            );
        } else {
            self.not_understood(format!("What {} runs is only known when it runs.", cite(runner)));
        }
    }
}

impl<'r> Call<'r, '_> {
    /// Judges a program with its arguments, and returns what it prints.
    pub fn run(review: &mut Review, line: &[String], shell: Shell, stdin: &str) -> String {
        let Some((path, words)) = line.split_first() else { return String::new() };
        let size = line.iter().map(|word| word.len() + 16).sum::<usize>() + stdin.len() + shell.weight();
        if !review.spend(STEP + size) {
            return String::new();
        }
        let name = file_name(path).to_lowercase();
        let is_installed =
            path.rsplit_once('/').is_none_or(|(directory, _)| among(directory, "/bin /usr/bin"));
        let invocation = Invocation {
            file: (!is_installed).then(|| shell.key(path)),
            variables: shell.exported().map(|(name, value)| format!("{name}={value}")).collect(),
            words: [std::slice::from_ref(&name), words].concat(),
            fed: !stdin.is_empty(),
            elsewhere: review.zone(&shell, ".") != Some(Zone::Folder),
        };
        // Another `ls`, or one told by a variable to load other code, could do anything.
        let is_usual = invocation.variables.is_empty() && is_installed;
        let subject = Subject::Command(Rc::new(invocation));
        review.subjects.push(subject.clone());
        let part = review.parts.len();
        let started_by = review.current_part.replace(part);
        review.parts.push(Part { subject: subject.clone(), started_by, is_plain: false });
        let output = review.deeper(|review| {
            let mut call = Call {
                review,
                shell,
                path,
                name: &name,
                words,
                stdin,
                output: None,
                subject,
                harmless: false,
                changed: HashSet::new(),
            };
            if name.contains(is_marker) || name.contains(['*', '?', '[']) && name != "[" {
                call.review.hidden_code(&line.join(" "), &name);
            } else {
                programs::judge(&mut call);
            }
            call.review.read_only &= call.harmless && is_usual;
            // Finding out costs a look at the disk for each word.
            let matters = call.review.place.sandboxed && !call.review.in_stored_script;
            call.review.parts[part].is_plain = matters && is_usual && sandbox::is_plain(&call);
            let downloaded =
                || stdin.contains(DOWNLOAD) || words.iter().any(|word| call.read(word).contains(DOWNLOAD));
            call.output.clone().unwrap_or_else(|| if downloaded() { DOWNLOAD } else { UNKNOWN }.to_owned())
        });
        review.current_part = started_by;
        output
    }

    /// Pays for one more pass over the arguments, for work that is repeated for each of them.
    pub fn may_reread(&mut self) -> bool {
        self.review.spend(0)
            && self
                .review
                .spend(self.words.iter().map(|word| word.len() + 64).sum::<usize>() + self.shell.weight())
    }

    pub fn args(&self, valued: &str) -> Args {
        Args::parse(self.words, valued)
    }

    pub fn leading(&self, valued: &str) -> Args {
        Args::leading(self.words, valued)
    }

    pub fn has_word(&self, list: &str) -> bool {
        self.words.iter().any(|word| among(word, list))
    }

    /// The words after one of these subcommands, which commas separate.
    pub fn after(&self, subcommands: &str) -> Option<&'r [String]> {
        subcommands.split(',').find_map(|subcommand| crate::args::after(self.words, subcommand))
    }

    pub fn flag_on(&mut self, subcommands: &str, risk: Risk) {
        if self.after(subcommands).is_some() {
            self.flag_unless_rehearsed(risk);
        } else if self.words.first().is_some_and(|first| among(first, UNKNOWN)) {
            self.flag(Risk::NotUnderstood);
        }
    }

    pub fn flag_unless_rehearsed(&mut self, risk: Risk) {
        if !self.is_rehearsal() {
            self.flag(risk);
        }
    }

    /// Whether it was told only to show help, or what it would do.
    pub fn is_rehearsal(&self) -> bool {
        let own = || self.words.iter().take_while(|word| *word != "--");
        own().any(|word| {
            among(word, "--help --dry-run --dryrun --dry-run=client --dry-run=server --dry-run=true")
        }) && !own().any(|word| among(word, "--no-dry-run --dry-run=false --dry-run=none false"))
    }

    /// The program itself changes nothing. What it was seen to write or run counts separately.
    pub fn changes_nothing(&mut self) {
        self.harmless = true;
    }

    pub fn is_harmless(&self) -> bool {
        self.harmless
    }

    pub fn has_changed(&self, path: &str) -> bool {
        self.changed.contains(path)
    }

    /// The program runs the code in this file.
    pub fn runs_code_from(&mut self, path: &str) {
        let is_writable = self.shell.on_this_machine(path).is_some()
            && matches!(self.zone(path), Some(Zone::Folder | Zone::Temp));
        if is_writable && self.review.own_script.is_none() {
            self.review.own_script = Some(path.to_owned());
        }
    }

    pub fn prints(&mut self, text: impl Into<String>) {
        self.output.get_or_insert_default().push_str(&text.into());
    }

    pub fn flag(&mut self, risk: Risk) {
        self.flag_as(
            risk,
            match risk {
                Risk::Push => "pushes to a remote",
                Risk::Publish => "publishes something that others can then fetch",
                Risk::Deploy => "deploys, or changes live infrastructure",
                Risk::RemoteChange => "changes something on another machine or service",
                Risk::History => "destroys git history",
                Risk::IgnoredFiles => "destroys files that a checkpoint may not hold",
                Risk::Database => "destroys or overwrites data in a database",
                Risk::OutsideFolder => "changes this machine outside the working folder",
                Risk::Privileges => "runs with another user's privileges",
                Risk::DownloadIntoShell => "runs code straight from the network",
                Risk::NotUnderstood | Risk::UserRule | Risk::CliRule | Risk::Strict | Risk::Requested => {
                    "does something that is only known when it runs"
                }
            },
        );
    }

    /// `does` finishes the sentence that begins with the command.
    pub fn flag_as(&mut self, risk: Risk, does: &str) {
        self.review.find(risk, format!("{} {does}.", self.subject), vec![self.subject.clone()]);
    }

    pub fn touch(&mut self, path: &str, touch: Touch) {
        self.changed.insert(path.to_owned());
        self.review.touch(&self.shell, path, touch, Some(&self.subject));
    }

    pub fn touch_all<S: AsRef<str>>(&mut self, paths: impl IntoIterator<Item = S>, touch: Touch) {
        paths.into_iter().for_each(|path| self.touch(path.as_ref(), touch));
    }

    pub fn write(&mut self, path: &str, text: &str, append: bool) {
        self.changed.insert(path.to_owned());
        self.review.write(&self.shell, path, text, append, Some(&self.subject));
    }

    /// What the program finds in a file.
    pub fn read(&self, path: &str) -> String {
        if among(path, "- /dev/stdin") { self.stdin.to_owned() } else { self.review.read(&self.shell, path) }
    }

    pub fn zone(&self, path: &str) -> Option<Zone> {
        self.review.zone(&self.shell, path)
    }

    /// The program starts this one.
    pub fn starts(&mut self, line: &[String]) {
        let output = Call::run(self.review, line, self.shell.clone(), self.stdin);
        self.prints(output);
    }

    /// The program hands this text to a new shell. `arguments` begins with `$0`.
    pub fn runs_script(&mut self, text: &str, arguments: &[String], stdin: &str) {
        let flow = self.review.evaluate(self.name, text, &self.shell.child(arguments), stdin);
        self.prints(flow.output);
    }

    pub fn runs(&mut self, text: &str) {
        self.runs_script(text, &[], self.stdin);
    }

    /// Judges work on another machine, where anything but reading is a remote change.
    pub fn remotely(&mut self, work: impl FnOnce(&mut Self)) {
        let so_far = std::mem::replace(&mut self.review.read_only, true);
        self.shell.mounts = Some([].into());
        work(self);
        if !std::mem::replace(&mut self.review.read_only, so_far) {
            self.flag(Risk::RemoteChange);
        }
        self.output = Some(DOWNLOAD.to_owned());
    }
}
