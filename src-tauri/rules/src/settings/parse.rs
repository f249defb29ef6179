//! Reads a setting's value as people type it.

use std::collections::BTreeSet;

use drover_protocol::{Guard, Problem, SettingKey, SettingSource, display};

use super::{
    OFF, SYSTEM,
    spec::{Kind, Spec, spec},
};
use crate::{calendar, text};

/// Keeps every sum of times and counts far from overflow.
const NUMBER_MAX: f64 = 1e7;

/// The value as it is stored and shown.
pub fn parse(key: SettingKey, source: SettingSource, typed: &str) -> Result<String, Problem> {
    let Spec { kind, global_only, .. } = spec(key);
    if global_only && source != SettingSource::Global {
        return Err(Problem::invalid(
            format!("{key} is one setting for all of Drover."),
            "Set it without a project or task.",
        ));
    }
    let lower = text::key(typed);
    let word = match lower.as_str() {
        "false" | "no" | "none" | "never" => OFF,
        "true" | "yes" => "on",
        other => other,
    };
    let (value, expected) = match kind {
        Kind::Minutes
        | Kind::Agent
        | Kind::Gigabytes
        | Kind::Limit
        | Kind::Dollars
        | Kind::Percent
        | Kind::Port
        | Kind::Guards
        | Kind::Openings
            if word == OFF =>
        {
            return Ok(OFF.to_owned());
        }
        // `true` and `false` are commands too.
        Kind::Text if ["", OFF].contains(&lower.as_str()) => return Ok(OFF.to_owned()),
        Kind::Text => return text::argument(typed).and_then(|()| text::prose("value", typed.trim())),
        Kind::Gigabytes => (
            gigabytes(word).map(|amount| amount.to_string()),
            "gigabytes above 0, such as 5, 0.5 or 500 MB, or off".to_owned(),
        ),
        Kind::Limit => (
            whole(word).map(|count| count.to_string()),
            "a whole number from 1 up, such as 40, 500k or 2m, or off".to_owned(),
        ),
        Kind::Dollars => {
            let usd = ungrouped(word.replace("usd", "").trim_matches(['$', ' ']))
                .and_then(|digits| number(&digits));
            (
                usd.map(|usd| usd.to_string()),
                "US dollars above 0, with a point for cents, such as 5 or $0.50, or off".to_owned(),
            )
        }
        Kind::Percent => {
            let percent =
                number(word.trim_end_matches('%')).filter(|percent| (1.0..=100.0).contains(percent));
            (percent.map(|percent| percent.to_string()), "a percentage from 1 to 100, or off".to_owned())
        }
        Kind::Port => (
            word.parse::<u16>().ok().filter(|port| *port >= 1024).map(|port| port.to_string()),
            "a port from 1024 to 65535, or off".to_owned(),
        ),
        Kind::Zone if [SYSTEM, OFF, "local"].contains(&word) => return Ok(SYSTEM.to_owned()),
        Kind::Zone => return Ok(calendar::zone(typed)?.name().to_owned()),
        Kind::Guards => {
            let guards: BTreeSet<Guard> = word.split(',').map(str::parse).collect::<Result<_, _>>()?;
            return Ok(Vec::from_iter(guards.iter().map(|guard| guard.code())).join(","));
        }
        Kind::Openings => return openings(typed),
        Kind::Agent => return text::name(typed),
        Kind::Count => {
            let count = number(word).filter(|number| number.fract() == 0.0);
            (count.map(|count| count.to_string()), "a whole number from 1 up".to_owned())
        }
        Kind::Minutes => (
            minutes(word).map(|minutes| minutes.to_string()),
            "minutes above 0, such as 90, 0.5 or 2h, or off".to_owned(),
        ),
        Kind::MinutesUpTo(max) => (
            minutes(word).filter(|minutes| *minutes <= f64::from(max)).map(|minutes| minutes.to_string()),
            format!("minutes above 0 and up to {max}, such as 15 or 30s"),
        ),
        Kind::Choice(choices) => {
            let word = word.replace([' ', '-'], "_");
            (choices.contains(&word.as_str()).then_some(word), format!("one of: {}", choices.join(", ")))
        }
    };
    value.ok_or_else(|| {
        Problem::invalid(
            format!("{key} cannot be “{}”.", display::excerpt(typed, 60)),
            format!("Give {expected}."),
        )
    })
}

/// Tidies a list of whole paths and names of variables.
fn openings(typed: &str) -> Result<String, Problem> {
    text::argument(typed)?;
    let mut items: Vec<&str> = Vec::new();
    for item in typed.split([',', '\n']).map(|item| item.trim().trim_matches(['"', '\''])) {
        let name = item.strip_prefix('$').unwrap_or(item);
        let is_variable = name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
        let is_path = item.starts_with('/') || item.starts_with("~/");
        if !is_variable && !is_path {
            return Err(Problem::invalid(
                format!(
                    "“{}” is neither a whole path nor the name of a variable.",
                    display::excerpt(item, 60)
                ),
                "Give paths that start with / or ~/, and names in capitals, such as: ~/.gradle, GH_TOKEN.",
            ));
        }
        let item = if is_path { item } else { name };
        if !item.is_empty() && !items.contains(&item) {
            items.push(item);
        }
    }
    Ok(if items.is_empty() { OFF.to_owned() } else { items.join(",") })
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number| *number > 0.0 && *number <= NUMBER_MAX)
}

/// Without the marks between thousands. `None` if one is elsewhere, as "1,5" may mean either 1.5 or 15.
fn ungrouped(text: &str) -> Option<String> {
    let whole = text.split('.').next().unwrap_or(text);
    let grouped = whole.split([',', '_', ' ']).skip(1).all(|group| group.len() == 3);
    (grouped && !text[whole.len()..].contains(',')).then(|| text.replace([',', '_', ' '], ""))
}

fn whole(text: &str) -> Option<u64> {
    let (digits, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let scale =
        [("", 1.0), ("k", 1e3), ("m", 1e6), ("b", 1e9)].into_iter().find(|(name, _)| *name == unit)?.1;
    let amount = ungrouped(digits.trim())?.parse::<f64>().ok()? * scale;
    ((1.0..=1e15).contains(&amount) && (amount - amount.round()).abs() < 1e-3).then(|| amount.round() as u64)
}

fn minutes(text: &str) -> Option<f64> {
    let (digits, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let amount = number(digits)?;
    match unit {
        "" | "m" | "min" | "mins" | "minute" | "minutes" => Some(amount),
        "h" | "hr" | "hour" | "hours" => Some(amount * 60.0),
        "s" | "sec" | "second" | "seconds" => Some(amount / 60.0),
        _ => None,
    }
}

fn gigabytes(text: &str) -> Option<f64> {
    let (digits, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    match unit {
        "" | "g" | "gb" | "gib" => number(digits),
        "m" | "mb" | "mib" => Some(number(digits)? / 1e3),
        _ => None,
    }
}
