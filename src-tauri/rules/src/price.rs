//! What tokens cost when the CLI does not say.

use std::{collections::BTreeMap, sync::LazyLock};

use drover_protocol::{Problem, Rates, RuntimeKind, Tokens};

use crate::text;

pub type Prices = BTreeMap<String, Rates>;

/// Ends the name of a model on Codex's fast tier, which costs twice as much.
const PRIORITY: &str = ":priority";
const RATE_MAX: f64 = 1e6;

pub static BUNDLED: LazyLock<Prices> = LazyLock::new(|| table().filter_map(row).collect());

fn table() -> impl Iterator<Item = &'static str> {
    include_str!("prices.txt").lines().filter(|line| !line.starts_with('#'))
}

fn row(line: &str) -> Option<(String, Rates)> {
    let mut words = line.split_whitespace();
    let model = words.next()?.to_owned();
    let mut rate = || words.next()?.parse().ok();
    Some((model, Rates { input: rate()?, output: rate()?, cache_read: rate()?, cache_write: rate()? }))
}

/// The price of a model as a CLI names it. A provider's prefix, a context size in brackets and a date
/// make no difference; anything else does, as a near namesake can cost ten times as much.
pub fn rates(model: &str, edited: &Prices) -> Option<Rates> {
    let exact = text::key(model);
    if let Some(usual) = exact.strip_suffix(PRIORITY).filter(|_| !edited.contains_key(&exact)) {
        return rates(usual, edited).map(doubled);
    }
    let bare = exact.rsplit('/').next().and_then(|name| name.split('[').next()).unwrap_or(&exact);
    let plain = plain_name(bare);
    let names = [exact.as_str(), bare, &plain, undated(&plain)];
    [edited, &BUNDLED].into_iter().find_map(|prices| names.iter().find_map(|name| prices.get(*name))).copied()
}

fn doubled(Rates { input, output, cache_read, cache_write }: Rates) -> Rates {
    Rates {
        input: 2.0 * input,
        output: 2.0 * output,
        cache_read: 2.0 * cache_read,
        cache_write: 2.0 * cache_write,
    }
}

/// The vendor's own name for a model, from a reseller's: `us.anthropic.claude-opus-4-8-v1:0` on Bedrock,
/// `claude-opus-4-8@20260101` on Vertex, and `claude-opus-4.8` in Copilot CLI.
fn plain_name(model: &str) -> String {
    let after_vendor = ["anthropic.", "openai."].iter().find_map(|vendor| model.split_once(vendor));
    let name = after_vendor.map_or(model, |(_, name)| name);
    let name = name.split_once('@').map_or(name, |(name, _)| name);
    let name = name.trim_end_matches(":0").trim_end_matches("-v1");
    if name.starts_with("claude-") { name.replace('.', "-") } else { name.to_owned() }
}

fn undated(model: &str) -> &str {
    let without = |shape: &str| {
        let (name, end) = model.split_at_checked(model.len().checked_sub(shape.len())?)?;
        let fits = |(have, want): (u8, u8)| if want == b'#' { have.is_ascii_digit() } else { have == want };
        end.bytes().zip(shape.bytes()).all(fits).then_some(name)
    };
    ["-20######", "-20##-##-##"].into_iter().find_map(without).unwrap_or(model)
}

/// The CLI's own figure, else the table's, else none. A CLI that says tokens cost nothing has no price
/// for them, or bills a subscription, so its zero is no estimate.
pub fn cost(reported: Option<f64>, tokens: Tokens, rates: Option<Rates>) -> Option<f64> {
    let from_table = |rates: Rates| {
        let Tokens { input, output, cache_read, cache_write } = tokens;
        let parts = [
            (input, rates.input),
            (output, rates.output),
            (cache_read, rates.cache_read),
            (cache_write, rates.cache_write),
        ];
        parts.iter().map(|(count, rate)| *count as f64 * rate).sum::<f64>() / 1e6
    };
    let reported = reported.filter(|usd| usd.is_finite() && *usd > 0.0);
    reported.or(rates.map(from_table)).or((tokens.total() == 0).then_some(0.0))
}

/// The guess for tokens that have no price: the dearest model in common use with that CLI.
pub fn assumed(kind: RuntimeKind, tokens: Tokens) -> f64 {
    let model = match kind {
        RuntimeKind::Codex => "gpt-6.3-astra",
        RuntimeKind::Gemini => "gemini-4-argon",
        _ => "claude-fable-5-2",
    };
    cost(None, tokens, BUNDLED.get(model).copied()).unwrap_or_default()
}

pub fn check(rates: Rates) -> Result<Rates, Problem> {
    let all = [rates.input, rates.output, rates.cache_read, rates.cache_write];
    if all.iter().all(|rate| (0.0..=RATE_MAX).contains(rate)) {
        return Ok(rates);
    }
    Err(Problem::invalid(
        "A price is negative or far too large.",
        "Give US dollars per million tokens, such as 2.50.",
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_bundled_row_is_read() {
        assert_eq!(BUNDLED.len(), table().count());
    }

    #[test]
    fn spellings_of_one_model_share_a_price_and_namesakes_do_not() {
        let of = |model| rates(model, &Prices::new());
        for model in [
            "Claude-Haiku-4-5",
            "anthropic/claude-haiku-4-5-20251001",
            "claude-haiku-4-5[1m]",
            "claude-haiku-4.5",
            "us.anthropic.claude-haiku-4-5-20251001-v1:0",
            "claude-haiku-4-5@20251001",
        ] {
            assert_eq!(of(model).map(|rates| rates.output), Some(5.0), "{model}");
        }
        assert_eq!(of("gpt-6.3-astra:priority").map(|rates| rates.input), Some(16.0));
        assert_eq!(of("gpt-5.5-2026-04-23"), BUNDLED.get("gpt-5.5").copied());
        assert_eq!([of("gpt-5.5-ultra"), of("claude-opus-5-99"), of("ééééé")], [None; 3]);
    }

    #[test]
    fn every_runtime_has_a_price_to_assume() {
        let tokens = Tokens { output: 1_000_000, ..Tokens::default() };
        assert!(RuntimeKind::ALL.iter().all(|kind| assumed(*kind, tokens) >= 20.0));
    }

    #[test]
    fn no_price_is_never_zero_dollars() {
        let tokens = Tokens { input: 1_000_000, output: 500_000, cache_read: 2_000_000, cache_write: 0 };
        let rates = Rates { input: 2.0, output: 10.0, cache_read: 0.25, cache_write: 3.0 };
        assert_eq!(cost(Some(1.0), tokens, Some(rates)), Some(1.0));
        assert_eq!(cost(Some(0.0), tokens, Some(rates)), Some(7.5));
        assert_eq!(cost(Some(0.0), tokens, None), None);
    }
}
