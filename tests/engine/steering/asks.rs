use crate::rig::*;

#[test]
fn an_ask_neither_waits_for_a_folder_nor_holds_one() {
    let mut rig = Rig::new();
    let (writer, ask) = (rig.add("/a"), rig.add_ask("/a"));
    assert_eq!(rig.working(), [writer, ask]);
    let next = rig.add("/a");
    rig.complete(writer);
    assert_eq!(rig.working(), [ask, next]);
    rig.complete(ask);
    assert_eq!(rig.moments(ask), [""; 0]);
}

#[test]
fn an_ask_does_not_wait_for_a_slot() {
    let mut rig = Rig::new();
    rig.set(SettingKey::MaxConcurrentRuns, "1");
    let (writer, _, ask) = (rig.add("/a"), rig.add("/b"), rig.add_ask("/a"));
    assert_eq!(rig.working(), [writer, ask]);
}

#[test]
fn it_may_only_read_in_every_gate_mode_and_nobody_is_asked() {
    for mode in ["auto", "gated", "strict"] {
        let mut rig = Rig::new();
        rig.set(SettingKey::GateMode, mode);
        let ask = rig.add_ask("/a");
        rig.answer(ask);
        let allowed = ["git log -3 | head", "echo 1 > a", "make", PUSH].map(|text| {
            let request = rig.try_to(ask, text);
            rig.allowed(&request)
        });
        assert_eq!(allowed, [Some(true), Some(false), Some(false), Some(false)], "{mode}");
        assert_eq!(rig.gates(ask), []);
    }
}

#[test]
fn a_read_only_chat_and_a_plain_one_are_continued_apart() {
    let mut rig = Rig::new();
    let chats = [false, true, false, true].map(|ask| {
        let (assignee, place, text) = (agent("ada").unwrap(), Place::Scratch, "Hello".into());
        rig.call(Chat { assignee, place, text, new: false, read_only: Some(ask), attachments: None }).id.0
    });
    assert_eq!(chats, [1, 2, 1, 2]);
}
