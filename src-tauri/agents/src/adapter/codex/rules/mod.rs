//! The `prompt` and `forbidden` rules of the user, an administrator and the project.
//!
//! Codex does not load the rules of an untrusted project, nor those that a worktree lacks. It also matches only
//! plain chains, so `rm x >log` or `bash -c 'rm x'` gets past a rule for `rm`. Drover therefore reads the rules
//! too. It leaves out those that allow.

mod file;

use std::path::{Path, PathBuf};

use drover_protocol::{
    Guard,
    session::{Failure, Launch},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::folders::Folders;
use crate::{
    adapter::{
        guard,
        shell::{self, Script},
    },
    json::Loose,
    settings::{self, folder},
};

/// The stricter is the greater.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Effect {
    Prompt,
    Forbidden,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    /// For each of a command's first words, what it may be.
    pattern: Vec<Vec<String>>,
    pub effect: Effect,
    justification: Option<String>,
    file: PathBuf,
}

impl Rule {
    /// From the arguments of a `prefix_rule`. `None` for a rule that allows.
    fn new(fields: &Value, file: &Path) -> Option<Self> {
        let effect = match fields["decision"].text() {
            "prompt" => Effect::Prompt,
            "forbidden" => Effect::Forbidden,
            _ => return None,
        };
        let pattern: Vec<_> = fields["pattern"].list().iter().map(alternatives).collect();
        let justification = fields["justification"].filled().map(str::to_owned);
        (!pattern.is_empty()).then(|| Self { pattern, effect, justification, file: file.to_owned() })
    }

    fn matches(&self, words: &[String]) -> bool {
        let Some((program, arguments)) = words.split_first() else { return false };
        let Some((programs, wanted)) = self.pattern.split_first() else { return false };
        programs.iter().any(|name| name == program || name == shell::file_name(program))
            && wanted.len() <= arguments.len()
            && wanted.iter().zip(arguments).all(|(wanted, word)| wanted.contains(word))
    }

    /// Codex writes a rule about a whole script as `["bash", "-lc", SCRIPT]`.
    fn names_script(&self, script: &str) -> bool {
        let [_, flags, scripts] = &self.pattern[..] else { return false };
        flags.iter().any(|flag| flag == "-lc" || flag == "-c") && scripts.iter().any(|text| text == script)
    }

    /// Names the rule, for the user and the model.
    pub fn sentence(&self) -> String {
        let pattern: Vec<_> = self.pattern.iter().map(|words| words.join("|")).collect();
        let does = match self.effect {
            Effect::Prompt => "asks for approval of",
            Effect::Forbidden => "forbids",
        };
        let rule = format!("Codex's rule for `{}` in {}", pattern.join(" "), self.file.display());
        match &self.justification {
            Some(why) => format!("{rule} {does} this command: {}.", why.trim_end_matches('.')),
            None => format!("{rule} {does} this command."),
        }
    }
}

/// One place in a pattern: a word or a list of words, which `requirements.toml` writes as a table.
fn alternatives(place: &Value) -> Vec<String> {
    match place {
        Value::Array(words) => words.iter().map(|word| word.text().to_owned()).collect(),
        Value::Object(_) => alternatives(place.get("token").unwrap_or(&place["any_of"])),
        word => vec![word.text().to_owned()],
    }
}

/// The strictest rule that matches any command in `script`.
pub fn strictest<'a>(rules: &'a [Rule], script: &str) -> Option<&'a Rule> {
    if rules.is_empty() {
        return None;
    }
    let parsed = Script::parse(script);
    let applies = |rule: &&Rule| {
        rule.names_script(script) || parsed.likely_commands().any(|command| rule.matches(&command.words))
    };
    rules.iter().rev().filter(applies).max_by_key(|rule| rule.effect)
}

pub fn load(folders: &Folders, launch: &Launch) -> Result<Vec<Rule>, Failure> {
    let requirements = folders.system.join("requirements.toml");
    let required = settings::read_toml(&requirements)?;
    let required = required["rules"]["prefix_rules"].list().iter();
    let mut rules: Vec<_> = required.filter_map(|fields| Rule::new(fields, &requirements)).collect();

    // A worktree's file and its twin in the user's checkout count once.
    let mut seen: Vec<String> = Vec::new();
    for (folder, codex_loads_it) in folders.with_rules(launch.trust_repo_config) {
        for (path, text) in files(&folder.join("rules"))? {
            let may_restrict = text.contains("prompt") || text.contains("forbidden");
            if !may_restrict || seen.contains(&text) {
                continue;
            }
            match file::prefix_rules(&text) {
                Ok(found) => rules.extend(found.iter().filter_map(|fields| Rule::new(fields, &path))),
                Err(_) if codex_loads_it => {}
                Err(line) => {
                    let words = format!(
                        "The rules in {} would not hold: Drover cannot read line {line}, and Codex loads the file \
                         only from the working folder of a trusted project.",
                        path.display()
                    );
                    guard::require_waiver(launch, Guard::CodexRules, words)?;
                }
            }
            seen.push(text);
        }
    }
    Ok(rules)
}

/// Each file in a folder of rules, with its text.
fn files(rules: &Path) -> Result<Vec<(PathBuf, String)>, Failure> {
    let paths = folder::entries(rules)?.into_iter().filter(|path| folder::has_extension(path, "rules"));
    paths.map(|path| settings::read_utf8(&path).map(|text| (path, text))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn effect(script: &str) -> Option<Effect> {
        let text = r#"
prefix_rule(pattern = ["git", ["push", "pull"]], decision = "prompt")
prefix_rule(pattern = ["rm"], decision = "forbidden")
prefix_rule(pattern = ["ls"])
prefix_rule(pattern = ["bash", "-lc", "make > log"], decision = "prompt")
"#;
        let found = file::prefix_rules(text).unwrap();
        let rules: Vec<_> =
            found.iter().filter_map(|fields| Rule::new(fields, Path::new("a.rules"))).collect();
        strictest(&rules, script).map(|rule| rule.effect)
    }

    #[test]
    fn a_rule_matches_however_the_command_is_written() {
        for script in [
            "rm x",
            "git push && rm x",
            "ls | /bin/rm x",
            "ls\r\n  rm x",
            "2>/dev/null >log 'r'\"m\" x",
            "ls &>log; \\rm x &",
            "A=1 B='a b' rm x",
            "bash -lc 'cd a; sh -e -c \"rm x\"'",
            "bash -o pipefail -c 'rm x'",
            "eval rm x",
            "echo \"$(rm x)\"",
            "echo `rm x`",
            "cat <(rm x)",
            "if true; then { (rm x); }; fi",
            "for f in a b; do rm $f; done",
            "case a in a) rm x;; esac",
            "sudo -u root env A=1 timeout 5s rm x",
            "ls | xargs -n 1 rm",
            "find . -exec rm {} +",
            "bash <<'END'\nrm x\nEND",
            "sh <<< 'rm x'",
            "cat <<END\n$(rm x)\nEND",
            "cat <<-END\n\tit's\n\tEND\nrm x",
            "echo $((1 << 2))\nrm x",
            "echo $'it\\'s'; rm x",
        ] {
            assert_eq!(effect(script), Some(Effect::Forbidden), "{script}");
        }
        for script in ["git pull origin", "git \\\n  push > log", "make > log"] {
            assert_eq!(effect(script), Some(Effect::Prompt), "{script}");
        }
    }

    #[test]
    fn words_that_are_not_run_match_no_rule() {
        for script in [
            "ls",
            "git",
            "git status push",
            "rmdir x",
            "echo rm; echo 'a; rm x' \"b | rm x\" # ; rm x",
            "echo $(ls) rm",
            "echo '$(rm x)' > rm",
            "cat > notes <<'END'\nrm x\n$(rm x)\nEND",
            "command -v rm",
            "timeout 5 grep rm notes",
            "echo 'open",
            &"$(".repeat(100_000),
            &"eval ".repeat(1000),
        ] {
            assert_eq!(effect(script), None, "{script:.60}");
        }
    }
}
