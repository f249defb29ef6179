//! The same scenarios on each of the five real CLIs.

mod particular;
mod scene;
mod support;
mod task;

macro_rules! on_each_cli {
    ($($module:ident::$scenario:ident),+ $(,)?) => {
        on_each_cli!(@ claude, Claude, $($module::$scenario),+);
        on_each_cli!(@ codex, Codex, $($module::$scenario),+);
        on_each_cli!(@ gemini, Gemini, $($module::$scenario),+);
        on_each_cli!(@ opencode, Opencode, $($module::$scenario),+);
        on_each_cli!(@ copilot, Copilot, $($module::$scenario),+);
    };
    (@ $name:ident, $kind:ident, $($module:ident::$scenario:ident),+) => {
        mod $name {$(
            #[test]
            fn $scenario() {
                super::$module::$scenario(drover_protocol::RuntimeKind::$kind);
            }
        )+}
    };
}

on_each_cli!(task::works_resumes_stops_and_is_counted, task::names_each_failure,);
