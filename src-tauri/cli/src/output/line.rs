use std::ops::Add;

use anstyle::{AnsiColor, Style};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Styled text on one line. Whatever goes into it loses its escapes and control characters.
#[derive(Debug, Clone, Default)]
pub struct Line(Vec<(Style, String)>);

pub(super) fn reorders(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn clean(text: &str) -> String {
    let mut cleaned = String::with_capacity(text.len());
    for c in anstream::adapter::strip_str(text).flat_map(str::chars) {
        match c {
            '\t' => cleaned += "    ",
            '\n' | '\r' | '\u{2028}' | '\u{2029}' => cleaned.push(' '),
            _ if c.is_control() || reorders(c) => {}
            _ => cleaned.push(c),
        }
    }
    cleaned
}

impl Line {
    pub fn new(style: Style, text: impl AsRef<str>) -> Self {
        Self(vec![(style, clean(text.as_ref()))])
    }

    pub fn width(&self) -> usize {
        self.0.iter().map(|(_, text)| text.width()).sum()
    }

    /// At most `columns` wide, with an ellipsis where it was cut.
    pub fn cut(mut self, columns: usize) -> Self {
        if self.width() <= columns {
            return self;
        }
        let mut used = 1;
        for (_, text) in &mut self.0 {
            text.retain(|c| {
                used += c.width().unwrap_or(0);
                used <= columns
            });
        }
        self + dim("…")
    }

    #[cfg(test)]
    pub fn plain(&self) -> String {
        self.0.iter().map(|(_, text)| text.as_str()).collect()
    }

    pub(super) fn styled(&self) -> String {
        self.0.iter().map(|(style, text)| format!("{style}{text}{style:#}")).collect()
    }
}

impl<T: AsRef<str>> From<T> for Line {
    fn from(text: T) -> Self {
        Self::new(Style::new(), text)
    }
}

impl<T: Into<Line>> Add<T> for Line {
    type Output = Self;

    fn add(mut self, more: T) -> Self {
        self.0.extend(more.into().0);
        self
    }
}

pub fn bold(text: impl AsRef<str>) -> Line {
    Line::new(Style::new().bold(), text)
}

pub fn dim(text: impl AsRef<str>) -> Line {
    Line::new(Style::new().dimmed(), text)
}

pub fn accent(text: impl AsRef<str>) -> Line {
    Line::new(AnsiColor::Cyan.on_default(), text)
}

pub fn good(text: impl AsRef<str>) -> Line {
    Line::new(AnsiColor::Green.on_default(), text)
}

pub fn warn(text: impl AsRef<str>) -> Line {
    Line::new(AnsiColor::Yellow.on_default(), text)
}

pub fn bad(text: impl AsRef<str>) -> Line {
    Line::new(AnsiColor::Red.on_default(), text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_text_is_kept() {
        let hostile = "\x1b[31mred\x1b[0m \x1b]0;title\x07a\x08\x07\u{9b}\u{202e}b\rc é日本";
        assert_eq!(Line::from(hostile).styled(), "red ab c é日本");
    }

    #[test]
    fn lines_are_cut_by_the_columns_they_take() {
        assert_eq!((bold("日本") + "語です").cut(6).plain(), "日本…");
        assert_eq!(Line::from("abcdef").cut(6).plain(), "abcdef");
    }
}
