//! Code given on the command line. Its calls that run commands, change files, send requests and change
//! databases are judged; the rest is not understood and not asked about.

mod tokens;

use std::collections::HashMap;

use drover_protocol::Risk;

use self::tokens::{Token, expression, tokens};
use super::{
    databases, network,
    sql::{self, Effect},
};
use crate::{
    call::Call,
    paths::Touch,
    text::{NAME, UNKNOWN, among, has_gap, is_gap, name_words},
};

const RUNS: &str = "system popen Popen check_call check_output getoutput execSync execFileSync execFile spawn spawnSync \
    shell_exec passthru execvp execa";
const DELETES: &str =
    "rmtree unlink unlinkSync rmSync rmdirSync rm rm_rf rm_r rm_f remove_tree removedirs removeSync";
const WRITES: &str = "writeFile writeFileSync createWriteStream writeTextFile file_put_contents to_csv";
const DRIVERS: &str = "sqlite3 psycopg psycopg2 pymysql sqlalchemy pymongo mongoose mongodb prisma PrismaClient redis \
    django knex pg mysql2 better-sqlite3 @prisma/client ioredis PDO drop_all";

struct Code<'a> {
    tokens: &'a [Token<'a>],
    /// The texts that each variable was last seen to be made of.
    variables: HashMap<&'a str, Vec<String>>,
    uses_shell: bool,
    in_memory: bool,
}

pub fn judge(call: &mut Call, text: &str) {
    if !call.review.spend(text.len() * 8) {
        return;
    }
    if text.trim_start().starts_with(is_gap) {
        return call.review.hidden_code(call.name, text);
    }
    let tokens = tokens(text);
    let mut code = Code { tokens: &tokens, variables: HashMap::new(), uses_shell: false, in_memory: false };
    code.in_memory = code.mentions(":memory:");
    code.uses_shell = code.mentions("subprocess child_process node:child_process");
    for at in 0..tokens.len() {
        match &tokens[at..] {
            _ if !call.review.spend(16) => return,
            [Token::Name(name), Token::Sign('=') | Token::Name("in" | "of"), rest @ ..]
                if !matches!(rest.first(), Some(Token::Sign('=' | '>'))) =>
            {
                let parts = code.parts(expression(rest, ";\n:,"));
                call.review.spend(parts.iter().map(String::len).sum());
                code.variables.insert(name, parts);
            }
            [Token::Ticked(text), ..] if among(call.name, "ruby perl php rails zx bun") => call.runs(text),
            [Token::Name(name), Token::Sign('('), rest @ ..] => code.call(call, at, name, rest),
            [Token::Name(name), rest @ ..] if matches!(rest.first(), Some(Token::Text(_))) => {
                code.call(call, at, name, rest)
            }
            _ => {}
        }
    }
    code.services(call);
    call.output = None;
}

impl<'a> Code<'a> {
    fn mentions(&self, list: &str) -> bool {
        self.tokens.iter().any(|token| match token {
            Token::Name(name) => among(name, list),
            Token::Text(text) => among(text, list),
            _ => false,
        })
    }

    /// The known texts in an expression.
    fn parts(&self, tokens: &[Token]) -> Vec<String> {
        let parts = tokens.iter().flat_map(|token| match token {
            Token::Text(text) if text == "HOME" => vec!["~".to_owned()],
            Token::Text(text) | Token::Ticked(text) => vec![text.chars().take(4096).collect()],
            Token::Name("home" | "homedir" | "HOME") => vec!["~".to_owned()],
            Token::Name("mkdtemp" | "mkdtempSync" | "tmpdir" | "gettempdir" | "TemporaryDirectory") => {
                vec![format!("/tmp/{NAME}")]
            }
            Token::Name("executable") => vec!["python".to_owned()],
            Token::Name("execPath") => vec!["node".to_owned()],
            Token::Name(name) => self.variables.get(name).cloned().unwrap_or_default(),
            Token::Sign(_) => Vec::new(),
        });
        parts.take(32).collect()
    }

    /// The expression whose method is called at this position, as in `Path("a").unlink()`.
    fn receiver(&self, at: usize) -> &'a [Token<'a>] {
        let Some((Token::Sign('.'), before)) = self.tokens[at.saturating_sub(48)..at].split_last() else {
            return &[];
        };
        let mut depth = 0;
        let start = before.iter().rposition(|token| {
            let Token::Sign(sign) = token else { return false };
            depth += i32::from(")]".contains(*sign)) - i32::from("([".contains(*sign));
            depth < 0 || depth == 0 && !"().[]".contains(*sign)
        });
        &before[start.map_or(0, |start| start + 1)..]
    }

    fn call(&self, call: &mut Call, at: usize, name: &str, rest: &[Token]) {
        let receiver = self.receiver(at);
        let on = |list| matches!(receiver.last(), Some(Token::Name(owner)) if among(owner, list));
        let first = expression(rest, ",;\n");
        let first = if first.is_empty() { expression(rest, ",;") } else { first };
        let second = expression(
            rest.get(first.len() + 1..)
                .filter(|_| rest.get(first.len()) == Some(&Token::Sign(',')))
                .unwrap_or_default(),
            ",",
        );
        let path = |tokens, otherwise: &str| {
            Some(self.parts(tokens).join("/")).filter(|path| !path.is_empty()).unwrap_or(otherwise.to_owned())
        };
        let is_function = receiver.is_empty()
            || !matches!(receiver.last(), Some(Token::Name(_)))
            || on("subprocess sp cp child_process");
        if among(name, RUNS) && !on("platform")
            || among(name, "run call exec")
                && is_function
                && (self.uses_shell || among(call.name, "php perl ruby"))
        {
            let mut line = self.parts(first);
            if matches!(second.first(), Some(Token::Sign('[') | Token::Text(_))) {
                let more = expression(
                    &rest[first.len() + 1..],
                    if second[0] == Token::Sign('[') { "," } else { ";\n" },
                );
                line.extend(self.parts(more));
            }
            match &line[..] {
                [] => call.review.hidden_code(call.name, call.stdin),
                [text, ..] if text.contains(' ') => call.runs(&line.join(" ")),
                _ => call.starts(&line),
            }
        } else if among(name, "exec eval") && receiver.is_empty() {
            match &self.parts(first)[..] {
                [text] if first.len() == 1 => call.starts(&["python", "-c", text].map(str::to_owned)),
                _ if first.contains(&Token::Name("open")) => {}
                _ => call.review.hidden_code(call.name, call.stdin),
            }
        } else if among(name, DELETES) || among(name, "remove delete") && on("os File Deno fs") {
            let named =
                if first.is_empty() || first.contains(&Token::Name("missing_ok")) { receiver } else { first };
            call.touch(&path(named, UNKNOWN), Touch::Delete);
        } else if among(name, WRITES) || name == "write" && on("File Bun") {
            call.touch(&path(first, NAME), Touch::Overwrite);
        } else if among(name, "write_text write_bytes") {
            call.touch(&path(receiver, NAME), Touch::Overwrite);
        } else if among(name, "appendFile appendFileSync makedirs mkdirSync") {
            call.touch(&path(first, NAME), Touch::Add);
        } else if among(name, "open fopen") {
            match second.last() {
                Some(Token::Text(mode)) if mode.starts_with('w') => {
                    call.touch(&path(first, NAME), Touch::Overwrite)
                }
                Some(Token::Text(mode)) if mode.starts_with('a') => {
                    call.touch(&path(first, NAME), Touch::Add)
                }
                _ => {}
            }
        } else if among(name, "move rename renameSync copy copy2 copyfile copytree copyFileSync cpSync cp mv")
            && on("shutil os fs FileUtils File")
        {
            call.touch(&path(second, NAME), Touch::Overwrite);
            if among(name, "move rename renameSync mv") {
                call.touch(&path(first, NAME), Touch::Move);
            }
        } else if among(
            name,
            "execute executescript executemany exec query prepare run raw text executeRawUnsafe",
        ) && !self.parts(first).iter().any(|text| has_gap(text))
            && sql::sql(&self.parts(first).join(" ")) == Effect::Destroys
            && !self.in_memory
        {
            databases::apply(call, Effect::Destroys);
        }
    }

    /// Requests and client libraries, which are judged on the code as a whole.
    fn services(&self, call: &mut Call) {
        let texts = self.tokens.iter().filter_map(|token| match token {
            Token::Text(text) | Token::Ticked(text) => Some(text),
            _ => None,
        });
        let methods: Vec<_> = self
            .tokens
            .windows(2)
            .filter_map(|pair| match pair {
                [Token::Sign('.'), Token::Name(name)] => Some(*name),
                _ => None,
            })
            .collect();
        let calls =
            |list| methods.iter().any(|name| name_words(name).first().is_some_and(|verb| among(verb, list)));
        let mut urls =
            texts.filter(|text| text.starts_with("http://") || text.starts_with("https://")).peekable();
        let is_far = urls.peek().is_none() && self.mentions("environ env getenv")
            || urls.any(|url| !network::is_local(url));
        let is_client = self.mentions("requests httpx urllib fetch axios https HTTP aiohttp");
        let sends = calls("post put patch delete") || self.mentions("POST PUT PATCH DELETE");
        let is_cloud =
            self.mentions("boto3 stripe smtplib google azure kubernetes @aws-sdk/client-s3 aws-sdk Octokit");
        if is_client && sends && is_far
            || is_cloud && calls("put delete create update terminate upload send sendmail stop")
        {
            call.flag(Risk::RemoteChange);
        }
        if self.mentions(DRIVERS) && calls("drop delete destroy truncate flushall flushdb") && !self.in_memory
        {
            databases::apply(call, Effect::Destroys);
        }
    }
}
