//! The HTTP server that OpenCode runs on this machine, and through which it speaks ACP itself.
//!
//! Drover asks it for what ACP leaves out: the tokens of every call, and the rules that it has loaded. If it
//! does not answer, the run goes on with what ACP and the settings files say.

use std::{
    io::{self, Read, Write},
    net::{Ipv4Addr, TcpListener, TcpStream},
    path::PathBuf,
    thread::{self, JoinHandle},
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use drover_protocol::{Tokens, session::Launch};
use serde_json::{Value, json};

use crate::{
    adapter::{Invocation, LaunchContext, acp::cli::Record},
    json::Loose,
    settings,
};

const ADDRESS_FILE: &str = "server.json";
const HOST: Ipv4Addr = Ipv4Addr::LOCALHOST;
const PATIENCE: Duration = Duration::from_secs(5);
const ANSWER_BYTES_MAX: u64 = 16 << 20;

type Lookup = JoinHandle<io::Result<Value>>;

#[derive(Default)]
pub struct Server {
    /// A CLI may have been started ahead of its run, so its address is read back from the run's files.
    address_file: PathBuf,
    address: Value,
    session: String,
    agents: Option<Lookup>,
    usage: Option<Lookup>,
    /// The session's tokens before this run.
    before: Option<Tokens>,
    pub record: Option<Record>,
}

impl Server {
    pub fn configure(invocation: &mut Invocation, launch: &Launch, context: &LaunchContext) -> Self {
        let variable = |name: &str| context.env.get(name).filter(|value| !value.is_empty()).cloned();
        // Without a password it serves the session to anyone on this machine.
        let password =
            variable("OPENCODE_SERVER_PASSWORD").unwrap_or_else(|| uuid::Uuid::new_v4().to_string());
        let user = variable("OPENCODE_SERVER_USERNAME").unwrap_or_else(|| "opencode".to_owned());
        invocation.set("OPENCODE_SERVER_PASSWORD", &password);
        let port = match settings::flag_values(&launch.args, "--port").last() {
            Some(theirs) => theirs.parse().ok(),
            None => free_port().inspect(|port| invocation.args.push(format!("--port={port}"))),
        };
        if settings::flag_values(&launch.args, "--hostname").is_empty() {
            invocation.args.push(format!("--hostname={HOST}"));
        }
        // It would send its requests to itself through the user's proxy.
        for (name, other) in [("no_proxy", "NO_PROXY"), ("NO_PROXY", "no_proxy")] {
            let hosts = match variable(name).or_else(|| variable(other)) {
                Some(hosts) if hosts.trim() == "*" => hosts,
                Some(hosts) => format!("{hosts},{HOST}"),
                None => HOST.to_string(),
            };
            invocation.set(name, hosts);
        }
        let login = BASE64_STANDARD.encode(format!("{user}:{password}"));
        invocation.add_file(ADDRESS_FILE, json!({"port": port, "login": login}));
        Self { address_file: context.private.join(ADDRESS_FILE), ..Self::default() }
    }

    pub fn open(&mut self, session: &str) {
        self.address = settings::read_json(&self.address_file).unwrap_or_default();
        self.session = session.replace(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c), "");
        self.agents = self.get("/agent");
        self.usage = self.get(&format!("/session/{}", self.session));
    }

    /// Without the figures from before the run, later ones say nothing about it.
    pub fn refresh(&mut self) {
        if self.before.is_some() {
            self.usage = self.get(&format!("/session/{}", self.session));
        }
    }

    pub fn take_agents(&mut self) -> Option<Value> {
        take(&mut self.agents)
    }

    pub fn is_loading(&mut self) -> bool {
        if let Some(session) = take(&mut self.usage) {
            let counts = &session["tokens"];
            let tokens = Tokens {
                input: counts["input"].count(),
                output: counts["output"].count().saturating_add(counts["reasoning"].count()),
                cache_read: counts["cache"]["read"].count(),
                cache_write: counts["cache"]["write"].count(),
            };
            match self.before {
                None => self.before = Some(tokens),
                Some(before) => {
                    let model = format!(
                        "{}/{}",
                        session["model"]["providerID"].text(),
                        session["model"]["id"].text()
                    );
                    let mut record =
                        Record { model, session_cost_usd: session["cost"].as_f64(), ..Record::default() };
                    record.meter.add(&record.model, tokens.since(before), None);
                    self.record = Some(record);
                }
            }
        }
        self.agents.is_some() || self.usage.is_some()
    }

    fn get(&self, path: &str) -> Option<Lookup> {
        let port = u16::try_from(self.address["port"].as_u64()?).ok()?;
        // An answer to HTTP/1.0 comes in one piece and ends with the connection.
        let login = self.address["login"].text();
        let request = format!("GET {path} HTTP/1.0\r\nHost: {HOST}\r\nAuthorization: Basic {login}\r\n\r\n");
        thread::Builder::new().spawn(move || exchange(port, &request)).ok()
    }
}

/// The answer of a lookup that has ended.
fn take(lookup: &mut Option<Lookup>) -> Option<Value> {
    let answer = lookup.take_if(|lookup| lookup.is_finished())?.join().ok()?;
    answer.inspect_err(|error| tracing::warn!(%error, "OpenCode's server did not answer")).ok()
}

fn exchange(port: u16, request: &str) -> io::Result<Value> {
    let mut stream = TcpStream::connect_timeout(&(HOST, port).into(), PATIENCE)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.write_all(request.as_bytes())?;
    let mut answer = String::new();
    stream.take(ANSWER_BYTES_MAX).read_to_string(&mut answer)?;
    match answer.split_once("\r\n\r\n") {
        Some((head, body)) if head.split(' ').nth(1) == Some("200") => Ok(serde_json::from_str(body)?),
        _ => Err(io::Error::other(answer.lines().next().unwrap_or("no answer").to_owned())),
    }
}

/// From below the range that systems give to outgoing connections, so that it is still free in a moment.
fn free_port() -> Option<u16> {
    let random = || 10_000 + (uuid::Uuid::new_v4().as_u128() % 10_000) as u16;
    std::iter::repeat_with(random).take(100).find(|port| TcpListener::bind((HOST, *port)).is_ok())
}
