use std::collections::{BTreeMap, VecDeque};

use drover_protocol::Tokens;

use super::{Request, Step, serve::error_body};

pub(super) type Responder = Box<dyn FnMut(&Request) -> Step + Send>;

/// The steps still to serve, and the record of what has been asked and served.
#[derive(Default)]
pub(super) struct Script {
    /// By the word that routes to them. The main script's word is empty.
    pub queues: BTreeMap<String, VecDeque<Step>>,
    /// Answers in place of the queues, if it is set.
    pub responder: Option<Responder>,
    pub requests: Vec<Request>,
    pub side_requests: Vec<Request>,
    pub served: Tokens,
    pub served_aside: Tokens,
    pub unscripted: usize,
}

impl Script {
    pub fn take(&mut self, request: &Request) -> Step {
        if request.is_side() {
            self.side_requests.push(request.clone());
            return Step::text("A side answer").usage(7, 3, 0, 0);
        }
        self.requests.push(request.clone());
        if let Some(responder) = &mut self.responder {
            return responder(request);
        }
        let said = request.user_text();
        let routes = self.queues.keys().filter(|word| !word.is_empty());
        let latest = routes.filter_map(|word| Some((said.rfind(word)?, word.clone()))).max();
        let queue = self.queues.entry(latest.map(|(_, word)| word).unwrap_or_default()).or_default();
        let Some(step) = queue.pop_front() else {
            self.unscripted += 1;
            return Step::http(400, error_body("The stand-in's script has run out."));
        };
        if step.repeat > 1 {
            queue.push_front(step.clone().repeat(step.repeat - 1));
        }
        step
    }

    pub fn count(&mut self, request: &Request, usage: Tokens) {
        *if request.is_side() { &mut self.served_aside } else { &mut self.served } += usage;
    }
}
