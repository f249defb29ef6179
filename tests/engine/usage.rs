//! Tokens and what they are estimated to cost.

use crate::rig::*;

const MILLION: i64 = 1_000_000;

fn price(rig: &mut Rig, model: &str, input: Option<f64>) {
    let rates = input.map(|input| Rates { input, output: 10.0, cache_read: 0.5, cache_write: 4.0 });
    rig.call(SetPrice { model: model.into(), rates });
}

/// The model `known` costs $2 for a million input tokens.
fn at_work() -> (Rig, TaskId) {
    let mut rig = Rig::new();
    price(&mut rig, "known", Some(2.0));
    rig.set(SettingKey::MaxSpendUsd, "1000");
    rig.set(SettingKey::DailySpendUsd, "1000");
    let task = rig.add("/a");
    rig.answer(task);
    (rig, task)
}

/// The cost of the only run there is, which the task, the report, the totals and both caps must agree on.
#[track_caller]
fn cost(rig: &Rig, task: TaskId) -> String {
    let of_run = rig.last(task).spend;
    let sums =
        [rig.task(task).spend, rig.ask(GetUsage::default()).total.spend, rig.ask(GetStatus {}).spend_today];
    assert_eq!(sums.map(money), [of_run; 3].map(money));
    let detail = rig.ask(GetReport { task }).task;
    assert_eq!(detail.totals.spend, of_run);
    assert_eq!(Vec::from_iter(detail.caps.iter().map(|cap| cap.used)), [of_run.cost_usd; 2]);
    money(of_run)
}

#[test]
fn each_kind_of_token_has_its_rate() {
    let (mut rig, task) = at_work();
    let tokens =
        Tokens { input: MILLION, output: 2 * MILLION, cache_read: 3 * MILLION, cache_write: 4 * MILLION };
    let models = vec![ModelUsage { model: "known".into(), tokens, cost_usd: None }];
    rig.output(task, vec![AgentEvent::Usage(RunUsage { models, partial: false })], false);
    assert_eq!((cost(&rig, task).as_str(), rig.last(task).tokens), ("$39.50", tokens));
}

#[test]
fn each_report_replaces_the_last_and_no_price_is_never_zero() {
    let (mut rig, task) = at_work();
    for (models, partial, expected) in [
        (&[("known", MILLION, None)][..], false, "$2.00"),
        (&[("known", MILLION, Some(0.75))], false, "$0.75"),
        (&[("known", MILLION, Some(0.0))], false, "$2.00"),
        (&[("known", MILLION, None)], true, "at least $2.00"),
        (&[("claude-haiku-4-5-20251001", MILLION, None)], false, "$1.00"),
        (&[("brand-new", MILLION, None)], false, "$8.00 (a guess)"),
        (&[("brand-new", MILLION, Some(0.0))], false, "$8.00 (a guess)"),
        (&[("brand-new", MILLION, None), ("known", MILLION, None)], false, "$10.00 (a guess)"),
    ] {
        rig.report(task, models, partial);
        assert_eq!(cost(&rig, task), expected, "{models:?}");
    }
}

#[test]
fn a_model_named_twice_in_one_report_is_added_up() {
    let (mut rig, task) = at_work();
    for (model, first, second, expected) in [
        ("known", None, None, "$6.00"),
        ("known", Some(0.5), Some(0.25), "$0.75"),
        ("known", Some(0.5), None, "$4.50"),
        ("brand-new", None, None, "$24.00 (a guess)"),
    ] {
        rig.report(task, &[(model, MILLION, first), (model, 2 * MILLION, second)], false);
        assert_eq!((cost(&rig, task).as_str(), rig.last(task).tokens.input), (expected, 3 * MILLION));
        assert_eq!(rig.last(task).models.len(), 1);
    }
}

#[test]
fn absurd_figures_from_a_cli_break_no_view() {
    let (mut rig, task) = at_work();
    rig.report(task, &[("known", -5, Some(f64::NAN)), ("", 0, Some(-1.0))], false);
    assert_eq!((cost(&rig, task).as_str(), rig.last(task).tokens.input), ("$0.00", 0));
    rig.report(task, &[("known", i64::MAX, Some(f64::INFINITY)), ("other", i64::MAX, None)], false);
    assert_eq!(rig.ask(GetTask { task }).totals.tokens.input, i64::MAX);
}

#[test]
fn a_new_price_applies_to_past_runs_but_not_over_the_clis_own_figure() {
    let (mut rig, task) = at_work();
    rig.report(task, &[("brand-new", MILLION, None), ("known", MILLION, Some(0.5))], false);
    rig.complete(task);
    let listed = rig.ask(ListPrices {}).into_iter().find(|price| price.model == "brand-new");
    assert_eq!(listed.map(|price| price.rates), Some(None));
    price(&mut rig, " Brand-New ", Some(3.0));
    price(&mut rig, "known", Some(100.0));
    assert_eq!(cost(&rig, task), "$3.50");
    price(&mut rig, "brand-new", None);
    assert_eq!(cost(&rig, task), "$8.50 (a guess)");
}

#[test]
fn a_run_cut_off_by_a_crash_has_spent_at_least_what_it_reported() {
    let (mut rig, task) = at_work();
    rig.advance(MINUTE);
    rig.report(task, &[("known", MILLION, None)], false);
    rig.crash();
    rig.start_after(HOUR);
    let cut_off = rig.runs(task).remove(0);
    assert_eq!((money(cut_off.spend).as_str(), cut_off.working_ms), ("at least $2.00", MINUTE));
}

#[test]
fn totals_hold_every_run_whatever_became_of_it_or_its_task() {
    let (mut rig, task) = at_work();
    rig.report(task, &[("known", MILLION, None)], false);
    rig.fail(task, FailureReason::Network);
    rig.report(task, &[("known", MILLION, None), ("other", MILLION, Some(1.0))], false);
    rig.call(StopTask { task });
    rig.wind_down();
    rig.sleep(48 * HOUR);
    let deleted = rig.add_with("/b", |task| task.assignee = agent("bob"));
    rig.report(deleted, &[("known", 4 * MILLION, None)], false);
    rig.complete(deleted);
    rig.call(DeleteTask { task: deleted });
    rig.advance(MINUTE);

    let rows = |by, days| -> Vec<_> {
        let line = |row: UsageRow| format!("{} {} in {}", row.key, money(row.totals.spend), row.totals.runs);
        rig.ask(GetUsage { by, days }).rows.into_iter().map(line).collect()
    };
    assert_eq!(rows(UsageGroup::Agent, None), ["bob $8.00 in 1", "ada $5.00 in 2"]);
    assert_eq!(rows(UsageGroup::Project, None), ["b $8.00 in 1", "a $5.00 in 2"]);
    assert_eq!(rows(UsageGroup::Model, None), ["known $12.00 in 3", "other $1.00 in 0"]);
    assert_eq!(rows(UsageGroup::Agent, Some(1)), ["bob $8.00 in 1"]);
    assert_eq!(rows(UsageGroup::Day, None).len(), 2);
    assert_eq!(money(rig.ask(GetUsage::default()).total.spend), "$13.00");
}

#[test]
fn days_begin_in_the_chosen_zone_and_changing_it_forgives_no_spend() {
    let (mut rig, task) = at_work();
    rig.set(SettingKey::TimeZone, "UTC");
    rig.report(task, &[("known", MILLION, None)], false);
    rig.fail(task, FailureReason::Auth);
    // From noon to 16:00 UTC, which is 01:00 the next day in Tokyo.
    rig.sleep(4 * HOUR);
    rig.rerun(task, false);
    rig.report(task, &[("known", 2 * MILLION, None)], false);

    let mut seen_from = |zone| {
        rig.set(SettingKey::TimeZone, zone);
        let days = rig.ask(GetUsage { by: UsageGroup::Day, days: None }).rows;
        let cap = rig.ask(GetTask { task }).caps.remove(1).used;
        (Vec::from_iter(days.into_iter().map(|day| day.key)), money(rig.ask(GetStatus {}).spend_today), cap)
    };
    assert_eq!(seen_from("tokyo"), (vec!["2026-06-15".into(), "2026-06-16".into()], "$4.00".into(), 4.0));
    assert_eq!(seen_from("Europe/Berlin"), (vec!["2026-06-15".into()], "$6.00".into(), 6.0));
}

#[test]
fn a_chart_has_every_period_of_its_range_and_failures_are_counted_by_reason() {
    let (mut rig, task) = at_work();
    rig.set(SettingKey::TimeZone, "UTC");
    for (days, reason) in [(100, FailureReason::Quota), (2, FailureReason::Auth), (0, FailureReason::Auth)] {
        rig.report(task, &[("known", MILLION, None)], false);
        rig.fail(task, reason);
        rig.sleep(days * 24 * HOUR);
        rig.rerun(task, false);
    }
    let chart = |days| {
        let UsageOverTime { period, points } =
            rig.ask(GetUsageOverTime { of: GetUsage { by: UsageGroup::Model, days } });
        let usd = |point: UsagePoint| point.rows.first().map_or(0, |row| row.totals.spend.cost_usd as i64);
        (period, Vec::from_iter(points.into_iter().map(usd)))
    };
    assert_eq!(chart(None), (Period::Month, vec![2, 0, 0, 4]));
    assert_eq!(chart(Some(4)), (Period::Day, vec![0, 2, 0, 2]));
    assert_eq!(
        chart(Some(1)),
        (Period::Hour, Vec::from_iter((0..24).map(|hour| if hour == 12 { 2 } else { 0 })))
    );

    let failures = |days| {
        Vec::from_iter(
            rig.ask(GetUsage { days, ..GetUsage::default() }).failures.iter().map(|it| (it.reason, it.runs)),
        )
    };
    assert_eq!(failures(None), [(FailureReason::Auth, 2), (FailureReason::Quota, 1)]);
    assert_eq!(failures(Some(1)), [(FailureReason::Auth, 1)]);
}

#[test]
fn past_days_are_added_up_once_and_again_after_any_change_to_them() {
    let (mut rig, task) = at_work();
    rig.set(SettingKey::TimeZone, "UTC");
    let seen = |rig: &Rig| {
        let groups = UsageGroup::ALL.iter().map(|&by| rig.ask(GetUsage { by, days: None }));
        Vec::from_iter(groups.map(|usage| (usage.rows, usage.total)))
    };
    let total = |rig: &Rig| (money(rig.ask(GetUsage::default()).total.spend), rig.summed_days());
    rig.report(task, &[("known", MILLION, None), ("brand-new", 5, None)], false);
    rig.sleep(24 * HOUR);
    assert_eq!(rig.summed_days(), 0, "its run is still going");
    rig.fail(task, FailureReason::Auth);
    rig.advance(MINUTE);
    rig.rerun(task, false);
    rig.report(task, &[("known", 2 * MILLION, None)], false);
    rig.fail(task, FailureReason::Auth);
    let (before, days) = (seen(&rig), rig.summed_days());
    rig.sleep(24 * HOUR);
    assert_eq!((days, rig.summed_days(), seen(&rig)), (1, 2, before));

    price(&mut rig, "known", Some(3.0));
    assert_eq!(total(&rig), ("$9.00 (a guess)".to_owned(), 0));
    (0..2).for_each(|_| rig.advance(MINUTE));
    assert_eq!(total(&rig), ("$9.00 (a guess)".to_owned(), 2));

    rig.sleep(-24 * HOUR);
    rig.rerun(task, false);
    rig.report(task, &[("known", MILLION, None)], false);
    rig.fail(task, FailureReason::Auth);
    assert_eq!(total(&rig), ("$12.00 (a guess)".to_owned(), 1));

    // Noon UTC is the next day there.
    rig.set(SettingKey::TimeZone, "Pacific/Kiritimati");
    (0..2).for_each(|_| rig.advance(MINUTE));
    let days = rig.ask(GetUsage { by: UsageGroup::Day, days: None }).rows.into_iter().map(|day| day.key);
    assert_eq!(Vec::from_iter(days), ["2026-06-16", "2026-06-17"]);
    assert_eq!(total(&rig), ("$12.00 (a guess)".to_owned(), 1));
}

#[test]
fn a_task_shows_what_its_sub_tasks_spend_from_its_cap() {
    let (mut rig, task) = at_work();
    rig.report(task, &[("known", MILLION, None)], false);
    let part = tool::ToolCall::CreateTask { title: "A part".into(), body: None, assignee: None };
    rig.try_tool(task, part).unwrap();
    rig.complete(task);
    let part = rig.working()[0];
    rig.report(part, &[("known", 2 * MILLION, None)], false);

    let detail = rig.ask(GetTask { task });
    assert_eq!(
        (detail.task.spend.cost_usd, detail.totals.spend.cost_usd, detail.caps[0].used),
        (6.0, 6.0, 6.0)
    );
    assert_eq!(money(rig.task(part).spend), "$4.00");
}

#[test]
fn today_s_spend_is_what_the_daily_cap_counts_when_a_run_goes_past_midnight() {
    let (mut rig, task) = at_work();
    rig.set(SettingKey::TimeZone, "UTC");
    rig.report(task, &[("known", MILLION, None)], false);
    rig.sleep(13 * HOUR);
    rig.report(task, &[("known", 4 * MILLION, None)], false);
    assert_eq!(
        (rig.ask(GetStatus {}).spend_today.cost_usd, rig.ask(GetTask { task }).caps[1].used),
        (6.0, 6.0)
    );
}

#[test]
fn the_rows_by_model_add_up_to_the_total() {
    let mut rig = Rig::new();
    let (two_models, silent) = (rig.add("/a"), rig.add("/b"));
    rig.report(two_models, &[("small", 10, Some(0.25)), ("large", 10, Some(1.0))], false);
    rig.advance(MINUTE);
    rig.complete(two_models);
    rig.complete(silent);
    // A past day is read from its sums.
    for wait in [0, 48 * HOUR] {
        rig.advance(wait);
        let Usage { rows, total, .. } = rig.ask(GetUsage { by: UsageGroup::Model, days: None });
        let runs = Vec::from_iter(rows.iter().map(|row| (row.key.as_str(), row.totals.runs)));
        assert_eq!(runs, [("large", 1), ("small", 0), ("(no model)", 1)]);
        assert_eq!(rows.iter().map(|row| row.totals.working_ms).sum::<Millis>(), total.working_ms);
    }
}

#[test]
fn a_lower_bound_under_a_cent_is_given_as_a_figure() {
    let at_least = |cost_usd| money(Spend { cost_usd, cost_at_least: true, cost_guessed: false });
    assert_eq!([0.00429, 0.02].map(at_least), ["at least $0.0042", "at least $0.02"]);
}
