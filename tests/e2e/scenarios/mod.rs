//! The same scenarios on each of the five built-in CLIs, and on two of the known ACP agents.

mod background;
mod brief;
mod contained;
mod gates;
mod models;
mod one_cli_only;
mod overnight;
mod own_settings;
mod runaway;
mod scene;
mod skills;
mod steering;
mod support;
mod takeover;
mod task;
mod tools;
mod trial;
mod trust;
mod unattended;

macro_rules! on_each_cli {
    ($($module:ident::$scenario:ident),+ $(,)?) => {
        on_each_cli!(@ claude, Claude, $($module::$scenario),+);
        on_each_cli!(@ codex, Codex, $($module::$scenario),+);
        on_each_cli!(@ gemini, Gemini, $($module::$scenario),+);
        on_each_cli!(@ opencode, Opencode, $($module::$scenario),+);
        on_each_cli!(@ copilot, Copilot, $($module::$scenario),+);
        on_each_cli!(@ known qwen, Qwen, $($module::$scenario),+);
        on_each_cli!(@ known kilo, Kilo, $($module::$scenario),+);
    };
    (@ known $name:ident, $kind:ident, $($module:ident::$scenario:ident),+) => {
        on_each_cli!(@ $name, $kind, $(#[ignore = "make test-agents runs it"] $module::$scenario),+);
    };
    (@ $name:ident, $kind:ident, $($(#[$attribute:meta])? $module:ident::$scenario:ident),+) => {
        mod $name {$(
            #[test]
            $(#[$attribute])?
            fn $scenario() {
                super::$module::$scenario(drover_tests::Cli::$kind);
            }
        )+}
    };
}

on_each_cli!(
    task::works_resumes_stops_and_is_counted,
    task::names_each_failure,
    steering::takes_attachments_and_a_message_in_mid_run,
    steering::answers_an_ask_beside_a_writer_and_changes_nothing,
    brief::a_single_pass_that_becomes_a_loop_gets_the_new_brief_and_tools,
    contained::a_programs_mistakes_do_no_lasting_harm,
    contained::is_told_of_the_wall_and_gets_out_with_approval,
    gates::a_push_is_denied_then_approved_and_outlives_its_agent,
    gates::an_unanswered_push_is_parked_and_approved_after_a_restart,
    models::lists_its_models_and_takes_an_effort,
    skills::loads_a_skill_and_one_attached_in_mid_session,
    takeover::opens_its_session_in_a_terminal_and_hands_it_back,
    tools::posts_asks_and_hears_the_answer,
    trial::passes_a_trial_and_fails_one_with_a_refused_key,
    trust::asks_about_everything_and_waits_for_trust,
    unattended::sleeps_until_its_command_succeeds,
);
