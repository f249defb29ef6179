//! The scripted agent's standard input and output.

use std::io::{self, Write};

use serde_json::Value;
use tokio::sync::{mpsc, watch};

pub struct Wire {
    pub requests: mpsc::UnboundedReceiver<Value>,
    pub replies: mpsc::UnboundedReceiver<Value>,
    /// Changes on a cancel, and closes when the input ends.
    pub stop: watch::Receiver<()>,
    /// The id of our latest request.
    pub asked: u64,
}

impl Wire {
    pub fn open() -> Self {
        let (to_requests, requests) = mpsc::unbounded_channel();
        let (to_replies, replies) = mpsc::unbounded_channel();
        let (to_stop, stop) = watch::channel(());
        std::thread::spawn(move || {
            let lines = io::stdin().lines().map_while(Result::ok);
            for message in lines.filter_map(|line| serde_json::from_str::<Value>(&line).ok()) {
                match message["method"].as_str() {
                    Some("session/cancel") => to_stop.send_replace(()),
                    Some(_) => drop(to_requests.send(message)),
                    None => drop(to_replies.send(message)),
                }
            }
        });
        Self { requests, replies, stop, asked: 0 }
    }
}

pub fn send(message: &Value) -> io::Result<()> {
    write(format!("{message}\n").as_bytes())
}

pub fn write(bytes: &[u8]) -> io::Result<()> {
    io::stdout().write_all(bytes)
}
