//! When the machine is kept awake.

use drover_engine::Wakefulness::*;

use crate::rig::*;

#[test]
fn work_keeps_it_awake_and_on_mains_so_does_a_wait_that_ends_by_itself() {
    for (setting, working, waiting) in
        [("on", Always, OnMains), ("working", Always, MaySleep), ("off", MaySleep, MaySleep)]
    {
        let mut rig = Rig::new();
        rig.set(SettingKey::KeepAwake, setting);
        assert_eq!(rig.wakefulness, MaySleep);
        let task = rig.add("/a");
        assert_eq!(rig.wakefulness, working, "{setting}");
        rig.fail(task, FailureReason::UsageLimit);
        assert_eq!(rig.wakefulness, waiting, "{setting}");
        rig.advance(HOUR);
        rig.complete(task);
        assert_eq!(rig.wakefulness, MaySleep);
    }
}

#[test]
fn a_wait_for_the_user_lets_it_sleep() {
    let mut rig = Rig::new();
    let task = rig.add_for_later("/a", HOUR);
    rig.call(PauseTask { task });
    assert_eq!(rig.wakefulness, MaySleep);
    rig.call(ResumeTask { task });
    assert_eq!(rig.wakefulness, OnMains);
    rig.turn("claude", false);
    assert_eq!(rig.wakefulness, MaySleep);
}
