//! `secret_added`: a token, a private key or a password on an added line. Each line is read in one pass, however long.

use std::collections::{HashMap, HashSet};

use drover_protocol::{Warning, WarningCode};

use crate::edit::Edit;
use crate::{paths, quoted};

/// The prefixes of well-known tokens, the least length of what follows, and what they are.
const SHAPES: &[(&[&str], usize, &str)] = &[
    (&["AKIA", "ASIA"], 16, "An AWS access key"),
    (&["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], 30, "A GitHub token"),
    (&["glpat-"], 20, "A GitLab token"),
    (&["xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-"], 20, "A Slack token"),
    (&["sk_live_", "rk_live_", "sk_test_", "whsec_"], 16, "A Stripe key"),
    (&["sk-ant-"], 20, "An Anthropic key"),
    (&["sk-", "gsk_", "xai-"], 20, "An API key"),
    (&["AIza", "GOCSPX-"], 28, "A Google key"),
    (&["npm_", "pypi-AgE"], 34, "A package registry's token"),
    (&["hf_"], 30, "A Hugging Face token"),
    (&["dop_v1_", "shpat_", "dckr_pat_"], 24, "An access token"),
];
/// Values that follow these, wherever they stand.
const AFTER: &[(&str, &str)] = &[
    ("hooks.slack.com/services/", "A Slack webhook"),
    ("Bearer ", "A bearer token"),
    ("SG.", "A SendGrid key"),
];
/// A name that ends in one of these, without case or separators, holds a secret.
const SECRET_NAMES: &[&str] = &["secret", "token", "key", "keybase", "credential", "credentials"];
/// These keys only identify something.
const HARMLESS_KEYS: &[&str] = &[
    "pub",
    "public",
    "publishable",
    "cache",
    "primary",
    "foreign",
    "sort",
    "partition",
    "idempotency",
    "row",
    "object",
    "storage",
    "site",
    "hash",
    "websocket",
    "data",
    "project",
];
const PASSWORD_NAMES: &[&str] = &["password", "passwd", "passphrase", "pwd", "dbpass"];
const PLACEHOLDERS: &[&str] = &[
    "example",
    "placeholder",
    "changeme",
    "change-me",
    "change_me",
    "your",
    "dummy",
    "fake",
    "sample",
    "redacted",
    "replace",
    "xxxx",
    "****",
    "00000000",
    "...",
    "${",
    "{{",
    "%s",
    "%(",
    "not-a-real",
    "insert",
];
/// Longer values are data.
const VALUE_BYTES_MAX: usize = 512;

struct Secret<'a> {
    value: &'a str,
    /// Says what it is, at the start of a sentence.
    what: &'static str,
    /// What it is assigned to.
    name: Option<&'a str>,
}

pub fn find(edits: &[Edit]) -> Vec<Warning> {
    let mut moved = HashSet::new();
    for edit in edits {
        let removed: Vec<(u32, &str)> = edit.removed().collect();
        moved.extend(in_lines(&removed, edit.old_path).into_iter().map(|(_, secret)| secret.value));
    }
    let mut found = Vec::new();
    for edit in edits.iter().filter(|edit| !paths::is_lock_file(edit.path)) {
        let is_cut_short = edit.is_added() && edit.change.diff.cut;
        let added: Vec<(u32, &str)> =
            if is_cut_short { (1..).zip(edit.new_text().lines()).collect() } else { edit.added().collect() };
        let mut values = HashSet::new();
        let mut counts: HashMap<String, usize> = HashMap::new();
        for (line, secret) in in_lines(&added, edit.path) {
            if moved.contains(secret.value) || !values.insert(secret.value) {
                continue;
            }
            let place = secret.name.map(|name| format!(" as {}", quoted(name))).unwrap_or_default();
            let start = format!("{} is added{place}", secret.what);
            let count = counts.entry(start.clone()).or_default();
            *count += 1;
            let message = if *count == 1 {
                format!("{start}.")
            } else {
                format!("{start} (number {count} in the file).")
            };
            found.push(Warning::at(WarningCode::SecretAdded, edit.path, line, message));
        }
    }
    found
}

/// Replaces any secret in a short text that is about to be shown.
pub fn hide(text: &str) -> String {
    let text = &text[..text.floor_char_boundary(VALUE_BYTES_MAX)];
    in_line(text, true).iter().fold(text.to_owned(), |text, secret| text.replace(secret.value, "…"))
}

fn in_lines<'a>(lines: &[(u32, &'a str)], path: &str) -> Vec<(u32, Secret<'a>)> {
    let is_code = paths::language(path).is_some();
    let mut found = Vec::new();
    for (index, (number, line)) in lines.iter().enumerate() {
        found.extend(in_line(line, is_code).into_iter().map(|secret| (*number, secret)));
        // Code that only handles keys has the header, but no key after it.
        if let Some((_, rest)) =
            line.split_once("-----BEGIN ").and_then(|(_, rest)| rest.split_once("PRIVATE KEY"))
        {
            let following = lines[index + 1..].iter().take(4).map(|(_, line)| *line);
            let mut pieces =
                std::iter::once(rest).chain(following).flat_map(|line| line.split(|c| !is_base64(c)));
            if let Some(value) =
                pieces.find(|piece| piece.len() >= 20 && (piece.starts_with("MII") || looks_random(piece)))
            {
                found.push((*number, Secret { value, what: "A private key", name: None }));
            }
        }
    }
    found
}

/// In code, only what is in quotes is a value.
fn in_line(line: &str, is_code: bool) -> Vec<Secret<'_>> {
    let mut found: Vec<Secret> = Vec::new();
    let mut at = 0;
    while at < line.len() {
        let length = line.as_bytes()[at..].iter().take_while(|byte| is_name_byte(**byte)).count();
        if length == 0 {
            at += 1;
            continue;
        }
        let word = &line[at..at + length];
        let near = &line[at..line.floor_char_boundary(at + length + VALUE_BYTES_MAX)];
        let rest = &near[length..];
        let secret = token(word)
            .or_else(|| by_prefix(near))
            .or_else(|| in_url(rest))
            .or_else(|| assigned(word, rest, is_code));
        // A token that is assigned to a name is met twice.
        found.extend(
            secret.filter(|secret| found.last().is_none_or(|last| !last.value.contains(secret.value))),
        );
        at += length;
    }
    found
}

fn token(word: &str) -> Option<Secret<'_>> {
    if word.len() < 20 || is_placeholder(word) {
        return None;
    }
    let (_, _, what) = SHAPES.iter().find(|(prefixes, length_min, _)| {
        let Some(rest) = prefixes.iter().find_map(|prefix| word.strip_prefix(prefix)) else { return false };
        if prefixes[0] == "AKIA" {
            return rest.len() == *length_min
                && rest.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
        }
        // Names such as `npm_config_user_agent` are made of short words.
        rest.len() >= *length_min
            && (rest.split(['-', '_']).any(|part| part.len() >= 16) || looks_random(rest))
    })?;
    Some(Secret { value: word, what, name: None })
}

fn by_prefix(text: &str) -> Option<Secret<'_>> {
    let (rest, what) = match AFTER.iter().find_map(|(prefix, what)| Some((text.strip_prefix(prefix)?, *what)))
    {
        Some(found) => found,
        None if text.starts_with("eyJ") && text.contains(".eyJ") => (text, "A JSON web token"),
        None => return None,
    };
    let value = rest.split(|c| !is_base64(c) && !matches!(c, '-' | '_' | '.')).next()?;
    (value.len() >= 24 && looks_random(value) && !is_placeholder(value)).then_some(Secret {
        value,
        what,
        name: None,
    })
}

/// Reads `://user:password@host`.
fn in_url(rest: &str) -> Option<Secret<'_>> {
    let authority = rest.strip_prefix("://")?.split(['/', ' ', '"', '\'', '`']).next()?;
    let (login, host) = authority.rsplit_once('@')?;
    let (user, value) = login.split_once(':')?;
    let is_made_up =
        ["localhost", "127.0.0.1", "example."].iter().any(|name| host.contains(name)) || !host.contains('.');
    let is_plain_word = value.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_' || byte == b'-');
    let is_named = ["pass", "secret", "token", "pwd"].iter().any(|word| value.to_lowercase().contains(word));
    let is_real =
        if is_made_up { is_strong_password(value) } else { value.len() >= 6 && !(is_plain_word && is_named) };
    (is_real && value != user && !is_placeholder(value)).then_some(Secret {
        value,
        what: "A password in a URL",
        name: None,
    })
}

/// Reads `name = "value"`, in the forms that languages and configuration files have for it.
fn assigned<'a>(name: &'a str, rest: &'a str, is_code: bool) -> Option<Secret<'a>> {
    let rest = rest.trim_start_matches(['"', '\'', ']', ' ', '\t']);
    let is_typed = ["string", "String", "str"].iter().any(|kind| rest.starts_with(kind));
    if !rest.starts_with(['=', ':', ',', '(', '>']) && !is_typed {
        return None;
    }
    let plain_name = name.to_ascii_lowercase().replace(['_', '-'], "");
    let is_password = PASSWORD_NAMES.iter().any(|end| plain_name.ends_with(end)) || name.ends_with("_PASS");
    let is_harmless = plain_name
        .strip_suffix("key")
        .is_some_and(|kind| kind.is_empty() || HARMLESS_KEYS.iter().any(|word| kind.ends_with(word)));
    if is_harmless || (!is_password && !SECRET_NAMES.iter().any(|end| plain_name.ends_with(end))) {
        return None;
    }
    let value = value_after(rest, is_code)?;
    if let Some(known) = token(value) {
        return Some(Secret { name: Some(name), ..known });
    }
    let is_secret =
        if is_password { is_strong_password(value) } else { value.len() >= 16 && looks_random(value) };
    let is_address = value.contains("://") || value.starts_with(['/', '.', '~']);
    let what = if is_password { "A password" } else { "A secret" };
    (is_secret && !is_address && !is_placeholder(value)).then_some(Secret { value, what, name: Some(name) })
}

fn value_after(rest: &str, is_code: bool) -> Option<&str> {
    if let Some((between, after)) = rest.split_once(['"', '\'', '`']) {
        // What may stand between a name and its literal: signs, a type, and a look-up that falls back on the literal.
        let mut words = between.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let is_direct = words
            .all(|word| matches!(word, "str" | "string" | "String" | "static" | "from" | "b" | "r" | "byte"));
        if is_direct || between.trim_end().ends_with(['|', '?']) {
            let quote = &rest[between.len()..=between.len()];
            return after.split(quote).next().filter(|value| !value.contains(' '));
        }
    }
    let bare = rest.strip_prefix(['=', ':', '>']).filter(|_| !is_code)?.trim_start();
    bare.split([' ', ',', ';', '<', '"', '\'', '`']).next().filter(|value| !value.contains(['(', '[']))
}

fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    value.starts_with(['$', '<', '{', '%', '[']) || PLACEHOLDERS.iter().any(|word| lower.contains(word))
}

fn is_strong_password(value: &str) -> bool {
    let has = |test: fn(&u8) -> bool| value.bytes().any(|byte| test(&byte));
    let is_mixed = has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic);
    let is_stock =
        ["password", "test", "secret"].iter().any(|word| value.to_ascii_lowercase().starts_with(word));
    let has_all_kinds = is_mixed && has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase);
    !is_stock && ((value.len() >= 10 && has_all_kinds) || (value.len() >= 12 && looks_random(value)))
}

/// Tells random text from words by how often it switches between digits, small letters and capitals.
fn looks_random(value: &str) -> bool {
    let bytes = value.as_bytes();
    let kind = |byte: u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let neighbours = bytes.windows(2).filter(|pair| pair.iter().all(u8::is_ascii_alphanumeric));
    // A capital before a small letter is how words start.
    let switches = neighbours
        .filter(|pair| {
            kind(pair[0]) != kind(pair[1]) && !(pair[0].is_ascii_uppercase() && pair[1].is_ascii_lowercase())
        })
        .count();
    switches * 5 >= bytes.len() && bytes.iter().collect::<HashSet<_>>().len() >= 8
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

fn is_base64(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '+' | '/' | '=')
}
