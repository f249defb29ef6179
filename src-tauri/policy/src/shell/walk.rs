//! Follows a script down every branch without running it.

use wildmatch::WildMatch;

use super::Shell;
use crate::{
    review::Review,
    syntax::{self, Node, Redirect, Word, bare},
    text::{DOWNLOAD, UNKNOWN, is_marker},
};

/// How many different states are followed before they are blurred into one.
const MAX_STATES: usize = 8;

/// The states a shell can be in after a command, by its exit status, and what the command printed.
#[derive(Default)]
pub struct Flow {
    pub passed: Vec<Shell>,
    pub failed: Vec<Shell>,
    pub output: String,
}

impl Flow {
    /// After a command that is taken to succeed, such as `cd`.
    pub fn sure(shell: Shell) -> Self {
        Self { passed: vec![shell], ..Self::default() }
    }

    pub fn either(shell: &Shell, output: String) -> Self {
        Self { passed: vec![shell.clone()], failed: vec![shell.clone()], output }
    }

    pub fn add(&mut self, other: Self) {
        self.passed = merged(std::mem::take(&mut self.passed), other.passed);
        self.failed = merged(std::mem::take(&mut self.failed), other.failed);
        self.output.push_str(&other.output);
    }

    fn take_all(&mut self) -> Vec<Shell> {
        merged(std::mem::take(&mut self.passed), std::mem::take(&mut self.failed))
    }
}

fn merged(mut states: Vec<Shell>, more: Vec<Shell>) -> Vec<Shell> {
    for state in more {
        if !states.contains(&state) {
            states.push(state);
        }
    }
    if states.len() > MAX_STATES {
        for other in states.split_off(1) {
            states[0].blur(&other);
        }
    }
    states
}

impl Review<'_> {
    /// Judges shell text.
    pub fn script(&mut self, text: &str, shell: &Shell, stdin: &str) -> Flow {
        if !self.spend(text.len()) {
            return Flow::default();
        }
        match syntax::parse(text, self.depth) {
            Ok(script) => self.walk(&script, shell, stdin),
            Err(syntax::Unreadable) => {
                self.unreadable(text);
                Flow::either(shell, UNKNOWN.to_owned())
            }
        }
    }

    pub fn output(&mut self, node: &Node, shell: &Shell, stdin: &str) -> String {
        self.walk(node, shell, stdin).output
    }

    pub fn walk(&mut self, node: &Node, shell: &Shell, stdin: &str) -> Flow {
        self.spend(shell.weight());
        self.deeper(|review| match node {
            Node::Simple(words) => review.simple(words, shell, stdin),
            Node::Redirected(node, redirects) => review.redirected(node, redirects, shell, stdin),
            Node::Sequence(nodes) => {
                let mut flow = Flow::sure(shell.clone());
                for node in nodes {
                    let states = flow.take_all();
                    flow.add(review.walk_each(node, &states, shell, stdin));
                }
                flow
            }
            Node::Chain(first, rest) => review.chain(first, rest, shell, stdin),
            Node::Pipeline(stages) => {
                let output =
                    stages.iter().fold(stdin.to_owned(), |text, stage| review.output(stage, shell, &text));
                Flow::either(shell, output)
            }
            Node::Not(node) => {
                let Flow { passed, failed, output } = review.walk(node, shell, stdin);
                Flow { passed: failed, failed: passed, output }
            }
            Node::Subshell(node) => Flow::either(shell, review.output(node, shell, stdin)),
            Node::If(branches, otherwise) => review.branches(branches, otherwise, shell, stdin),
            Node::While(condition, body) => review.while_loop(condition, body, shell, stdin),
            Node::For { name, items, body } => review.for_loop(name, items, body, shell, stdin),
            Node::Case(subject, branches) => review.case(subject, branches, shell, stdin),
            Node::Function(name, body) => {
                review.functions.entry(name.clone()).or_default().push(body.clone());
                Flow::sure(shell.clone())
            }
        })
    }

    /// Walks from each state. Code that no state reaches is judged all the same, from `fallback`.
    fn walk_each(&mut self, node: &Node, states: &[Shell], fallback: &Shell, stdin: &str) -> Flow {
        let mut flow = Flow::default();
        if states.is_empty() && !self.in_stored_script {
            self.walk(node, fallback, stdin);
        }
        for state in states {
            let mut next = self.walk(node, state, stdin);
            if next.output == flow.output {
                next.output.clear();
            }
            flow.add(next);
        }
        flow
    }

    fn chain(&mut self, first: &Node, rest: &[(bool, Node)], shell: &Shell, stdin: &str) -> Flow {
        let mut flow = self.walk(first, shell, stdin);
        for (and, node) in rest {
            let states = std::mem::take(if *and { &mut flow.passed } else { &mut flow.failed });
            let mut next = self.walk_each(node, &states, shell, stdin);
            // `$(a || b)` is one of the two, not both.
            if !and && !next.output.is_empty() && !flow.output.is_empty() {
                next.output.insert(0, '\n');
            }
            flow.add(next);
        }
        flow
    }

    fn branches(&mut self, branches: &[(Node, Node)], otherwise: &Node, shell: &Shell, stdin: &str) -> Flow {
        let (mut flow, mut states) = (Flow::default(), vec![shell.clone()]);
        for (condition, body) in branches {
            let tested = self.walk_each(condition, &states, shell, stdin);
            flow.add(self.walk_each(body, &tested.passed, shell, stdin));
            states = tested.failed;
        }
        flow.add(self.walk_each(otherwise, &states, shell, stdin));
        flow
    }

    fn case(&mut self, subject: &Word, branches: &[(Vec<Word>, Node)], shell: &Shell, stdin: &str) -> Flow {
        let subject = self.value(subject, shell, stdin);
        let is_known = self.in_stored_script && subject.len() < 256 && !subject.contains(is_marker);
        let mut flow = Flow::either(shell, String::new());
        for (patterns, body) in branches {
            let patterns = self.arguments(patterns, shell, stdin);
            if !is_known {
                flow.add(self.walk(body, shell, stdin));
            } else if patterns.iter().any(|pattern| WildMatch::new(pattern).matches(&subject)) {
                return self.walk(body, shell, stdin);
            }
        }
        flow
    }

    fn while_loop(&mut self, condition: &Node, body: &Node, shell: &Shell, stdin: &str) -> Flow {
        // Twice at least, since the first round can change what the second does.
        let mut rounds: Vec<_> = if reads_a_line(condition) { stdin.lines().collect() } else { Vec::new() };
        rounds.resize(rounds.len().max(2), rounds.first().copied().unwrap_or(stdin));
        let (mut flow, mut last) = (Flow::sure(shell.clone()), None);
        for input in rounds {
            let states = flow.take_all();
            if last.replace((states.clone(), input)) == Some((states.clone(), input)) {
                flow.passed = states;
                continue;
            }
            let mut tested = self.walk_each(condition, &states, shell, input);
            flow.add(self.walk_each(body, &tested.passed, shell, input));
            flow.add(Flow { failed: tested.take_all(), ..Flow::default() });
        }
        flow
    }

    fn for_loop(&mut self, name: &str, items: &[Word], body: &Node, shell: &Shell, stdin: &str) -> Flow {
        let mut items = self.arguments(items, shell, stdin);
        if items.is_empty() {
            items.push(UNKNOWN.to_owned());
        }
        let mut flow = Flow::sure(shell.clone());
        for item in items {
            let mut states = flow.take_all();
            states.iter_mut().for_each(|state| state.set(name, &item));
            flow.add(self.walk_each(body, &states, shell, stdin));
        }
        flow
    }

    fn redirected(&mut self, node: &Node, redirects: &[Redirect], shell: &Shell, stdin: &str) -> Flow {
        let mut input = None;
        for redirect in redirects {
            match redirect {
                Redirect::Text(body) => {
                    input = Some(body.get().map(|body| self.value(body, shell, stdin)).unwrap_or_default());
                }
                Redirect::Read(path) => {
                    let path = self.value(path, shell, stdin);
                    self.has_read_private |= self.is_private(shell, &path);
                    let is_socket = path.starts_with("/dev/tcp/");
                    input = Some(if is_socket { DOWNLOAD.to_owned() } else { self.read(shell, &path) });
                }
                Redirect::Write { .. } => {}
            }
        }
        let mut flow = self.walk(node, shell, input.as_deref().unwrap_or(stdin));
        // `$(< file)` prints the file.
        if matches!(node, Node::Simple(words) if words.is_empty()) {
            flow.output = input.unwrap_or_default();
        }
        for redirect in redirects {
            let Redirect::Write { target, append, stdout } = redirect else { continue };
            let text = if *stdout { std::mem::take(&mut flow.output) } else { UNKNOWN.to_owned() };
            for path in self.arguments(std::slice::from_ref(target), shell, &text) {
                self.write(shell, &path, &text, *append, None);
            }
        }
        flow
    }
}

fn reads_a_line(condition: &Node) -> bool {
    match condition {
        Node::Sequence(nodes) => nodes.first().is_some_and(reads_a_line),
        Node::Chain(first, _) => reads_a_line(first),
        Node::Simple(words) => words.iter().any(|word| bare(word) == Some("read")),
        _ => false,
    }
}
