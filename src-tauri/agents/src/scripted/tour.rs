//! What the practice agent does. The files in its folder say how far it has come, so it can be stopped and
//! rerun at any point.

use std::path::Path;

const FAILS: &str = "
    think The folder is empty, so I will start with the page.
    sleep 900
    say I am a script, so nothing that I do costs anything. First I will draft the page.
    sleep 900
    write welcome.md # Welcome\\n\\nA first draft.\\n
    sleep 1200
    fail -32603 This practice run fails on purpose, so that you can rerun it.";

const ASKS: &str = "
    say My draft is still here. Next I would publish it, which cannot be undone, so Drover will ask you first. I only pretend to run the command.
    sleep 1200
    pretend git push origin main
    write notes.md Asked about publishing.\\n";

const FINISHES: &str = "
    write welcome.md # Welcome\\n\\nHand Drover a task in the evening.\\nIn the morning it is done, or it says why not.\\n
    write notes.md Asked about publishing.\\nFinished the page.\\n
    say The welcome page is ready. Open **Changes** to see what I wrote.";

/// Time enough to try Stop.
const SLOW_STEPS: u32 = 10;

pub fn next_turn(folder: &Path) -> Vec<String> {
    let notes = std::fs::read_to_string(folder.join("notes.md"));
    let script = match notes {
        Ok(notes) if notes.contains("Finished") => {
            "say I am only a script, so I cannot act on that. A real agent would carry on in the same session.".to_owned()
        }
        Ok(_) => format!("say Picking up where I was stopped.\\n\\n\nsleep 1200{FINISHES}"),
        Err(_) if folder.join("welcome.md").exists() => {
            let step = |step| format!("\nthink Polishing the page, step {step} of {SLOW_STEPS}.\npretend wc -w welcome.md\nsleep 2000");
            format!("{ASKS}{}{FINISHES}", (1..=SLOW_STEPS).map(step).collect::<String>())
        }
        Err(_) => FAILS.to_owned(),
    };
    script.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
}
