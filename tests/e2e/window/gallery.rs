//! Every view and dialog, empty and with the demo's week, under axe-core in both themes.
//!
//! With `DROVER_SHOTS` naming a folder, each is also saved there in both themes at two widths.

use std::{cell::RefCell, env, fs, path::Path, thread, time::Duration};

use drover_protocol::{ActivityState, Task, TaskStatus};
use drover_tests::workspace_root;

use super::*;

const AUDIT: &str = "
    const serious = ({ impact }) => impact === 'serious' || impact === 'critical';
    const lines = ({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 200)} ${node.failureSummary}`);
    const audit = async (theme, runOnly) => {
        document.documentElement.dataset.theme = theme;
        const { violations } = await axe.run(document, { resultTypes: ['violations'], runOnly });
        return violations.filter(serious).flatMap(lines).map((line) => `${theme}, ${line}`);
    };
    return audit('dark', ['color-contrast']).then(async (dark) => [...dark, ...(await audit('light'))]);";

pub(super) struct Gallery<'a> {
    pub window: Window<'a>,
    violations: RefCell<Vec<String>>,
}

impl<'a> Gallery<'a> {
    pub fn open(sandbox: &'a Sandbox) -> Self {
        let window = open(sandbox);
        window.script(
            &fs::read_to_string(workspace_root().join("ui/node_modules/axe-core/axe.min.js")).unwrap(),
        );
        window.script(
            "document.body.append(Object.assign(document.createElement('button'), { id: 'nameless' }))",
        );
        assert!(window.script(AUDIT).to_string().contains("button-name"), "axe-core sees nothing");
        window.script("document.getElementById('nameless').remove()");
        Self { window, violations: RefCell::default() }
    }

    /// Looks at the window once it shows these words.
    #[track_caller]
    pub fn look(&self, name: &str, words: &str) {
        self.window.wait_for(text(words).within(&format!("main, {DIALOG}, {MENU}")));
        let found: Vec<String> = serde_json::from_value(self.window.script(AUDIT)).unwrap();
        self.violations.borrow_mut().extend(found.into_iter().map(|line| format!("{name}, {line}")));
        let Some(folder) = env::var_os("DROVER_SHOTS") else { return };
        for (width, height) in [(900, 640), (1600, 900)] {
            self.window.resize(width, height);
            for theme in ["dark", "light"] {
                self.window.script(&format!("document.documentElement.dataset.theme = '{theme}'"));
                // Nothing tells when the screen has been painted.
                thread::sleep(Duration::from_millis(350));
                self.window.screenshot(Path::new(&folder).join(format!("{name}-{width}-{theme}.png")));
            }
        }
    }

    #[track_caller]
    fn view(&self, name: &str, view: &str, words: &str) {
        self.window.click(named(view).within(".sidebar"));
        self.look(name, words);
    }

    /// Presses each button in turn, looks at what that opens, and closes it.
    #[track_caller]
    fn dialog(&self, name: &str, buttons: &[&str], words: &str) {
        buttons.iter().for_each(|button| self.window.click(named(button)));
        self.look(name, words);
        self.window.click(named("Close").within(DIALOG));
        self.window.wait_until_gone(css(DIALOG));
    }

    #[track_caller]
    fn task(&self, name: &str, title: &str, words: &str) {
        self.window.press(&[keys::CONTROL, "k"]);
        self.window.type_into(css("[cmdk-input]"), title);
        self.window.click(css("[cmdk-item][data-value^=T-][data-value$=' title'][aria-disabled=false]"));
        self.window.wait_until_gone(css(DIALOG));
        self.look(name, words);
    }

    pub fn finish(self) {
        let violations = self.violations.take();
        assert!(violations.is_empty(), "{}", violations.join("\n"));
    }
}

#[test]
fn empty_views_have_no_serious_violation() {
    let sandbox = Sandbox::with(&[]);
    let gallery = Gallery::open(&sandbox);
    gallery.look("empty-welcome", "No agent CLI yet?");
    gallery.view("empty-inbox", "Needs you", "Nothing needs you");
    gallery.view("empty-chats", "Chats", "No chats yet");
    gallery.view("empty-automations", "Automations", "Work that starts itself");
    gallery.view("empty-agents", "Agents", "No agents yet");
    gallery.view("empty-usage", "Usage", "No usage in this range");
    gallery.dialog("add-project", &["Add a project"], "Any folder, git or not");
    sandbox.drover(["project", "add"]).arg(sandbox.repo("home/shop")).ok();
    gallery.view("empty-tasks", "shop", "No open tasks");
    gallery.window.click(named("Board"));
    gallery.look("empty-board", "Completed work waits here");
    sandbox.drover(["task", "add", "Not started"]).ok();
    gallery.task("empty-task", "Not started", "No runs yet");
    gallery.dialog("empty-timeline", &["Est. spend"], "where its time and money go");
    command(&gallery.window, "tour", "Take the tour");
    gallery.look("tour", "The run failed, on purpose.");
    gallery.finish();
}

#[test]
fn the_demo_has_every_state_and_its_views_have_no_serious_violation() {
    let sandbox = Sandbox::with(&[]);
    let _host = sandbox.demo();
    let tasks: Vec<Task> = sandbox.drover(["task", "list"]).json();
    for state in ActivityState::ALL {
        assert!(tasks.iter().any(|task| task.activity.state == *state), "no task is {state}");
    }
    for status in TaskStatus::ALL {
        assert!(tasks.iter().any(|task| task.status == *status), "no task is {status}");
    }

    let gallery = Gallery::open(&sandbox);
    look_at_lists(&gallery);
    look_at_batches(&gallery);
    look_at_tasks(&gallery);
    look_at_set_up(&gallery);
    gallery.finish();
}

fn look_at_lists(gallery: &Gallery) {
    let window = &gallery.window;
    gallery.look("inbox", "Ready for review");
    gallery.dialog("gate", &["Review…"], "Approve once");
    gallery.dialog("raise-cap", &["Raise the cap…"], "for no cap");
    gallery.view("tasks", "Tasks", "Оплата");
    window.click(named("Board"));
    gallery.look("board", "Port the invoice export");
    gallery.dialog("new-task", &["New task", "More", "Token cap", "Until done"], "Create task");
    window.press(&[keys::CONTROL, "k"]);
    window.type_into(css("[cmdk-input]"), "cart");
    gallery.look("palette", "Tasks and chats");
    window.press(&[keys::ESCAPE]);
    gallery.view("chats", "Chats", "floats or integers");
    gallery.view("usage", "Usage", "Failures by reason");
    window.click(named("Model").within("main"));
    window.tab_to(css(".chart-plot"));
    window.press(&[keys::LEFT]);
    gallery.look("usage-by-model", "local-coder-32b");
}

fn look_at_batches(gallery: &Gallery) {
    let window = &gallery.window;
    gallery.task("night", "Discount codes", "Riskiest first");
    window.script("document.querySelector('[aria-label=\"The night\"]').scrollIntoView()");
    gallery.look("night-timeline", "At a gate");
    gallery.dialog("night-merge", &["Merge…"], "Commits as they are");
    window.click(named("src/checkout.test.ts:1"));
    gallery.look("night-warning", "toBe");
    gallery.dialog("night-land", &["Land…"], "Accept and land");
    gallery.dialog("night-drop", &["Drop…"], "Explain rounding");

    window.click(named("New batch").within("nav"));
    window.click(named("Draft with an agent…"));
    gallery.look("new-batch", "Read the list");
    let list = ["# Gift cards", "- Sell gift cards", "  From $10 to $200.", "- Redeem them (after 1)"];
    window.type_into(named("List"), &list.join(keys::ENTER));
    window.click(named("Read the list"));
    gallery.look("new-batch-items", "Found in the project");
    window.click(named("After 1"));
    gallery.look("new-batch-links", "Sell gift cards");
    window.press(&[keys::ESCAPE]);
    window.wait_until_gone(css("[cmdk-input]"));
    window.click(named("Close").within(DIALOG));
    window.wait_until_gone(css(DIALOG));
}

fn look_at_tasks(gallery: &Gallery) {
    let window = &gallery.window;
    gallery.task("chat", "floats or integers", "0.30000000000000004");
    gallery.task("task-working", "strict TypeScript", "Converting");
    gallery.task("task-limited", "rate limiter for", "Continues at");
    gallery.task("task-failed", "release notes for", "The API key has expired");
    gallery.task("task-asking", "guest signs in", "Should a guest");
    gallery.task("task-loop", "Port the invoice", "Drop the v1 table");
    gallery.dialog("timeline", &["Est. spend"], "Running total");
    gallery.dialog("task-settings", &["More actions", "Settings for this task…"], "max_spend_usd");
    gallery.dialog("delete", &["More actions", "Delete…"], "removed for good");
    gallery.dialog("description", &["Edit the description"], "Save");
    gallery.dialog("wake-later", &["Wake later…"], "Cancel");
    window.press(&[keys::CONTROL, "f"]);
    window.type_into(named("Find in the thread"), "currency");
    gallery.look("find", "1 of");
    window.click(named("Transcript").within(".task-tabs"));
    gallery.look("transcript", "1 of");

    gallery.task("task-done", "cart in cents", "All 84 tests pass");
    window.click(named("Review changes"));
    gallery.look("changes", "Math.round");
    gallery.dialog("merge", &["Merge…"], "Commit message");
    gallery.dialog("pull-request", &["Pull request…"], "Cancel");
    gallery.dialog("discard", &["Discard…"], "Cancel");
    gallery.dialog("checkpoints", &["Checkpoints"], "Restore…");
}

fn look_at_set_up(gallery: &Gallery) {
    let window = &gallery.window;
    gallery.view("automations", "Automations", "Explain a failed build");
    gallery.dialog("automation-editor", &["New automation"], "On a webhook call");
    window.click(text("Nightly dependency audit").within("main"));
    gallery.look("automation", "No new advisories");
    gallery.view("agents", "Agents", "Script D");
    gallery.dialog("agent-editor", &["New agent"], "Instructions");
    gallery.dialog("team-editor", &["New team"], "Cancel");
    gallery.dialog("skill-editor", &["New skill"], "Cancel");
    gallery.dialog("runtime-editor", &["ACP command"], "Put quotes around");
    gallery.dialog("rename-project", &["More for handbook", "Rename…"], "keeps its name");
    gallery.view("settings", "Settings", "local-coder-32b");
    for (name, section) in
        [("settings-gates", "Gates"), ("settings-app", "This app"), ("settings-shortcuts", "Shortcuts")]
    {
        window.click(named(section).within(".settings-sections"));
        gallery.look(name, "Shortcuts");
    }
    gallery.dialog("price-editor", &["Add a price"], "Cancel");
    // Last, as WebDriver's later clicks open no menu.
    window.click(named("Tasks").within("nav"));
    window.right_click(text("Move the components"));
    gallery.look("task-menu", "Move to Done");
}
