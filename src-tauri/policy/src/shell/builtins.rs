//! Simple commands, and those of them that change the shell itself.

use super::{Shell, is_assignment, walk::Flow};
use crate::{
    args::Args,
    call::Call,
    programs,
    review::Review,
    syntax::{self, Piece, Word, bare},
    text::{SEPARATOR, UNKNOWN, among, derived_from, has_gap, is_marker},
};

const DECLARES: &str = "export declare typeset local readonly";

fn assigns(word: &Word) -> bool {
    matches!(word.first(), Some(Piece::Text { text, quoted: false }) if is_assignment(text))
}

impl Review<'_> {
    pub(super) fn simple(&mut self, words: &[Word], shell: &Shell, stdin: &str) -> Flow {
        let (assignments, words) = words.split_at(words.iter().take_while(|word| assigns(word)).count());
        let mut own = shell.clone();
        for word in assignments {
            let mut assignment = self.value(word, &own, stdin);
            if matches!(word.last(), Some(Piece::Array(_))) {
                assignment = assignment.replacen("+=", &format!("+={SEPARATOR}"), 1);
            }
            if self.spend(own.weight()) {
                own.assign(&assignment, !words.is_empty());
            }
        }
        let declares = words.first().and_then(bare).is_some_and(|name| among(name, DECLARES));
        let arguments = match declares {
            true => words.iter().map(|word| self.value(word, shell, stdin)).collect(),
            false => self.arguments(words, shell, stdin),
        };
        let skipped = arguments.iter().take_while(|word| among(word, "builtin command")).count();
        let skipped =
            if arguments.get(skipped).is_some_and(|word| word.starts_with('-')) { 0 } else { skipped };
        let Some((name, args)) = arguments[skipped..].split_first() else { return Flow::sure(own) };

        let mut flow = Flow::default();
        if let Some(bodies) = self.functions.get(name).filter(|_| skipped == 0).cloned() {
            let mut inner = own.clone();
            inner.set_arguments(args);
            bodies.iter().for_each(|body| flow.add(self.walk(body, &inner, stdin)));
            let outer = shell.arguments();
            flow.passed.iter_mut().chain(&mut flow.failed).for_each(|state| state.set_arguments(&outer));
            // The definition may not be in force here, so a program of that name is judged too.
            if !programs::is_known(name) && !flow.passed.is_empty() {
                return flow;
            }
        }
        flow.add(
            self.builtin(name, args, &own, stdin)
                .unwrap_or_else(|| Flow::either(shell, Call::run(self, &arguments[skipped..], own, stdin))),
        );
        flow
    }

    fn builtin(&mut self, name: &str, words: &[String], shell: &Shell, stdin: &str) -> Option<Flow> {
        let mut after = shell.clone();
        let args = Args::leading(words, if name == "read" { "-d -n -N -p -t -u" } else { "" });
        match name {
            "cd" | "pushd" | "popd" => {
                let to = match (name, args.operands.first().map(String::as_str)) {
                    ("popd", _) => after.stack.pop(),
                    (_, Some("-")) | ("pushd", None) => shell.get("OLDPWD").map(str::to_owned),
                    (_, to) => Some(to.unwrap_or("~").to_owned()),
                };
                if name == "pushd" {
                    after.stack.push(shell.cwd.clone());
                }
                after.set("OLDPWD", &shell.cwd);
                after.enter(to.as_deref().unwrap_or(UNKNOWN));
            }
            // With no name to set, these print the environment, and are judged like a program.
            _ if among(name, DECLARES) && (args.operands.is_empty() || args.has("-p")) => return None,
            _ if among(name, DECLARES) => {
                let exports = name == "export" || args.has("-x");
                for word in &args.operands {
                    if args.has("-n") {
                        after.set(word.split('=').next().unwrap_or_default(), UNKNOWN);
                    } else if !after.assign(word, exports) && exports {
                        after.export(word, shell.get(word).unwrap_or(UNKNOWN));
                    }
                }
            }
            "unset" => args.operands.iter().for_each(|name| after.set(name, "")),
            "set" if !args.operands.is_empty() && words[0] == "--" => after.set_arguments(&args.operands),
            "shift" => {
                let count = args.at(0).parse().unwrap_or(1);
                after.set_arguments(shell.arguments().get(count..).unwrap_or_default());
            }
            "read" | "mapfile" | "readarray" => {
                let line = stdin.trim();
                let whole = args.operands.len() == 1 && !line.is_empty() && !args.has("-a");
                let value = if whole { line.replace('\n', SEPARATOR) } else { derived_from(stdin) };
                args.operands.iter().take(16).for_each(|name| after.set(name, &value));
                return Some(Flow::either(&after, String::new()));
            }
            "printf" if words.len() > 1 && words[0] == "-v" => {
                after.set(&words[1], &programs::printf(&words[2..]))
            }
            "test" | "[" => {
                let words: Vec<_> = words.iter().map(String::as_str).filter(|word| *word != "]").collect();
                let mut flow = Flow::either(shell, String::new());
                match words[..] {
                    ["-f" | "-e", path] => flow.failed[0].absent = Some(shell.key(path)),
                    ["!", "-f" | "-e", path] => flow.passed[0].absent = Some(shell.key(path)),
                    [left, operator @ ("=" | "==" | "!="), right]
                        if self.in_stored_script
                            && !words.concat().contains(|c| is_marker(c) || c == '*') =>
                    {
                        if (left == right) == (operator == "!=") {
                            flow.passed.clear()
                        } else {
                            flow.failed.clear()
                        }
                    }
                    _ => {}
                }
                return Some(flow);
            }
            "eval" => return Some(self.evaluate(name, &args.operands.join(" "), shell, stdin)),
            "trap" if args.operands.len() > 1 && args.at(0) != "-" => {
                drop(self.evaluate(name, args.at(0), shell, stdin))
            }
            "source" | "." => {
                let text = match args.at(0) {
                    "/dev/stdin" => stdin.to_owned(),
                    path => self.contents(shell, path)?,
                };
                return Some(self.evaluate(name, &text, shell, ""));
            }
            "alias" => {
                for (name, text) in args.operands.iter().filter_map(|word| word.split_once('=')) {
                    match syntax::parse(&format!("{text} \"$@\""), self.depth) {
                        Ok(body) => self.functions.entry(name.to_owned()).or_default().push(body.into()),
                        Err(_) => self.unreadable(text),
                    }
                }
            }
            _ => return None,
        }
        Some(Flow::sure(after))
    }

    /// Judges text that `runner` runs as shell commands. A gap in it could be any command.
    pub fn evaluate(&mut self, runner: &str, text: &str, shell: &Shell, stdin: &str) -> Flow {
        if has_gap(text) {
            self.hidden_code(runner, text);
        }
        self.script(text, shell, stdin)
    }
}
