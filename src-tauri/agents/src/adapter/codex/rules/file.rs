//! Reads a `.rules` file. The language is Starlark, and this knows the part of it that rules are written in:
//! calls, strings, lists, `+`, variables and `for` loops.

use std::collections::HashMap;

use serde_json::{Map, Value};

/// The arguments of `prefix_rule`, for those that are given without a name.
const POSITIONS: [&str; 2] = ["pattern", "decision"];
const DEPTH_MAX: usize = 16;
/// Loops and `+` can multiply a short file. This bounds the bytes of the values that are made.
const BUDGET_BYTES: usize = 16 << 20;

#[derive(Debug, PartialEq)]
enum Token {
    Text(String),
    Name(String),
    Mark(char),
}

/// A line, or several that a bracket holds together.
struct Statement {
    line: usize,
    indent: usize,
    tokens: Vec<Token>,
}

/// The arguments of each `prefix_rule` by name, or else the number of the first line that is not understood.
pub fn prefix_rules(text: &str) -> Result<Vec<Value>, usize> {
    let mut reader = Reader { variables: HashMap::new(), rules: Vec::new(), budget_bytes: BUDGET_BYTES };
    reader.block(&statements(text)?, 0)?;
    Ok(reader.rules)
}

fn statements(text: &str) -> Result<Vec<Statement>, usize> {
    let mut statements = Vec::new();
    let mut rest = text;
    let mut line = 1;
    while !rest.is_empty() {
        let start = rest;
        let indent = rest.len() - rest.trim_start_matches([' ', '\t']).len();
        let tokens = tokens(&mut rest).ok_or(line)?;
        if !tokens.is_empty() {
            statements.push(Statement { line, indent, tokens });
        }
        line += start[..start.len() - rest.len()].matches('\n').count();
    }
    Ok(statements)
}

/// Takes one statement from `rest`.
fn tokens(rest: &mut &str) -> Option<Vec<Token>> {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
    let mut tokens = Vec::new();
    let mut open_brackets = 0;
    while let Some(c) = rest.chars().next() {
        if rest.strip_prefix('r').unwrap_or(rest).starts_with(['"', '\'']) {
            tokens.push(Token::Text(string(rest)?));
        } else if is_in_name(c) {
            let (name, after) = rest.split_at(rest.find(|c| !is_in_name(c)).unwrap_or(rest.len()));
            tokens.push(Token::Name(name.to_owned()));
            *rest = after;
        } else if c == '#' {
            *rest = rest.trim_start_matches(|c| c != '\n');
        } else {
            *rest = &rest[c.len_utf8()..];
            match c {
                '\n' if open_brackets == 0 => break,
                '(' | '[' => open_brackets += 1,
                ')' | ']' => open_brackets -= 1,
                _ => {}
            }
            if !c.is_whitespace() {
                tokens.push(Token::Mark(c));
            }
        }
    }
    Some(tokens)
}

fn string(rest: &mut &str) -> Option<String> {
    let is_raw = rest.starts_with('r');
    let quoted = rest.trim_start_matches('r');
    let quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| quoted.starts_with(quote))?;
    let mut chars = quoted[quote.len()..].chars();
    let mut text = String::new();
    while !chars.as_str().starts_with(quote) {
        text.push(match chars.next()? {
            '\\' if !is_raw => match chars.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                plain @ ('\\' | '"' | '\'') => plain,
                _ => return None,
            },
            c => c,
        });
    }
    *rest = &chars.as_str()[quote.len()..];
    Some(text)
}

fn eat(tokens: &mut &[Token], mark: char) -> bool {
    let found = tokens.first() == Some(&Token::Mark(mark));
    if found {
        *tokens = &tokens[1..];
    }
    found
}

/// How many lists deep a value is.
fn nesting(value: &Value) -> usize {
    value.as_array().map_or(0, |items| 1 + items.iter().map(nesting).max().unwrap_or(0))
}

struct Reader {
    variables: HashMap<String, Value>,
    rules: Vec<Value>,
    budget_bytes: usize,
}

impl Reader {
    fn block(&mut self, mut statements: &[Statement], depth: usize) -> Result<(), usize> {
        use Token::{Mark, Name};
        while let Some((Statement { line, indent, tokens }, rest)) = statements.split_first() {
            let body;
            (body, statements) = rest.split_at(rest.iter().take_while(|next| next.indent > *indent).count());
            match &tokens[..] {
                [Name(keyword), Name(name), Name(within), list @ .., Mark(':')]
                    if keyword == "for" && within == "in" =>
                {
                    let Some(Value::Array(items)) = self.whole(list, depth) else { return Err(*line) };
                    for item in items {
                        self.variables.insert(name.clone(), item);
                        self.block(body, depth + 1)?;
                    }
                }
                _ if !body.is_empty() => return Err(*line),
                [Name(name), Mark('='), value @ ..] => {
                    let value = self.whole(value, depth).ok_or(*line)?;
                    self.variables.insert(name.clone(), value);
                }
                call => drop(self.whole(call, depth).ok_or(*line)?),
            }
        }
        Ok(())
    }

    /// The value of an expression that takes up all of `tokens`.
    fn whole(&mut self, mut tokens: &[Token], depth: usize) -> Option<Value> {
        self.sum(&mut tokens, depth).filter(|_| tokens.is_empty())
    }

    fn sum(&mut self, tokens: &mut &[Token], depth: usize) -> Option<Value> {
        let mut sum = self.term(tokens, depth)?;
        while eat(tokens, '+') {
            match (&mut sum, self.term(tokens, depth)?) {
                (Value::String(text), Value::String(more)) => text.push_str(&more),
                (Value::Array(items), Value::Array(more)) => items.extend(more),
                _ => return None,
            }
        }
        Some(sum)
    }

    fn term(&mut self, tokens: &mut &[Token], depth: usize) -> Option<Value> {
        let first = tokens.split_off_first().filter(|_| depth < DEPTH_MAX)?;
        let value = match first {
            Token::Text(text) => text.as_str().into(),
            Token::Mark('[') => {
                let mut items = Vec::new();
                while !eat(tokens, ']') {
                    items.push(self.item(tokens, ']', depth)?);
                }
                items.into()
            }
            Token::Name(function) if eat(tokens, '(') => {
                let arguments = self.arguments(tokens, depth)?;
                match function.as_str() {
                    "prefix_rule" => self.rules.push(arguments.into()),
                    "host_executable" | "network_rule" => {}
                    _ => return None,
                }
                Value::Null
            }
            Token::Name(variable) => self.variables.get(variable)?.clone(),
            Token::Mark(_) => return None,
        };
        self.budget_bytes = self.budget_bytes.checked_sub(value.to_string().len())?;
        // A variable can be wrapped in a list again and again.
        (nesting(&value) < DEPTH_MAX).then_some(value)
    }

    fn arguments(&mut self, tokens: &mut &[Token], depth: usize) -> Option<Map<String, Value>> {
        let mut arguments = Map::new();
        while !eat(tokens, ')') {
            let name = match *tokens {
                [Token::Name(name), Token::Mark('='), rest @ ..] => {
                    *tokens = rest;
                    name.as_str()
                }
                _ => POSITIONS.get(arguments.len())?,
            };
            arguments.insert(name.to_owned(), self.item(tokens, ')', depth)?);
        }
        Some(arguments)
    }

    /// One item between brackets, and its comma.
    fn item(&mut self, tokens: &mut &[Token], closer: char, depth: usize) -> Option<Value> {
        let value = self.sum(tokens, depth + 1)?;
        (eat(tokens, ',') || tokens.first() == Some(&Token::Mark(closer))).then_some(value)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn rules_are_read_as_people_write_them() {
        let text = r##""""Our rules."""
GIT = ['git']  # it's shared
host_executable(name = "git", paths = ["/usr/bin/git"])

for verb in ["push", "pull"]:
    prefix_rule(
        GIT + [verb],  # (both)
        "prompt",
    )
prefix_rule(pattern=[r"a\b", ["é", "\"#"]], decision="forbidden", match=[["a"], "a b"])
"##;
        let expected = [
            json!({"pattern": ["git", "push"], "decision": "prompt"}),
            json!({"pattern": ["git", "pull"], "decision": "prompt"}),
            json!({"pattern": ["a\\b", ["é", "\"#"]], "decision": "forbidden", "match": [["a"], "a b"]}),
        ];
        assert_eq!(prefix_rules(text).unwrap(), expected);
        assert_eq!(prefix_rules(&text.replace('\n', "\r\n")).unwrap(), expected);
    }

    #[test]
    fn what_is_not_understood_gives_its_line() {
        for text in [
            "def deny(name):\n  prefix_rule([name], 'forbidden')",
            "prefix_rule(pattern = ['rm'",
            "prefix_rule(pattern = ['rm' 'x'])",
            "prefix_rule(pattern = ['rm])",
            "prefix_rule(pattern = UNKNOWN)",
            "[prefix_rule([name]) for name in ['rm']]",
            &"[".repeat(100_000),
        ] {
            assert_eq!(prefix_rules(&format!("A = [\n]\n{text}")), Err(3), "{text:.60}");
        }
        for growth in ["A = A + A\n", "A = [A]\n", "A = ['', A]\n"] {
            assert!(prefix_rules(&format!("A = 'a'\n{}", growth.repeat(100))).is_err());
        }
    }
}
