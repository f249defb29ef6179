//! `POST /hooks/ID`, on loopback. Only a call with the right secret, within the limits, reaches the engine.

use std::{
    collections::{HashMap, VecDeque},
    io,
    net::Ipv4Addr,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use axum::{
    Router,
    body::{Body, to_bytes},
    extract::{Path, State},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::post,
};
use drover_engine::{Input, Webhook, digest};
use drover_protocol::{Firing, FiringResult, Problem, ProblemCode, SkipReason, limits};
use tokio::{net::TcpListener, task::JoinHandle};

use crate::mailbox::Mailbox;

const MINUTE: Duration = Duration::from_secs(60);

struct Shared {
    mailbox: Mailbox,
    /// By path, each with the times of its calls in the last minute.
    webhooks: Mutex<HashMap<String, (Webhook, VecDeque<Instant>)>>,
}

pub struct Server {
    pub port: u16,
    shared: Arc<Shared>,
    task: JoinHandle<io::Result<()>>,
}

impl Server {
    pub fn start(port: u16, mailbox: Mailbox) -> io::Result<Self> {
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        listener.set_nonblocking(true)?;
        let shared = Arc::new(Shared { mailbox, webhooks: Mutex::default() });
        let routes = Router::new().route("/hooks/{path}", post(call)).with_state(shared.clone());
        let task = tokio::spawn(axum::serve(TcpListener::from_std(listener)?, routes).into_future());
        Ok(Self { port, shared, task })
    }

    pub fn accept(&self, wanted: &[Webhook]) {
        let mut webhooks = self.shared.webhooks.lock().unwrap_or_else(PoisonError::into_inner);
        let mut before = std::mem::take(&mut *webhooks);
        for webhook in wanted {
            let calls = before.remove(&webhook.path).map(|(_, calls)| calls).unwrap_or_default();
            webhooks.insert(webhook.path.clone(), (webhook.clone(), calls));
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
        // Connections that are kept alive outlast the listener.
        self.accept(&[]);
    }
}

type Refusal = (StatusCode, Problem);

impl Shared {
    /// Calls with a wrong secret do not count, or they could lock the real caller out.
    fn admit(&self, path: &str, secret: &str) -> Result<drover_engine::AutomationId, Refusal> {
        let mut webhooks = self.webhooks.lock().unwrap_or_else(PoisonError::into_inner);
        let Some((webhook, calls)) = webhooks.get_mut(path) else {
            let problem = Problem::new(
                ProblemCode::NotFound,
                "There is no such webhook.",
                "`drover automation show` has its URL.",
            );
            return Err((StatusCode::NOT_FOUND, problem));
        };
        if digest(secret) != webhook.digest {
            let problem = Problem::refused(
                "The secret is missing or wrong.",
                "Send it as “Authorization: Bearer SECRET”.",
            );
            return Err((StatusCode::UNAUTHORIZED, problem));
        }
        calls.retain(|call| call.elapsed() < MINUTE);
        if calls.len() >= limits::WEBHOOK_CALLS_A_MINUTE {
            let message = format!("A webhook takes {} calls a minute.", limits::WEBHOOK_CALLS_A_MINUTE);
            return Err((
                StatusCode::TOO_MANY_REQUESTS,
                Problem::refused(message, "Call again in a minute."),
            ));
        }
        calls.push_back(Instant::now());
        Ok(webhook.automation)
    }

    async fn fire(&self, path: &str, headers: &HeaderMap, body: Body) -> Result<Firing, Refusal> {
        let text =
            |name| headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).trim().to_owned());
        let authorization = text("authorization").unwrap_or_default();
        let bearer =
            authorization.split_once(' ').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let automation = self.admit(path, bearer.map_or("", |(_, secret)| secret.trim()))?;
        let body = to_bytes(body, limits::WEBHOOK_BYTES).await.map_err(|_| {
            let message = format!(
                "The body is over the limit of {} KiB, or was cut off.",
                limits::WEBHOOK_BYTES / 1024
            );
            (StatusCode::PAYLOAD_TOO_LARGE, Problem::new(ProblemCode::TooLarge, message, "Send less."))
        })?;
        let (key, payload) = (
            text("idempotency-key").filter(|key| !key.is_empty()),
            String::from_utf8_lossy(&body).into_owned(),
        );
        let reply = self.mailbox.send(Input::Webhook { automation, key, payload }).await;
        let firing = reply.and_then(|reply| serde_json::from_value(reply).map_err(Problem::internal));
        firing.map_err(|problem| (StatusCode::SERVICE_UNAVAILABLE, problem))
    }
}

async fn call(
    State(shared): State<Arc<Shared>>,
    Path(path): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Response {
    let (status, body) = match shared.fire(&path, &headers, body).await {
        Err((status, problem)) => (status, serde_json::json!(problem)),
        Ok(firing) => {
            let status = match (firing.result, firing.skipped) {
                // The first call did its work, so the caller must not try again.
                (_, Some(SkipReason::Repeat)) => StatusCode::OK,
                (FiringResult::Skipped, _) => StatusCode::CONFLICT,
                (FiringResult::Failed, _) => StatusCode::SERVICE_UNAVAILABLE,
                _ => StatusCode::ACCEPTED,
            };
            (status, serde_json::json!(firing))
        }
    };
    (status, [(header::CONTENT_TYPE, "application/json")], format!("{body}\n")).into_response()
}
