//! JSON-RPC, as Codex and ACP agents speak it.

use serde_json::{Value, json};

use crate::json::Loose;

pub const METHOD_NOT_FOUND: i64 = -32601;

/// Each side numbers its own requests, so only `method` tells a request from a reply.
pub enum Message<'a> {
    Request { id: &'a Value, method: &'a str, params: &'a Value },
    Notification { method: &'a str, params: &'a Value },
    Reply { id: &'a Value, result: Result<&'a Value, &'a Value> },
    Other,
}

impl<'a> Message<'a> {
    pub fn read(message: &'a Value) -> Self {
        let (id, params, error) = (&message["id"], &message["params"], &message["error"]);
        match (message["method"].filled(), id.is_null()) {
            (Some(method), false) => Self::Request { id, method, params },
            (Some(method), true) => Self::Notification { method, params },
            (None, false) if !error.is_null() => Self::Reply { id, result: Err(error) },
            (None, false) => {
                message.get("result").map_or(Self::Other, |it| Self::Reply { id, result: Ok(it) })
            }
            (None, true) => Self::Other,
        }
    }
}

/// Our requests that have no reply yet, each with what it was for.
pub struct Calls<Purpose> {
    sent: u64,
    open: Vec<(u64, Purpose)>,
}

impl<Purpose> Calls<Purpose> {
    pub fn new() -> Self {
        Self { sent: 0, open: Vec::new() }
    }

    pub fn start(&mut self, purpose: Purpose, method: &str, params: Value) -> Value {
        self.sent += 1;
        self.open.push((self.sent, purpose));
        request(self.sent, method, params)
    }

    pub fn end(&mut self, id: &Value) -> Option<Purpose> {
        let index = self.open.iter().position(|(open, _)| id == open)?;
        Some(self.open.swap_remove(index).1)
    }
}

pub fn request(id: u64, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

pub fn notification(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": method, "params": params})
}

pub fn reply(id: &Value, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "result": result})
}

pub fn error(id: &Value, code: i64, message: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
}

pub fn no_such_method(id: &Value) -> Value {
    error(id, METHOD_NOT_FOUND, "Method not found")
}

pub fn client_info() -> Value {
    json!({"name": "drover", "title": "Drover", "version": env!("CARGO_PKG_VERSION")})
}
