use drover_protocol::Skill;

use super::*;
use crate::{runs::stage, skills::Remote};

#[test]
fn a_skill_is_added_given_to_an_agent_and_removed() {
    let sandbox = stage::scripted();
    let remote = Remote::new(&sandbox);
    remote.publish(&sandbox, "ONE");

    let window = open(&sandbox);
    window.click(named("Agents").within("nav"));
    window.click(named("New skill"));
    enter(&window, css("[role=dialog] input"), &remote.url);
    window.wait_for(text("Choose a subfolder that has one: skills/greeting."));
    enter(&window, css("[role=dialog] .field-pair input"), "skills/greeting");
    window.wait_until_gone(css(DIALOG));
    window.wait_for(text("No agent has it").within(&row("greeting")));

    window.click(named("Edit").within(&row("actor")));
    window.click(named("Skill greeting"));
    window.click(named("Save"));
    window.wait_for(text("Used by actor").within(&row("greeting")));
    window.wait_until_gone(css(DIALOG));

    window.click(named("More for skill greeting"));
    window.click(named("Remove…").within(MENU));
    window.click(named("Remove skill"));
    window.wait_for(text("No skills yet."));
    assert_eq!(sandbox.drover(["skill", "list"]).json::<Vec<Skill>>(), []);
}
