//! A session with WebKit's WebDriver, which launches the app or attaches to it.

use std::{
    net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream},
    path::Path,
};

use serde_json::{Value, json};
use ureq::Agent;

use crate::{Cmd, Running, wait::DEADLINE, wait_until};

pub(super) struct Session {
    agent: Agent,
    url: String,
    pub driver: Running,
}

pub(super) fn free_address() -> SocketAddr {
    TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap()
}

impl Session {
    pub fn launch(driver: Cmd, app: &Path) -> Self {
        let address = free_address();
        let mut driver = driver
            .args(["--host=127.0.0.1", &format!("--port={}", address.port())])
            .env("TAURI_WEBVIEW_AUTOMATION", "true")
            .spawn();
        wait_until("WebKitWebDriver to listen", || {
            assert!(driver.is_running(), "it exited: {}", driver.so_far(None));
            TcpStream::connect(address).is_ok()
        });
        let config = Agent::config_builder().proxy(None).http_status_as_error(false);
        let agent = config.max_idle_connections(0).timeout_global(Some(DEADLINE)).build().into();
        let mut session = Self { agent, url: format!("http://{address}/session"), driver };
        let options = json!({"webkitgtk:browserOptions": {"binary": app, "args": []}});
        match session.post("", json!({"capabilities": {"alwaysMatch": options}})) {
            Ok(reply) => session.url += &format!("/{}", reply["sessionId"].as_str().unwrap()),
            Err(error) => panic!("the window did not open: {error}\n{}", session.driver.so_far(None)),
        }
        session
    }

    pub fn get(&self, path: &str) -> Result<Value, String> {
        read(self.agent.get(format!("{}{path}", self.url)).call())
    }

    pub fn post(&self, path: &str, body: Value) -> Result<Value, String> {
        let request = self.agent.post(format!("{}{path}", self.url)).content_type("application/json");
        read(request.send(body.to_string()))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.agent.delete(&self.url).call();
    }
}

fn read(response: Result<ureq::http::Response<ureq::Body>, ureq::Error>) -> Result<Value, String> {
    let response = response.map_err(|error| error.to_string())?;
    let succeeded = response.status().is_success();
    let body = std::io::BufReader::new(response.into_body().into_reader());
    let mut reply: Value = serde_json::from_reader(body).map_err(|error| error.to_string())?;
    if succeeded { Ok(reply["value"].take()) } else { Err(reply["value"].to_string()) }
}
