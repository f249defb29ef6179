//! What database statements do.

use crate::text::{among, is_gap, name_words};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Reads,
    /// Writes, and loses nothing.
    Adds,
    Unknown,
    Destroys,
}

/// The text without its comments and quoted values.
fn bare(text: &str) -> String {
    let (mut bare, mut rest) = (String::new(), text);
    while let Some(c) = rest.chars().next() {
        let skipped =
            [("--", "\n"), ("/*", "*/"), ("'", "'")].into_iter().find(|(start, _)| rest.starts_with(start));
        if let Some((start, end)) = skipped {
            rest = rest[start.len()..].split_once(end).map_or("", |(_, after)| after);
            bare.push(' ');
        } else {
            // A client's own command, such as `\c` or `.mode`, ends with its line.
            let ends_line = c == '\n'
                && bare
                    .rsplit([';', '\n'])
                    .next()
                    .is_some_and(|line| line.trim_start().starts_with(['\\', '.']));
            bare.push(if ends_line { ';' } else { c.to_ascii_lowercase() });
            rest = &rest[c.len_utf8()..];
        }
    }
    bare
}

pub fn sql(text: &str) -> Effect {
    bare(text).split(';').map(statement).max().unwrap_or(Effect::Reads)
}

fn statement(text: &str) -> Effect {
    let text = text.trim();
    let words: Vec<_> =
        text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
    let holds = |list| words.windows(2).any(|pair| among(pair[1], list) && !among(pair[0], "for on"));
    match words.first().copied().unwrap_or_default() {
        _ if text.starts_with(is_gap) => Effect::Unknown,
        "i" | "ir" | "read" | "source" | "restore" => Effect::Unknown,
        "drop" | "truncate" | "delete" | "update" | "replace" | "merge" | "revoke" => Effect::Destroys,
        "alter" if holds("drop delete truncate") => Effect::Destroys,
        "explain" if !holds("analyze") => Effect::Reads,
        "with" | "do" | "begin" | "explain" | "if" if holds("delete update drop truncate") => {
            Effect::Destroys
        }
        "with" if holds("insert") => Effect::Adds,
        "insert" | "create" | "alter" | "grant" | "call" | "do" | "vacuum" | "reindex" | "import"
        | "load" | "rename" => Effect::Adds,
        "copy" if !holds("to") => Effect::Adds,
        "select" if holds("pg_terminate_backend setval") => Effect::Adds,
        _ => Effect::Reads,
    }
}

/// The effect of code that calls a document store or an ORM, going by the names of its methods.
pub fn methods(code: &str) -> Effect {
    let calls = code.split('.').chain(code.split("::").skip(1)).skip(1);
    let names = calls.filter_map(|call| call.split(|c: char| !c.is_alphanumeric() && c != '_').next());
    let effects = names.map(|name| match name_words(name).first().map_or("", String::as_str) {
        "drop" | "delete" | "destroy" | "remove" | "truncate" | "update" | "replace" | "flushall"
        | "flushdb" => Effect::Destroys,
        "insert" | "create" | "save" => Effect::Adds,
        _ if name.starts_with("findOneAnd") || name == "bulkWrite" => Effect::Destroys,
        _ => Effect::Reads,
    });
    let unknown = code.trim_start().starts_with(is_gap).then_some(Effect::Unknown);
    effects.chain(unknown).max().unwrap_or(Effect::Reads)
}

pub fn redis(command: &str) -> Effect {
    let verb = command.split_whitespace().next().unwrap_or_default().to_lowercase();
    let second = command.split_whitespace().nth(1).unwrap_or_default().to_lowercase();
    let resets_server = among(&verb, "script function cluster config acl debug")
        && among(&second, "flush reset set delete deluser forget segfault");
    if resets_server
        || among(
            &verb,
            "flushall flushdb del unlink hdel srem zrem lrem ltrim xtrim xdel shutdown eval swapdb replicaof slaveof",
        )
    {
        Effect::Destroys
    } else if verb.contains(is_gap) {
        Effect::Unknown
    } else if ["set", "push", "add", "incr", "decr", "expire", "pop", "publish", "rename"]
        .iter()
        .any(|part| verb.contains(part))
    {
        Effect::Adds
    } else {
        Effect::Reads
    }
}
