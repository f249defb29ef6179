//! A program's arguments, sorted into options and operands the way `getopt` does.

use crate::text::among;

/// How many short options in one word are read.
const MAX_CLUSTER: usize = 32;

#[derive(Default)]
pub struct Args {
    options: Vec<(String, Option<String>)>,
    pub operands: Vec<String>,
}

impl Args {
    /// `valued` lists the options that take a value.
    pub fn parse(words: &[String], valued: &str) -> Self {
        Self::read(words, valued, false)
    }

    /// For a program that runs another: everything from the first operand on is an operand.
    pub fn leading(words: &[String], valued: &str) -> Self {
        Self::read(words, valued, true)
    }

    fn read(words: &[String], valued: &str, stop_at_operand: bool) -> Self {
        let mut args = Self::default();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            if word == "--" {
                break;
            } else if word == "-" || !word.starts_with('-') {
                args.operands.push(word.clone());
                if stop_at_operand {
                    break;
                }
            } else if among(word, valued) {
                args.options.push((word.clone(), words.next().cloned()));
            } else if let Some((name, value)) = word
                .split_once('=')
                .filter(|(name, _)| name.starts_with("--") || name.len() > 2 && among(name, valued))
            {
                args.options.push((name.to_owned(), Some(value.to_owned())));
            } else if word.starts_with("--") {
                args.options.push((word.clone(), None));
            } else {
                for (at, letter) in word.char_indices().skip(1).take(MAX_CLUSTER) {
                    let (name, rest) = (format!("-{letter}"), &word[at + letter.len_utf8()..]);
                    if among(&name, valued) {
                        let value =
                            if rest.is_empty() { words.next().cloned() } else { Some(rest.to_owned()) };
                        args.options.push((name, value));
                        break;
                    }
                    args.options.push((name, None));
                }
            }
        }
        args.operands.extend(words.cloned());
        args
    }

    pub fn has(&self, names: &str) -> bool {
        self.options.iter().any(|(name, _)| among(name, names))
    }

    /// Says whether every option is in the list. With very many options, some may not have been read.
    pub fn has_only(&self, names: &str) -> bool {
        self.options.len() < MAX_CLUSTER && self.options.iter().all(|(name, _)| among(name, names))
    }

    pub fn values<'a>(&'a self, names: &'a str) -> impl Iterator<Item = &'a str> {
        self.options
            .iter()
            .filter(move |(name, _)| among(name, names))
            .filter_map(|(_, value)| value.as_deref())
    }

    pub fn value<'a>(&'a self, names: &'a str) -> Option<&'a str> {
        self.values(names).last()
    }

    /// The operand at this position, or the empty string.
    pub fn at(&self, index: usize) -> &str {
        self.operands.get(index).map_or("", String::as_str)
    }

    /// The operands from this position on.
    pub fn from(&self, index: usize) -> &[String] {
        self.operands.get(index..).unwrap_or_default()
    }
}

/// The words after a subcommand such as `dist-tag add|rm`. A word after an option may be that option's value.
pub fn after<'w>(words: &'w [String], subcommand: &str) -> Option<&'w [String]> {
    let mut words = words.iter();
    for part in subcommand.split_ascii_whitespace() {
        let mut may_be_value = false;
        loop {
            let word = words.next()?;
            if part.split('|').any(|name| name == word) {
                break;
            }
            if !word.starts_with('-') && !may_be_value {
                return None;
            }
            may_be_value = word.starts_with('-') && !word.contains('=');
        }
    }
    Some(words.as_slice())
}
