//! Follows one turn's directives.

use std::{
    fs::{self, File},
    future::pending,
    io::{self, Read},
    process::Stdio,
    time::Duration,
};

use serde_json::{Value, json};
use tokio::{process::Command, time::sleep};

use super::{Agent, Answer, directive::Directive, mcp, wire};
use crate::adapter::rpc;

const TEXT: &str = "agent_message_chunk";
const POLL: Duration = Duration::from_millis(20);

#[derive(Default)]
struct Turn {
    usage: Value,
    spoke: bool,
    stubborn: bool,
}

impl Turn {
    fn end(&self, reason: &str) -> Answer {
        Ok(json!({"stopReason": reason, "usage": self.usage}))
    }
}

fn shell_call(command: &str) -> Value {
    json!({"kind": "execute", "title": command, "rawInput": {"command": command}})
}

fn tool_call(name: &str, input: &Value) -> Value {
    json!({"kind": "other", "status": "in_progress", "title": name, "rawInput": input})
}

impl Agent {
    pub(super) async fn turn(&mut self, directives: &[Directive]) -> io::Result<Answer> {
        let (mut turn, mut stop) = (Turn::default(), self.wire.stop.clone());
        for mut directive in directives {
            if let Directive::Once { path, then } = directive {
                match File::create_new(self.folder.join(path)) {
                    Err(error) if error.kind() == io::ErrorKind::AlreadyExists => continue,
                    created => directive = created.map(|_| then)?,
                }
            }
            let listens = !turn.stubborn;
            let ending = tokio::select! {
                biased;
                _ = stop.changed(), if listens => None,
                ending = self.follow(directive, &mut turn) => Some(ending?),
            };
            match ending {
                None => {
                    self.wire.stop.mark_unchanged();
                    return Ok(turn.end("cancelled"));
                }
                Some(Some(answer)) => return Ok(answer),
                Some(None) => {}
            }
        }
        if !turn.spoke {
            self.chunk(TEXT, "Done.")?;
        }
        Ok(turn.end("end_turn"))
    }

    /// Returns an answer if the directive ends the turn.
    async fn follow(&mut self, directive: &Directive, turn: &mut Turn) -> io::Result<Option<Answer>> {
        match directive {
            Directive::Say(text) => {
                turn.spoke = true;
                self.chunk(TEXT, text)?;
            }
            Directive::Think(text) => self.chunk("agent_thought_chunk", text)?,
            Directive::Run(command) => self.run(command).await?,
            Directive::Write { path, text } => self.write(path, text).await?,
            Directive::Pretend(command) => self.pretend(shell_call(command)).await?,
            Directive::Tool { name, input } => self.pretend(tool_call(name, input)).await?,
            Directive::Call { tool, arguments } => {
                let id = self.announce(&mut tool_call(tool, arguments))?;
                let answer = mcp::call(&self.server, tool, arguments).await;
                let (succeeded, output) = answer.unwrap_or_else(|error| (false, error.to_string()));
                self.finish(&id, succeeded, &output)?;
            }
            Directive::Usage(counts) => {
                let names = ["inputTokens", "outputTokens", "cachedReadTokens", "cachedWriteTokens"];
                turn.usage = names.into_iter().zip(counts.iter().copied()).collect();
            }
            Directive::Cost(usd) => self.update(json!({
                "sessionUpdate": "usage_update", "used": 0, "size": 0, "cost": {"amount": usd, "currency": "USD"},
            }))?,
            Directive::Flood(count) => {
                for line in 1..=*count {
                    self.chunk(TEXT, &format!("line {line}\n"))?;
                    tokio::task::coop::consume_budget().await;
                }
            }
            Directive::Print(text) => wire::write(format!("{text}\n").as_bytes())?,
            Directive::Stderr(text) => eprintln!("{text}"),
            Directive::Binary => wire::write(b"binary \xff\xfe\x80 line\n")?,
            Directive::Huge(bytes) => {
                io::copy(&mut io::repeat(b'x').take(*bytes).chain(&b"\n"[..]), &mut io::stdout())?;
            }
            Directive::Sleep(milliseconds) => sleep(Duration::from_millis(*milliseconds)).await,
            Directive::Wait(path) => {
                while !self.folder.join(path).exists() {
                    sleep(POLL).await;
                }
            }
            Directive::Ping => loop {
                self.chunk(TEXT, "")?;
                sleep(5 * POLL).await;
            },
            Directive::Hang => pending().await,
            Directive::Fail { code, words } => return Ok(Some(Err((*code, words.clone())))),
            Directive::End(reason) => return Ok(Some(turn.end(reason))),
            Directive::Exit(code) => std::process::exit(*code),
            Directive::Stubborn => {
                (turn.stubborn, self.lingers) = (true, true);
                // The handler stays in place after its listener is dropped.
                #[cfg(unix)]
                drop(tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?);
            }
            Directive::Linger => self.lingers = true,
            Directive::Once { .. } => {}
        }
        Ok(None)
    }

    async fn run(&mut self, command: &str) -> io::Result<()> {
        let Some(id) = self.ask(shell_call(command)).await? else { return Ok(()) };
        // A file, as a child left in the background would hold a pipe open.
        let mut output = tempfile::tempfile()?;
        let (shell, args) = drover_os::System::CURRENT.shell(command);
        // By its name alone, so that a sandbox's stand-in is found.
        let mut shell =
            Command::from(drover_os::process::command(shell.file_name().unwrap_or_default(), &args));
        shell.current_dir(&self.folder).kill_on_drop(true);
        let status = shell
            .stdin(Stdio::null())
            .stdout(output.try_clone()?)
            .stderr(output.try_clone()?)
            .status()
            .await?;
        let mut printed = Vec::new();
        io::Seek::rewind(&mut output)?;
        output.read_to_end(&mut printed)?;
        self.finish(&id, status.success(), &String::from_utf8_lossy(&printed))
    }

    async fn write(&mut self, path: &str, text: &str) -> io::Result<()> {
        let file = self.folder.join(path);
        let old = fs::read_to_string(&file).ok();
        let diff = json!({"type": "diff", "path": file.to_string_lossy(), "oldText": old, "newText": text});
        let call = json!({"kind": "edit", "title": format!("Write {path}"), "content": [diff]});
        let Some(id) = self.ask(call).await? else { return Ok(()) };
        match file.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&file, text)) {
            Ok(()) => self.finish(&id, true, &format!("Wrote {path}.")),
            Err(error) => self.finish(&id, false, &error.to_string()),
        }
    }

    async fn pretend(&mut self, call: Value) -> io::Result<()> {
        self.ask(call).await?.map_or(Ok(()), |id| self.finish(&id, true, ""))
    }

    /// Gives the call an id, which it returns.
    fn announce(&self, call: &mut Value) -> io::Result<String> {
        let id = uuid::Uuid::new_v4().to_string();
        call["toolCallId"] = json!(id);
        let mut update = call.clone();
        update["sessionUpdate"] = json!("tool_call");
        self.update(update).map(|()| id)
    }

    /// Announces a tool call, and returns its id if the client allows it.
    async fn ask(&mut self, mut call: Value) -> io::Result<Option<String>> {
        let id = self.announce(&mut call)?;
        let options =
            ["allow_once", "reject_once"].map(|kind| json!({"optionId": kind, "name": kind, "kind": kind}));
        let params = json!({"sessionId": self.session, "toolCall": call, "options": options});
        self.wire.asked += 1;
        wire::send(&rpc::request(self.wire.asked, "session/request_permission", params))?;
        while let Some(reply) = self.wire.replies.recv().await {
            match reply["id"] == self.wire.asked {
                true if reply["result"]["outcome"]["optionId"] == "allow_once" => return Ok(Some(id)),
                true => break,
                false => {}
            }
        }
        self.finish(&id, false, "Denied.").map(|()| None)
    }

    fn finish(&self, id: &str, succeeded: bool, output: &str) -> io::Result<()> {
        self.update(json!({
            "sessionUpdate": "tool_call_update",
            "toolCallId": id,
            "status": if succeeded { "completed" } else { "failed" },
            "content": [{"type": "content", "content": {"type": "text", "text": output}}],
        }))
    }
}
