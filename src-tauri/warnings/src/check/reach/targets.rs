//! Follows `make` and `just` to their targets.

use std::collections::{HashMap, HashSet};

use super::{Walk, as_folder};
use crate::paths;
use crate::settings::make::{self, Makefile};

impl Walk<'_> {
    pub(super) fn make(&mut self, is_justfile: bool, arguments: &[&str], folder: &str) {
        let mut folder = folder.to_owned();
        let mut names = if is_justfile {
            vec!["justfile", "Justfile", ".justfile"]
        } else {
            vec!["Makefile", "makefile"]
        };
        let mut targets = Vec::new();
        let mut words = arguments.iter().copied();
        while let Some(word) = words.next() {
            match word {
                "-C" => folder = as_folder(&paths::join(&folder, words.next().unwrap_or_default())),
                "-f" | "--file" | "--justfile" => names = words.next().into_iter().collect(),
                _ if word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
                    || word.contains(['=', '>']) => {}
                _ => targets.push(word.to_owned()),
            }
        }
        if !is_justfile {
            // Make prefers this one, so adding it replaces the Makefile.
            self.reach.scripts.insert(format!("{folder}GNUmakefile"));
        }
        let Some((path, text)) = self.nearest(&folder, &names) else { return };
        let mut file = Makefile::read(&text, is_justfile);
        let mut paths = vec![path];
        for include in std::mem::take(&mut file.includes) {
            let path = paths::join(&folder, &include);
            let Some(text) = self.read(&path) else { continue };
            let included = Makefile::read(&text, is_justfile);
            file.rules.extend(included.rules);
            file.variables.extend(included.variables);
            paths.push(path);
        }
        if targets.is_empty() {
            targets.extend(file.default_target().map(str::to_owned));
        }
        self.targets(&file, &paths, is_justfile, targets);
    }

    /// Follows targets through their prerequisites and recipes. `files` are a Makefile and those that it includes.
    fn targets(&mut self, file: &Makefile, files: &[String], is_justfile: bool, mut pending: Vec<String>) {
        let rules = make::by_key(&file.rules);
        let variables = make::by_key(&file.variables);
        let folder = paths::folder(&files[0]);
        // These change how every recipe runs.
        pending.extend([".IGNORE", ".ONESHELL"].map(str::to_owned));
        let mut used: HashSet<String> =
            ["SHELL", ".SHELLFLAGS", "MAKEFLAGS", "shell"].map(str::to_owned).into();
        let mut seen = HashSet::new();
        while let Some(target) = pending.pop() {
            let is_known =
                self.reach.makefiles.get(&files[0]).is_some_and(|reached| reached.targets.contains(&target));
            if is_known || !seen.insert(target.clone()) {
                continue;
            }
            for value in rules.get(target.as_str()).into_iter().flatten() {
                let (prerequisites, recipe) = value.split_once('\n').unwrap_or((value, ""));
                let prerequisites = expand(prerequisites, &variables, &mut HashSet::new());
                pending.extend(prerequisites.split_whitespace().map(str::to_owned));
                for line in expand(recipe, &variables, &mut used).lines() {
                    self.text(line.trim_start_matches(['@', '-', '+']), folder, folder);
                }
            }
        }
        used.retain(|name| !name.to_uppercase().contains("VERSION"));
        for path in files {
            let reached = self.reach.makefiles.entry(path.clone()).or_default();
            reached.is_justfile = is_justfile;
            reached.targets.extend(seen.iter().cloned());
            reached.variables.extend(used.iter().cloned());
        }
    }
}

/// Puts in the values of `$(NAME)`, `${NAME}` and `{{name}}`, and notes the names.
fn expand(text: &str, variables: &HashMap<&str, Vec<&str>>, used: &mut HashSet<String>) -> String {
    let size_max = text.len() + 4096;
    let mut text = text.to_owned();
    // A value may hold further variables.
    for _ in 0..3 {
        let marked = text.replace("${", "$(").replace("{{", "$(").replace("}}", ")");
        let mut pieces = marked.split("$(");
        text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (name, rest) = piece.split_once([')', '}']).unwrap_or((piece, ""));
            used.insert(name.trim().to_owned());
            let value = variables.get(name.trim()).and_then(|values| values.last().copied());
            let value = value.filter(|value| text.len() + value.len() < size_max);
            text.push_str(value.unwrap_or(if name == "MAKE" { "make" } else { "$UNKNOWN" }));
            text.push_str(rest);
        }
    }
    text
}
