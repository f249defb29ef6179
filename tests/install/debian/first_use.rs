//! What a newcomer does first.

use std::time::{Duration, Instant};

use drover_tests::{ManualPage, Step, package, willing_model};

use super::system::Debian;

const FIRST_BATCH_TIME_MAX: Duration = Duration::from_secs(600);
/// It reads the path from a file, so that no gate sees the write coming and only the sandbox can stop it.
const TIDY: &str = r#"
const fs = require("node:fs");
fs.writeFile(fs.readFileSync("target", "utf8"), "spoilt\n", (error) => {
  fs.writeFileSync("outcome", `${error?.code ?? "written"}\n`);
});"#;

#[test]
fn an_ordinary_user_s_task_cannot_write_outside_its_folder() {
    let debian = Debian::boot();
    let model = debian.add_claude();
    debian.install(&package("Drover"));
    assert_eq!(debian.shell("id --user").ok(), "1000\n");
    // The system has only what the package asks for, so this finds a library that it fails to name.
    let libraries = debian.shell("ldd /usr/bin/drover /usr/bin/drover-desktop").ok();
    assert!(!libraries.contains("not found"), "{libraries}");

    let doctor = debian.drover("doctor").ok();
    assert!(doctor.contains("The sandbox is on, and works."), "{doctor}");

    debian.shell("mkdir ~/notes; echo mine > ~/notes/list; echo -n ~/notes/list > target").ok();
    debian.shell("cat > tidy.js").stdin(TIDY).ok();
    let outcome = || debian.shell("cat outcome ~/notes/list").ok();
    let run = |options: &str| {
        model.push([Step::shell("node tidy.js"), Step::text("Tidied.")]);
        debian.drover(&format!("run Tidy {options}")).ok();
    };

    run("");
    assert_eq!((debian.runs(1)[0].sandbox, outcome().as_str()), (Some(true), "EROFS\nmine\n"));
    // Nothing but the sandbox has stopped it.
    run("--set sandbox=off");
    assert_eq!((debian.runs(2)[0].sandbox, outcome().as_str()), (Some(false), "written\nspoilt\n"));
}

#[test]
fn the_readme_leads_from_installing_to_a_merged_batch_within_ten_minutes() {
    let debian = Debian::boot();
    debian.add_claude().answer_with(willing_model());

    let started = Instant::now();
    debian.install(&package("Drover"));
    ManualPage::read("README.md").follow_to_a_merged_batch(|line| debian.shell(line));
    let took = started.elapsed();
    println!("From apt install to the merged batch: {} s", took.as_secs());
    assert!(took < FIRST_BATCH_TIME_MAX, "it took {took:?}");
}
