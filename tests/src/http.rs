//! Just enough HTTP for one request per connection. A server library would not let a reply be cut short.

use std::{
    collections::HashMap,
    io::{self, BufRead, BufReader, Read, Write},
    net::TcpStream,
};

use flate2::read::GzDecoder;
use serde_json::Value;

pub(crate) struct Incoming {
    pub method: String,
    pub path: String,
    pub query: String,
    /// Names are in lower case.
    pub headers: HashMap<String, String>,
    pub body: Value,
}

pub(crate) fn read(stream: impl Read) -> io::Result<Incoming> {
    let mut reader = BufReader::new(stream);
    let mut head = Vec::new();
    while reader.read_until(b'\n', &mut head)? > 0 && !head.ends_with(b"\r\n\r\n") {}
    let mut slots = [httparse::EMPTY_HEADER; 128];
    let mut request = httparse::Request::new(&mut slots);
    if request.parse(&head).map_err(io::Error::other)?.is_partial() {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    let target = request.path.unwrap_or_default();
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let [method, path, query] = [request.method.unwrap_or_default(), path, query].map(str::to_owned);
    let pairs = request.headers.iter();
    let headers: HashMap<_, _> = pairs
        .map(|pair| (pair.name.to_lowercase(), String::from_utf8_lossy(pair.value).into_owned()))
        .collect();

    let mut bytes = Vec::new();
    if headers.contains_key("transfer-encoding") {
        while read_chunk(&mut reader, &mut bytes)? > 0 {}
    } else if let Some(length) = headers.get("content-length") {
        reader.take(length.parse().map_err(io::Error::other)?).read_to_end(&mut bytes)?;
    }
    let body = match headers.get("content-encoding") {
        _ if bytes.is_empty() => Value::Null,
        Some(encoding) if encoding == "gzip" => {
            serde_json::from_reader(BufReader::new(GzDecoder::new(&*bytes)))?
        }
        _ => serde_json::from_slice(&bytes)?,
    };
    Ok(Incoming { method, path, query, headers, body })
}

fn read_chunk(reader: &mut impl BufRead, bytes: &mut Vec<u8>) -> io::Result<u64> {
    let mut line = String::new();
    reader.read_line(&mut line)?;
    let length = u64::from_str_radix(line.trim(), 16).map_err(io::Error::other)?;
    reader.take(length).read_to_end(bytes)?;
    reader.read_line(&mut line)?;
    Ok(length)
}

pub(crate) struct Reply {
    pub stream: TcpStream,
    pub headers: Vec<(String, String)>,
}

impl Reply {
    pub fn json(mut self, status: u16, body: &Value) -> io::Result<()> {
        let body = body.to_string();
        self.head(status, &format!("content-type: application/json\r\ncontent-length: {}", body.len()))?;
        self.stream.write_all(body.as_bytes())
    }

    pub fn begin_events(&mut self) -> io::Result<()> {
        self.head(200, "content-type: text/event-stream\r\ntransfer-encoding: chunked")
    }

    pub fn events(&mut self, events: &[Value]) -> io::Result<()> {
        events.iter().try_for_each(|event| {
            let name = event["type"].as_str().map(|name| format!("event: {name}\n")).unwrap_or_default();
            let data = event.as_str().map_or_else(|| event.to_string(), str::to_owned);
            self.chunk(&format!("{name}data: {data}\n\n"))
        })
    }

    pub fn end_events(mut self) -> io::Result<()> {
        self.chunk("")
    }

    fn head(&mut self, status: u16, framing: &str) -> io::Result<()> {
        let mut head = format!("HTTP/1.1 {status} Scripted\r\nconnection: close\r\n{framing}\r\n");
        head.extend(self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
        self.stream.write_all(format!("{head}\r\n").as_bytes())
    }

    fn chunk(&mut self, data: &str) -> io::Result<()> {
        self.stream.write_all(format!("{:x}\r\n{data}\r\n", data.len()).as_bytes())
    }
}
