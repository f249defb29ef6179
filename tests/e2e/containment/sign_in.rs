//! A CLI stays signed in all night: it renews its token in the sandbox, and the user's own CLI gets the new one.

use std::{collections::HashMap, fs};

use drover_protocol::RuntimeKind;
use drover_tests::{Desktop, Running, Sandbox, Step};
use serde_json::json;
use zbus::zvariant::{OwnedObjectPath, OwnedValue, Value};

/// Returns the server and its address.
fn token_server(sandbox: &Sandbox) -> (Running, String) {
    let hosts = "subjectAltName=DNS:platform.claude.com,DNS:console.anthropic.com,DNS:api.anthropic.com,DNS:claude.ai";
    let certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=stand-in -keyout key.pem -out cert.pem";
    sandbox.tool("openssl").args(certificate.split(' ')).args(["-addext", hosts]).ok();
    let server = sandbox.command("node").args(["-e", include_str!("token_server.js")]).spawn();
    let address = format!("http://127.0.0.1:{}", server.first_line().trim());
    (server, address)
}

fn run(sandbox: &Sandbox, steps: impl IntoIterator<Item = Step>) -> String {
    sandbox.model.push(steps);
    sandbox.drover(["run", "Go on"]).cwd(sandbox.repo("home/repo")).ok()
}

#[test]
fn claude_code_renews_its_token_and_can_lock_and_rename_beside_its_folder() {
    let sandbox = Sandbox::with(&[RuntimeKind::Claude]);
    let (_server, address) = token_server(&sandbox);
    sandbox.unset_env("ANTHROPIC_API_KEY");
    sandbox.set_env("HTTPS_PROXY", address);
    sandbox.set_env("NO_PROXY", "127.0.0.1");
    sandbox.set_env("NODE_EXTRA_CA_CERTS", sandbox.home().join("cert.pem"));
    sandbox.fake("renew", "cd; mkdir .claude.lock && cp .claude.json .claude.json.tmp && mv .claude.json.tmp .claude.json && echo RENAMED; rmdir .claude.lock");
    sandbox.write("home/.claude.json", "{}");
    let expired = json!({"accessToken": "old-access", "refreshToken": "old-refresh", "expiresAt": 1, "scopes": ["user:inference"], "subscriptionType": "max"});
    // The engine looks at the CLI when it starts, outside any sandbox.
    let _engine = sandbox.daemon();
    sandbox.drover(["doctor"]).output();
    let file = sandbox.write("home/.claude/.credentials.json", json!({"claudeAiOauth": expired}).to_string());
    let printed = run(&sandbox, [Step::shell("renew"), Step::text("Done.")]);
    assert!(printed.contains("RENAMED"), "{printed}");
    assert!(fs::read_to_string(file).unwrap().contains("renewed-refresh"));
}

#[test]
fn codex_renews_its_token() {
    let sandbox = Sandbox::with(&[RuntimeKind::Codex]);
    let (_server, address) = token_server(&sandbox);
    sandbox.set_env("CODEX_REFRESH_TOKEN_URL_OVERRIDE", format!("{address}/oauth/token"));
    let _engine = sandbox.daemon();
    sandbox.drover(["doctor"]).output();
    // The middle of this token is `{}`.
    let tokens = json!({"id_token": "e30.e30.e30", "access_token": "old-access", "refresh_token": "old-refresh", "account_id": "a"});
    let stale = json!({"auth_mode": "chatgpt", "tokens": tokens, "last_refresh": "2020-01-01T00:00:00Z"});
    let file = sandbox.write("home/.codex/auth.json", stale.to_string());
    run(&sandbox, [Step::text("Done.")]);
    assert!(fs::read_to_string(file).unwrap().contains("renewed-refresh"));
}

const ITEM: &str = "/org/freedesktop/secrets/item";

struct Keyring;

#[zbus::interface(name = "org.freedesktop.Secret.Service")]
impl Keyring {
    fn search_items(&self, wanted: HashMap<String, String>) -> (Vec<OwnedObjectPath>, Vec<OwnedObjectPath>) {
        let is_there = wanted.get("service").is_some_and(|service| service == "gemini-cli-api-key");
        (is_there.then(|| ITEM.try_into().unwrap()).into_iter().collect(), Vec::new())
    }

    fn open_session(&self, _algorithm: String, _input: OwnedValue) -> (Value<'static>, OwnedObjectPath) {
        (Value::from(""), "/session".try_into().unwrap())
    }
}

struct Item;

#[zbus::interface(name = "org.freedesktop.Secret.Item")]
impl Item {
    #[allow(clippy::type_complexity, reason = "it is the Secret Service's type")]
    fn get_secret(&self, session: OwnedObjectPath) -> ((OwnedObjectPath, Vec<u8>, Vec<u8>, String),) {
        let saved = json!({"token": {"accessToken": "dummy-from-the-keyring"}}).to_string();
        ((session, Vec::new(), saved.into_bytes(), "text/plain".to_owned()),)
    }
}

#[test]
fn gemini_cli_gets_its_key_from_the_keyring_and_the_transcript_does_not() {
    let sandbox = Sandbox::with(&[RuntimeKind::Gemini]);
    let desktop = Desktop::start(&sandbox);
    let bus = zbus::blocking::connection::Builder::address(desktop.bus_address()).unwrap();
    let bus =
        bus.name("org.freedesktop.secrets").unwrap().serve_at("/org/freedesktop/secrets", Keyring).unwrap();
    let _keyring = bus.serve_at(ITEM, Item).unwrap().build().unwrap();
    sandbox.unset_env("GEMINI_API_KEY");
    sandbox.set_env("DBUS_SESSION_BUS_ADDRESS", desktop.bus_address());
    let _engine = sandbox.daemon();
    let printed = run(&sandbox, [Step::text("It is dummy-from-the-keyring.")]);
    assert!(printed.contains("It is [hidden]."), "{printed}");
}

#[test]
fn copilot_cli_gets_the_token_of_gh_if_it_has_none() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("home/.config/gh/hosts.yml", "dummy-of-gh");
    sandbox.fake("gh", "cat ~/.config/gh/hosts.yml");
    sandbox.fake("copilot", "[ \"$1\" != --version ] || exec echo 9.0.0; echo \"$COPILOT_GITHUB_TOKEN $(gh)\" > seen; exec drover scripted-agent");
    run(&sandbox, []);
    assert_eq!(fs::read_to_string(sandbox.home().join("repo/seen")).unwrap(), "dummy-of-gh \n");
}
