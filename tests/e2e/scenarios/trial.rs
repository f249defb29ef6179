//! `drover doctor --try` on each real CLI.

use drover_protocol::{Agent, Trial};
use drover_tests::{Cli, Fault, Sandbox, Step};
use serde_json::json;

use crate::doctor::{GATED, SUM};

pub fn passes_a_trial_and_fails_one_with_a_refused_key(kind: Cli) {
    let sandbox = Sandbox::with(&[]);
    sandbox.install(kind);
    let try_it = |exit_code| {
        let output = sandbox.drover(["doctor", "--try", kind.code(), "--yes", "--json"]).output();
        let trial = output.exited(exit_code).json::<Vec<Trial>>().remove(0);
        (Vec::from_iter(trial.findings.iter().map(|finding| finding.worked)), trial.problem)
    };
    let post = Step::mcp("drover", "post", json!({"text": "Hello"}));
    sandbox.model.push([Step::shell(SUM), Step::shell(GATED), post, Step::text("Done"), Step::text("OK")]);
    assert_eq!(try_it(0), (vec![true; 4], None));

    sandbox.model.push([Step::error(Fault::Unauthorized).forever()]);
    let (worked, problem) = try_it(1);
    assert_eq!(worked, [false; 4]);
    assert!(problem.as_ref().unwrap().message.contains("Not signed in"), "{problem:?}");
    assert!(sandbox.drover(["agent", "list"]).json::<Vec<Agent>>().is_empty());
}
