//! Answers one connection.

use std::{io, net::TcpStream, sync::Mutex};

use serde_json::{Value, json};

use super::{Api, Cut, Hold, Request, Script, answer::Answer, github, step::Failure};
use crate::http::{self, Incoming, Reply};

pub(super) fn connection(stream: TcpStream, script: &Mutex<Script>) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let Incoming { path, headers, body, .. } = http::read(&stream)?;
    let reply = Reply { stream, headers: Vec::new() };
    match Api::at(&path) {
        // This makes Codex fall back from a WebSocket to server-sent events.
        _ if headers.contains_key("upgrade") => {
            reply.json(426, &error_body("The stand-in has no WebSocket."))
        }
        Some(api) => {
            let key =
                ["x-api-key", "x-goog-api-key", "authorization"].iter().find_map(|&name| headers.get(name));
            let key = key.map(|key| key.trim_start_matches("Bearer ").to_owned());
            model_request(reply, &Request { api, path, body, key }, script)
        }
        None if path.ends_with("/count_tokens") => reply.json(200, &json!({"input_tokens": 100})),
        None if path.ends_with(":countTokens") => reply.json(200, &json!({"totalTokens": 100})),
        None => match github::answer(&path) {
            Some(answer) => reply.json(200, &answer),
            None => reply.json(404, &error_body("The stand-in does not serve this path.")),
        },
    }
}

/// An error that every CLI can read.
pub(super) fn error_body(message: &str) -> Value {
    json!({"type": "error", "error": {"type": "invalid_request_error", "message": message}})
}

fn model_request(mut reply: Reply, request: &Request, script: &Mutex<Script>) -> io::Result<()> {
    let step = script.lock().unwrap().take(request);
    step.hold_before.iter().for_each(Hold::block);
    reply.headers.clone_from(&step.headers);
    let answer = Answer::of(&step, request);
    // Counted before the last bytes leave, so the total is never behind what a CLI has seen.
    let count = || script.lock().unwrap().count(request, answer.usage);
    let streams = request.wants_stream();

    match (&step.failure, streams) {
        (Some(Failure::Http { status, body }), _) => return reply.json(*status, body),
        (Some(Failure::Fault(fault)), _) | (Some(Failure::InStream(fault)), false) => {
            let mut refusal = fault.refusal(request.api);
            refusal.headers.retain(|(name, _)| step.headers.iter().all(|(own, _)| !name.starts_with(own)));
            reply.headers.extend(refusal.headers);
            return reply.json(refusal.status, &refusal.body);
        }
        (Some(Failure::Cut(Cut::Before)), _) | (Some(Failure::Cut(_)), false) => return Ok(()),
        (None, false) => {
            step.hold_midstream.iter().for_each(Hold::block);
            count();
            return reply.json(200, &answer.whole);
        }
        (_, true) => {}
    }

    let (opening, rest) = answer.content.split_at(answer.opening_length());
    reply.begin_events()?;
    reply.events(opening)?;
    step.hold_midstream.iter().for_each(Hold::block);
    match step.failure {
        Some(Failure::Cut(Cut::Eof)) => {}
        Some(Failure::Cut(_)) => return Ok(()),
        Some(Failure::InStream(fault)) => {
            reply.events(rest)?;
            reply.events(&[error_event(request.api, fault.refusal(request.api).body)])?;
        }
        _ => {
            reply.events(rest)?;
            count();
            reply.events(&answer.ending)?;
        }
    }
    reply.end_events()
}

fn error_event(api: Api, body: Value) -> Value {
    match api {
        Api::Responses => {
            json!({"type": "response.failed", "response": {"status": "failed", "error": body["error"]}})
        }
        _ => body,
    }
}
