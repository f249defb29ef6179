use serde::Serialize;

/// Says which elements are meant. Only visible ones are found.
#[derive(Debug, Clone, Serialize)]
pub struct By {
    kind: Kind,
    value: String,
    within: String,
}

#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Css,
    Name,
    Text,
}

impl By {
    fn new(kind: Kind, value: &str) -> Self {
        Self { kind, value: value.to_owned(), within: "html".to_owned() }
    }

    /// Looks only inside the elements that match a CSS selector.
    pub fn within(self, selector: &str) -> Self {
        Self { within: selector.to_owned(), ..self }
    }
}

pub fn css(selector: &str) -> By {
    By::new(Kind::Css, selector)
}

/// A control whose accessible name is this, or starts with these words.
pub fn named(name: &str) -> By {
    By::new(Kind::Name, name)
}

/// The innermost elements that show this text.
pub fn text(text: &str) -> By {
    By::new(Kind::Text, text)
}

/// Keys to put in typed text. A modifier stays down until the end of the text.
pub mod keys {
    pub const BACKSPACE: &str = "\u{E003}";
    pub const TAB: &str = "\u{E004}";
    pub const ENTER: &str = "\u{E007}";
    pub const CONTROL: &str = "\u{E009}";
    pub const ALT: &str = "\u{E00A}";
    pub const ESCAPE: &str = "\u{E00C}";
    pub const PAGE_UP: &str = "\u{E00E}";
    pub const END: &str = "\u{E010}";
    pub const HOME: &str = "\u{E011}";
    pub const LEFT: &str = "\u{E012}";
    pub const RIGHT: &str = "\u{E014}";
    pub const DOWN: &str = "\u{E015}";
}
