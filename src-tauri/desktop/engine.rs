//! Hosts the engine in the app whenever no other process does.

use std::{
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

use drover_protocol::{Problem, ProblemCode, Query, Request};
use drover_service::{Client, Home, Host, supervisor::Program};
use serde_json::Value;

/// An engine that stays away this long is not being restarted by its supervisor.
const GONE_FOR_GOOD: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Engine {
    client: Client,
    /// Whether to start a supervisor along with the engine.
    supervise: bool,
    hosted: Arc<Mutex<Option<Arc<Host>>>>,
    /// Why the last try at hosting failed.
    fault: Arc<Mutex<Option<Problem>>>,
}

impl Engine {
    /// `on_shutdown` is called when the engine that the app hosts has been shut down.
    pub fn start(home: Home, supervise: bool, on_shutdown: impl FnOnce() + Send + 'static) -> Self {
        let engine =
            Self { client: Client::new(home), supervise, hosted: Arc::default(), fault: Arc::default() };
        let mut hosted = engine.host();
        let standby = engine.clone();
        thread::spawn(move || {
            let host = loop {
                match hosted {
                    Ok(Some(host)) => break host,
                    Ok(None) => standby.outlive_other(),
                    Err(_) => thread::sleep(GONE_FOR_GOOD),
                }
                hosted = standby.host();
            };
            host.wait();
            on_shutdown();
        });
        engine
    }

    pub fn client(&self) -> &Client {
        &self.client
    }

    /// `None` if another process is the host.
    fn host(&self) -> Result<Option<Arc<Host>>, Problem> {
        let mut hosted = self.hosted.lock().map_err(Problem::internal)?;
        if hosted.is_none() {
            let started = match Host::start(self.client.home(), self.supervise.then_some(Program::App)) {
                Err(problem) if problem.code == ProblemCode::EngineRunning => Ok(None),
                started => started.map(|host| Some(Arc::new(host))),
            };
            *self.fault.lock().map_err(Problem::internal)? = started.as_ref().err().cloned();
            *hosted = started?;
        }
        Ok(hosted.clone())
    }

    fn outlive_other(&self) {
        let watch = self.client.watch();
        while matches!(self.client.engine_pid(), Ok(Some(_)))
            && self.hosted.lock().is_ok_and(|own| own.is_none())
        {
            while !watch.next(Duration::MAX).contains(&drover_protocol::Change::Everything) {}
        }
        thread::sleep(GONE_FOR_GOOD);
    }

    /// A command does not wait for a lost engine to come back: the app takes its place. If it cannot, the
    /// status says why.
    pub fn request(&self, request: Request) -> Result<Value, Problem> {
        if matches!(request, Request::Command(_)) && self.client.engine_pid()?.is_none() {
            self.host()?;
        }
        let fault = self.fault.lock().map_err(Problem::internal)?.clone();
        match (fault, &request) {
            (Some(fault), Request::Query(Query::GetStatus(_))) if self.client.engine_pid()?.is_none() => {
                self.client.request(request).and(Err(fault))
            }
            _ => self.client.request(request),
        }
    }

    /// Blocks until the engine that the app hosts, if it does, has ended its runs.
    pub fn quit(&self) {
        if let Some(host) = self.hosted.lock().ok().and_then(|hosted| hosted.clone()) {
            host.shut_down();
            host.wait();
        }
    }
}
