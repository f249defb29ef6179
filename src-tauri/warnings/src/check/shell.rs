//! Splits shell text into commands and words, well enough to see what it names.

/// Returns the commands, each as its words without quotes.
pub fn commands(text: &str) -> Vec<Vec<String>> {
    let text = text.replace("\\\r\n", " ").replace("\\\n", " ");
    let mut commands = Vec::new();
    for line in text.lines() {
        let line = without_own_folder(line);
        let mut words = Vec::new();
        let mut word = String::new();
        let mut quote = None;
        for c in line.chars().chain(['\n']) {
            match (quote, c) {
                (Some(open), _) if c == open => quote = None,
                (Some(_), _) if c != '\n' => word.push(c),
                (_, '"' | '\'') => quote = Some(c),
                (_, '#') if word.is_empty() => break,
                (_, ' ' | '\t' | '\n' | ';' | '&' | '|' | '(' | ')' | '`') => {
                    if !word.is_empty() {
                        words.push(std::mem::take(&mut word));
                    }
                    if !matches!(c, ' ' | '\t') {
                        commands.push(std::mem::take(&mut words));
                    }
                }
                _ => word.push(c),
            }
        }
        commands.push(words);
    }
    commands.retain(|words| !words.is_empty());
    commands
}

/// Turns the usual ways in which a script names its own folder into a plain variable.
fn without_own_folder(line: &str) -> String {
    let forms = ["$(dirname \"$0\")", "$(dirname $0)", "$(dirname \"${BASH_SOURCE[0]}\")", "`dirname $0`"];
    forms.iter().fold(line.to_owned(), |line, form| line.replace(form, "$HERE"))
}
