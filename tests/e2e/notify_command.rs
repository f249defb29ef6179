//! The user's own program for notifications, with no window open.

use std::{
    fs,
    io::{Read, Write},
    net::TcpListener,
};

use drover_protocol::{InboxItem, InboxKind};
use drover_tests::{Sandbox, wait_for, wait_until, workspace_root};
use serde_json::{Value, json};

use crate::runs::stage::{self, assert_has};

fn has_failure(sandbox: &Sandbox) -> bool {
    sandbox
        .drover(["inbox"])
        .json::<Vec<InboxItem>>()
        .iter()
        .any(|item| item.kind == InboxKind::NotifyCommand)
}

#[test]
fn it_gets_each_notification_as_json_and_nothing_in_its_command_line() {
    let sandbox = stage::scripted();
    sandbox.fake("ping-me", "echo $# > ~/arguments; cat > ~/next; mv ~/next ~/heard");
    sandbox.drover(["config", "set", "notify_command", "ping-me"]).ok();
    let heard = || serde_json::from_slice::<Value>(&fs::read(sandbox.home().join("heard")).ok()?).ok();
    sandbox.drover(["doctor", "--notify"]).ok();
    assert_eq!(heard().unwrap()["test"], true);

    let title = "Café $(touch ~/harm) \"; `id`";
    sandbox
        .drover(["task", "add", title, "--assign", "actor", "--body", &stage::script(&["run npm publish"])])
        .ok();
    let news = wait_for("the notification", || heard().filter(|news| news["test"] == false));
    let item = &news["items"][0];
    assert_eq!(
        [&item["kind"], &item["task"], &item["task_title"]],
        [&json!("gate"), &json!("T-1"), &json!(title)]
    );
    assert_eq!(fs::read_to_string(sandbox.home().join("arguments")).unwrap(), "0\n");
    assert!(!sandbox.home().join("harm").exists());
}

#[test]
fn its_failure_is_in_needs_you_until_it_works_again() {
    let sandbox = stage::scripted();
    assert_has(&sandbox.drover(["doctor", "--notify"]).refused(), &["no notify command"]);
    sandbox.drover(["config", "set", "notify_command", "echo No route to the phone >&2; exit 7"]).ok();
    stage::add(&sandbox, &["run npm publish"]);
    wait_until("the failure to show", || has_failure(&sandbox));
    assert_has(&sandbox.drover(["inbox"]).ok(), &["No route to the phone", "drover doctor --notify"]);

    sandbox.drover(["config", "set", "notify_command", "true"]).ok();
    sandbox.drover(["doctor", "--notify"]).ok();
    assert!(!has_failure(&sandbox));
}

#[test]
fn the_manuals_script_posts_the_notification() {
    let sandbox = Sandbox::with(&[]);
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let page = fs::read_to_string(workspace_root().join("docs/notifications.md")).unwrap();
    let script = page.split("```").find_map(|block| block.strip_prefix("sh\n")).unwrap();
    sandbox.fake(
        "to-phone",
        &script.replace("https://ntfy.sh", &format!("http://{}", server.local_addr().unwrap())),
    );
    ["jq", "curl"].into_iter().for_each(|tool| sandbox.link_tool(tool));
    sandbox.drover(["config", "set", "notify_command", "to-phone"]).ok();

    let test = sandbox.drover(["doctor", "--notify"]).spawn();
    server.set_nonblocking(true).unwrap();
    let (mut stream, _) = wait_for("the request", || server.accept().ok());
    stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n").unwrap();
    let mut request = String::new();
    stream.read_to_string(&mut request).unwrap();
    assert_has(
        &request,
        &["POST / ", "YOUR-SECRET-TOPIC", "A test from Drover", "Your notify command works."],
    );
    test.finish().exited(0);
}
