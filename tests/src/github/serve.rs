//! What GitHub does with every request: the sign-in, the rate limit and paging.

use std::{
    collections::BTreeMap,
    io::{self, Write},
    os::unix::net::UnixStream,
    sync::Mutex,
};

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::{State, TOKEN, graphql, rest};
use crate::http::{self, Incoming};

/// Where GitHub sends those who ask for a log.
pub const LOG_HOST: &str = "logs.example.test";
const REQUESTS_AN_HOUR: u32 = 5000;

pub struct Answer {
    status: u16,
    headers: Vec<(&'static str, String)>,
    body: String,
}

impl Answer {
    pub fn json(body: Value) -> Self {
        Self {
            status: 200,
            headers: vec![("Content-Type", "application/json; charset=utf-8".into())],
            body: body.to_string(),
        }
    }

    pub fn error(status: u16, message: &str) -> Self {
        let body = json!({"message": message, "documentation_url": "https://docs.github.com/rest", "status": status.to_string()});
        Self { status, ..Self::json(body) }
    }

    pub fn redirect(url: String) -> Self {
        Self { status: 302, headers: vec![("Location", url)], body: String::new() }
    }
}

/// A GET request. Each parameter is taken out as it is used, so that one that GitHub lacks is left over.
pub struct Get {
    pub path: String,
    raw_query: String,
    parameters: BTreeMap<String, String>,
}

impl Get {
    pub fn take(&mut self, name: &str) -> Option<String> {
        self.parameters.remove(name)
    }

    /// Answers with one page of `all`, which `wrap` may put in an object.
    pub fn page(&mut self, all: Vec<Value>, wrap: impl FnOnce(&[Value]) -> Value) -> Answer {
        let mut number = |name, default: usize| self.take(name).map_or(default, |text| text.parse().unwrap());
        let (size, page) = (number("per_page", 30).min(100), number("page", 1));
        let pages = Vec::from_iter(all.chunks(size));
        let mut answer = Answer::json(wrap(pages.get(page - 1).copied().unwrap_or_default()));
        let others =
            Vec::from_iter(self.raw_query.split('&').filter(|pair| !pair.starts_with("page="))).join("&");
        let path = self.path.replacen("/repos/acme/shop", "/repositories/1", 1);
        let links = [
            ("prev", page - 1, page > 1),
            ("next", page + 1, page < pages.len()),
            ("last", pages.len(), page < pages.len()),
            ("first", 1, page > 1),
        ];
        let links = links.into_iter().filter(|(.., applies)| *applies);
        let links = Vec::from_iter(links.map(|(name, to, _)| {
            format!("<https://api.github.com{path}?{others}&page={to}>; rel=\"{name}\"")
        }));
        answer.headers.extend((!links.is_empty()).then(|| ("Link", links.join(", "))));
        answer
    }
}

pub fn answer(mut stream: &UnixStream, state: &Mutex<State>) -> io::Result<()> {
    let request = http::read(stream)?;
    let state = &mut *state.lock().unwrap();
    if state.is_offline {
        return Ok(());
    }
    let Answer { status, headers, body } = route(state, request);
    let headers = String::from_iter(headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
    write!(
        stream,
        "HTTP/1.1 {status} Stand-in\r\nConnection: close\r\nContent-Length: {}\r\n{headers}\r\n{body}",
        body.len()
    )
}

fn route(state: &mut State, request: Incoming) -> Answer {
    let header = |name: &str| request.headers.get(name).map_or("", String::as_str);
    if header("host") == LOG_HOST {
        let log = state.logs.get(request.path.trim_start_matches('/')).cloned().unwrap();
        return Answer { status: 200, headers: vec![("Content-Type", "text/plain".into())], body: log };
    }
    if !header("authorization").ends_with(TOKEN) {
        return Answer::error(401, "Bad credentials");
    }
    let mut answer = if state.requests_left == 0 {
        Answer::error(403, "API rate limit exceeded for user ID 1.")
    } else {
        state.requests_left -= 1;
        known(state, &request).unwrap_or_else(|| {
            state
                .faults
                .push(format!("{} {}?{} {}", request.method, request.path, request.query, request.body));
            Answer::error(404, "Not Found")
        })
    };
    answer.headers.extend([
        ("X-Oauth-Scopes", "gist, read:org, repo".into()),
        ("X-Ratelimit-Limit", REQUESTS_AN_HOUR.to_string()),
        ("X-Ratelimit-Remaining", state.requests_left.to_string()),
        ("X-Ratelimit-Reset", state.limit_lifts_at.to_string()),
    ]);
    answer
}

fn known(state: &mut State, request: &Incoming) -> Option<Answer> {
    if request.headers.get("host")? != "api.github.com" {
        return None;
    }
    if request.method == "POST" && request.path == "/graphql" {
        return graphql::answer(state, &request.body).map(Answer::json);
    }
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let pairs = request.query.split('&').filter_map(|pair| pair.split_once('='));
    let parameters = pairs.map(|(name, value)| (decoded(name), decoded(value))).collect();
    let mut get = Get { path: decoded(&request.path), raw_query: request.query.clone(), parameters };
    rest::answer(state, &mut get).filter(|_| request.method == "GET" && get.parameters.is_empty())
}
