//! Time, sleep, crashes, and things that go missing.

use super::*;

pub const RUNTIMES: [&str; 2] = ["claude", "codex"];

impl Sim {
    pub(super) fn machine_acts(&mut self) {
        match self.rng.u32(..112) {
            0..42 => {
                let longest = self.pick(&[10 * SECOND, 3 * MINUTE, 3 * MINUTE, HOUR, 4 * HOUR]);
                let span = self.rng.i64(1..longest);
                self.wait(span);
            }
            42..52 => {
                let span = self.rng.i64(-3 * HOUR..9 * HOUR);
                self.act(format!("the wall clock jumps by {} s", span / SECOND), |sim| sim.rig.sleep(span));
            }
            52..62 => self.crash(),
            62..66 => self.quit(),
            66..76 => self.runtime_goes(),
            76..84 => self.folder_changes(),
            84..87 if !self.screen.pages.is_empty() => {
                let task = self.pick(&self.screen.pages.keys().copied().collect::<Vec<_>>());
                self.act(format!("the database fails for {task}"), |sim| sim.break_starts_of(Some(task)));
            }
            100..105 => self.disk_fills(),
            105..109 => self.sandbox_breaks(),
            109..112 => self.set_up_meets_a_wall(),
            _ => self.mend(),
        }
    }

    /// Stops at each of the engine's deadlines, so that every state is checked.
    pub(super) fn wait(&mut self, mut span: Millis) {
        while span > 0 {
            let part = self.rig.wake_in().map_or(span, |wake| wake.min(span));
            self.act(format!("{part} ms pass"), |sim| sim.rig.advance(part));
            span -= part;
        }
    }

    pub(super) fn crash(&mut self) {
        // Straight after a command, so that its effects have come to nothing.
        let launched = self.rig.launched.len();
        self.user_acts();
        if self.rig.launched.len() > launched {
            self.reach("a crash with a launch lost");
        }
        if self.rig.processes.iter().any(|process| process.told_to_stop) {
            self.reach("a crash with a stop lost");
        }
        let gives_up = self.one_in(6);
        self.restart(if gives_up { "a crash loop" } else { "a crash" }, |rig| {
            rig.crash();
            if gives_up {
                rig.give_up();
            }
        });
    }

    fn quit(&mut self) {
        if !self.rig.processes.is_empty() {
            self.reach("a clean quit that cut a run off");
        }
        self.restart("a clean quit", Rig::quit);
    }

    fn restart(&mut self, how: &str, go_down: impl FnOnce(&mut Rig)) {
        let closed_for = self.pick(&[0, SECOND, 10 * HOUR, -HOUR]);
        self.act(format!("{how}, and a start {} s later", closed_for / SECOND), |sim| {
            go_down(&mut sim.rig);
            sim.rig.start_after(closed_for);
        });
    }

    fn runtime_goes(&mut self) {
        let runtime = self.pick(&RUNTIMES);
        if self.one_in(2) {
            self.act(format!("{runtime} is turned off"), |sim| sim.rig.turn(runtime, false));
        } else {
            self.act(format!("{runtime} is uninstalled"), |sim| {
                sim.rig.world.programs.remove(runtime);
                sim.rig.tick();
            });
        }
    }

    fn folder_changes(&mut self) {
        let (folder, links) = (self.pick(&["/c", "/data/scratch/T-2", "/data/scratch/T-3"]), self.rng.bool());
        let what =
            if links { "/alias becomes a link to /b".to_owned() } else { format!("{folder} is removed") };
        self.act(what, |sim| {
            if links {
                sim.rig.world.put_link("/alias", "/b");
            } else {
                sim.rig.world.remove(folder);
            }
            sim.rig.tick();
        });
    }

    fn break_starts_of(&mut self, task: Option<TaskId>) {
        self.broken = task;
        self.rig.break_starts_of(task);
        self.rig.tick();
    }

    pub(super) fn mend(&mut self) {
        self.act("every fault is mended".into(), |sim| {
            sim.rig.world.put_folder("/c");
            sim.rig.world.programs.extend(RUNTIMES);
            sim.break_starts_of(None);
            for runtime in RUNTIMES {
                sim.rig.turn(runtime, true);
            }
        });
    }
}
