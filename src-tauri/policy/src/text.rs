//! Text whose value is only partly known before the command runs. The gaps are Unicode noncharacters, so
//! they pass through variables, pipes and nested shells like any other text.

use drover_protocol::display::excerpt;

/// Any text at all.
pub const UNKNOWN: &str = "\u{FDD0}";
/// Any text at all, from the network.
pub const DOWNLOAD: &str = "\u{FDD1}";
/// Some harmless name, such as a date, a process id or a tracked file.
pub const NAME: &str = "\u{FDD2}";
/// Stands between the items of an array.
pub const SEPARATOR: &str = "\u{FDD3}";

pub fn is_gap(c: char) -> bool {
    UNKNOWN.starts_with(c) || DOWNLOAD.starts_with(c)
}

pub fn is_marker(c: char) -> bool {
    ('\u{FDD0}'..='\u{FDD3}').contains(&c)
}

pub fn has_gap(text: &str) -> bool {
    text.contains(is_gap)
}

/// The gap that stands for something made from this text.
pub fn derived_from(text: &str) -> String {
    if text.contains(DOWNLOAD) { DOWNLOAD } else { UNKNOWN }.to_owned()
}

/// Whether the word is in a list separated by white space.
pub fn among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|item| item == word)
}

pub fn any_among<S: AsRef<str>>(words: &[S], list: &str) -> bool {
    words.iter().any(|word| among(word.as_ref(), list))
}

pub fn is_identifier(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

pub fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

/// The lower-case words of a name such as `db:reset` or `publishToMavenLocal`.
pub fn name_words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for c in name.chars() {
        if after_lower && c.is_uppercase() {
            spaced.push(' ');
        }
        after_lower = c.is_lowercase();
        spaced.push(if c.is_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// Part of a command, short and on one line, for a sentence to the user.
pub fn cite(text: &str) -> String {
    let start: String = text.chars().take(400).collect();
    format!("`{}`", excerpt(&start.replace(is_marker, "…").replace(char::is_control, " "), 100))
}

/// A word as shell text that reads back as that word.
pub fn quote(word: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || is_marker(c) || "_-+=:,./@%*~".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

pub fn join(words: &[String]) -> String {
    words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ")
}

/// Reads the backslash escapes of `$'…'` and `printf`.
pub fn unescape(text: &str) -> String {
    let mut plain = String::new();
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        if c != '\\' {
            plain.push(c);
            continue;
        }
        let (radix, digits) = match chars.next_if(|c| !c.is_digit(8)) {
            None => (8, 3 + usize::from(chars.peek() == Some(&'0'))),
            Some('x') => (16, 2),
            Some('u') => (16, 4),
            Some('U') => (16, 8),
            Some(other) => {
                plain.push(match other {
                    'n' => '\n',
                    't' => '\t',
                    'r' => '\r',
                    _ => other,
                });
                continue;
            }
        };
        let number: String = (0..digits).map_while(|_| chars.next_if(|c| c.is_digit(radix))).collect();
        plain.extend(u32::from_str_radix(&number, radix).ok().and_then(char::from_u32));
    }
    plain
}
