use std::str::FromStr;

use serde_json::Value;

#[derive(Debug, PartialEq)]
pub enum Directive {
    Say(String),
    Think(String),
    Run(String),
    Write { path: String, text: String },
    Pretend(String),
    Tool { name: String, input: Value },
    Call { tool: String, arguments: Value },
    Usage(Vec<u64>),
    Cost(f64),
    Flood(u64),
    Print(String),
    Stderr(String),
    Binary,
    Huge(u64),
    Sleep(u64),
    Wait(String),
    Ping,
    Hang,
    Fail { code: i64, words: String },
    End(String),
    Exit(i32),
    Stubborn,
    Linger,
    Once { path: String, then: Box<Directive> },
}

impl FromStr for Directive {
    type Err = String;

    fn from_str(line: &str) -> Result<Self, String> {
        parse(line).ok_or_else(|| format!("\"{line}\" is not a directive of the scripted agent."))
    }
}

fn parse(line: &str) -> Option<Directive> {
    use Directive::*;
    let (name, rest) = first_word(line);
    let (first, more) = first_word(rest);
    let lines = |text: &str| text.replace("\\n", "\n");
    Some(match name {
        "say" => Say(lines(rest)),
        "think" => Think(lines(rest)),
        "run" => Run(rest.to_owned()),
        "write" => Write { path: first.to_owned(), text: lines(more) },
        "pretend" => Pretend(rest.to_owned()),
        "tool" => Tool { name: first.to_owned(), input: serde_json::from_str(more).ok()? },
        "call" => Call { tool: first.to_owned(), arguments: serde_json::from_str(more).ok()? },
        "usage" => Usage(rest.split_whitespace().map(|count| count.parse().ok()).collect::<Option<_>>()?),
        "cost" => Cost(first.parse().ok()?),
        "flood" => Flood(first.parse().ok()?),
        "print" => Print(rest.to_owned()),
        "stderr" => Stderr(rest.to_owned()),
        "binary" => Binary,
        "huge" => Huge(first.parse().ok()?),
        "sleep" => Sleep(first.parse().ok()?),
        "wait" => Wait(rest.trim().to_owned()),
        "ping" => Ping,
        "hang" => Hang,
        "fail" => Fail { code: first.parse().ok()?, words: more.to_owned() },
        "end" => End(first.to_owned()),
        "exit" => Exit(first.parse().ok()?),
        "stubborn" => Stubborn,
        "linger" => Linger,
        "once" if !more.trim_start().starts_with("once") => {
            Once { path: first.to_owned(), then: Box::new(parse(more)?) }
        }
        _ => return None,
    })
}

fn first_word(text: &str) -> (&str, &str) {
    text.trim_start().split_once(' ').unwrap_or((text.trim(), ""))
}
