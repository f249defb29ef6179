//! An ACP agent that follows a script instead of a model: `drover scripted-agent [OPTIONS] [SCRIPT]`.
//!
//! With no `SCRIPT`, each line of the prompt that starts with `do: ` is a directive. `SCRIPT` is a JSON
//! file with one list of directives per turn: `[["fail 503 Busy"], ["run ls", "say Fixed."]]`. Its turns
//! are counted across sessions and processes, so a retry takes the next one, and the last one repeats.
//! Every prompt is added to `SCRIPT.prompts` as a line of JSON: `{"session", "loaded", "prompt"}`.
//!
//! | Directive | Effect |
//! |---|---|
//! | `say TEXT`, `think TEXT` | A chunk of text or thought. `\n` is a line break, here and in `write` |
//! | `run COMMAND` | Asks permission, then runs it in `sh`. Children that it leaves are not waited for |
//! | `write PATH TEXT` | Asks permission, then writes the file |
//! | `pretend COMMAND`, `tool NAME JSON` | Asks permission for a command or another tool, then reports success without doing anything |
//! | `call TOOL JSON` | Calls a tool of Drover's MCP server. Its answer is the tool call's result |
//! | `usage INPUT OUTPUT [CACHE_READ [CACHE_WRITE]]` | The turn's tokens, reported at its end |
//! | `cost USD` | The session's total cost so far |
//! | `flood N` | N chunks, `line 1\n` and so on |
//! | `print TEXT`, `stderr TEXT` | A bare line on that stream |
//! | `binary` | A line that is not UTF-8 |
//! | `huge BYTES` | A line of that length |
//! | `sleep MILLISECONDS`, `wait PATH` | Pauses for that long, or until the file exists |
//! | `ping` | Empty chunks, for ever |
//! | `hang` | Silence, for ever |
//! | `fail CODE TEXT` | Ends the turn with an error. The code may be an HTTP status; `fail 500 ECONNRESET` is a broken connection |
//! | `end REASON` | Ends the turn with that stop reason, and no closing message |
//! | `exit CODE` | Exits at once |
//! | `stubborn` | From now on ignores a cancel, SIGTERM and the end of its input |
//! | `linger` | Stays alive after its input has ended |
//! | `once PATH DIRECTIVE` | Creates the file and follows the directive, unless the file exists |
//!
//! A turn whose directives hold no `say` closes with "Done.". The model is `scripted` until one is set.
//! After a denial the turn goes on, and Drover's note then comes as a prompt, which takes a turn of its own.
//!
//! Options: `--refuse-load` rejects every `session/load`; `--noise LINES` prints that many lines on both
//! streams before it reads anything; `--tour` makes it the practice agent.

mod directive;
mod mcp;
mod script;
mod tour;
mod turn;
mod wire;

use std::{io, path::PathBuf, process::ExitCode};

use script::Script;
use serde_json::{Value, json};
use wire::Wire;

use crate::{
    adapter::rpc::{self, Message},
    json::Loose,
};

pub const SUBCOMMAND: &str = "scripted-agent";
const SESSION_PREFIX: &str = "scripted-";
const INVALID_PARAMS: i64 = -32602;
const NOT_FOUND: i64 = -32002;

/// Returns the file that it writes, if these arguments of `drover` start it with a script.
pub fn log_of(args: &[String]) -> Option<String> {
    let (subcommand, args) = args.split_first()?;
    let script = args.iter().find(|arg| !arg.starts_with('-') && arg.parse::<u64>().is_err());
    script.filter(|_| subcommand == SUBCOMMAND).map(|script| script::log_beside(script))
}

/// `args` are those after the subcommand's name.
pub fn main(args: Vec<String>) -> ExitCode {
    let serve = || {
        let script = Script::from_args(args)?;
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(serve(script))
    };
    match serve() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("scripted-agent: {error}");
            ExitCode::FAILURE
        }
    }
}

struct Agent {
    wire: Wire,
    session: String,
    folder: PathBuf,
    server: Value,
    loaded: bool,
    lingers: bool,
}

async fn serve(script: Script) -> io::Result<()> {
    for line in 1..=script.noise_lines {
        let noise = format!("noise {line}\n");
        wire::write(noise.as_bytes())?;
        eprint!("{noise}");
    }
    let mut agent = Agent {
        wire: Wire::open(),
        session: String::new(),
        folder: PathBuf::new(),
        server: Value::Null,
        loaded: false,
        lingers: false,
    };
    while let Some(message) = agent.wire.requests.recv().await {
        if let Message::Request { id, method, params } = Message::read(&message) {
            let reply = match agent.answer(method, params, &script).await? {
                Ok(result) => rpc::reply(id, result),
                Err((code, words)) => rpc::error(id, code, &words),
            };
            wire::send(&reply)?;
        }
    }
    if agent.lingers {
        std::future::pending::<()>().await;
    }
    Ok(())
}

/// A result, or an error's code and message.
type Answer = Result<Value, (i64, String)>;

impl Agent {
    async fn answer(&mut self, method: &str, params: &Value, script: &Script) -> io::Result<Answer> {
        let models = json!({"currentModelId": "scripted", "availableModels": []});
        if let Some(folder) = params["cwd"].filled() {
            (self.folder, self.server) = (folder.into(), params["mcpServers"][0].clone());
        }
        Ok(match method {
            "initialize" => Ok(json!({
                "protocolVersion": 1,
                "agentCapabilities": {"loadSession": true, "_meta": {"drover": {"usagePerTurn": true}}},
                "agentInfo": {"name": "drover-scripted", "version": env!("CARGO_PKG_VERSION")},
            })),
            "session/new" => {
                self.session = format!("{SESSION_PREFIX}{}", uuid::Uuid::new_v4());
                Ok(json!({"sessionId": self.session, "models": models}))
            }
            "session/load"
                if script.refuses_load || !params["sessionId"].text().starts_with(SESSION_PREFIX) =>
            {
                Err((NOT_FOUND, "No such session".to_owned()))
            }
            "session/load" => {
                (self.session, self.loaded) = (params["sessionId"].text().to_owned(), true);
                self.chunk("agent_message_chunk", "Replayed history.")?;
                Ok(json!({"models": models}))
            }
            "session/set_model" => Ok(json!({})),
            "session/prompt" => {
                let prompt: Vec<_> =
                    params["prompt"].list().iter().map(|block| block["text"].text()).collect();
                let lines = match script.is_tour {
                    true => tour::next_turn(&self.folder),
                    false => script.next_turn(&self.session, self.loaded, &prompt.join("\n"))?,
                };
                match lines.iter().map(|line| line.parse()).collect::<Result<Vec<_>, _>>() {
                    Ok(directives) => self.turn(&directives).await?,
                    Err(words) => Err((INVALID_PARAMS, words)),
                }
            }
            _ => Err((rpc::METHOD_NOT_FOUND, "Method not found".to_owned())),
        })
    }

    fn update(&self, update: Value) -> io::Result<()> {
        wire::send(&rpc::notification("session/update", json!({"sessionId": self.session, "update": update})))
    }

    fn chunk(&self, kind: &str, text: &str) -> io::Result<()> {
        self.update(json!({"sessionUpdate": kind, "content": {"type": "text", "text": text}}))
    }
}
