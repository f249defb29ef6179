import { expect, test } from "vitest";
import { ago, duration, HOUR, MINUTE, SECOND, spend } from "./format";

test.each([
  [0, false, false, "$0.00"],
  [0.00002, false, false, "<$0.01"],
  [0.0099, false, false, "<$0.01"],
  [0.0113, false, false, "$0.01"],
  [0.09, false, false, "$0.09"],
  [0.1, false, false, "$0.10"],
  [0.00429, true, false, "at least $0.0042"],
  [12.5, true, false, "at least $12.50"],
  [12.5, true, true, "$12.50 (a guess)"],
])("a spend of %s (at least: %s, guessed: %s) reads %s", (cost_usd, cost_at_least, cost_guessed, text) => {
  // The decimal mark is the machine's.
  expect(spend({ cost_usd, cost_at_least, cost_guessed }).replace(",", ".")).toBe(text);
});

test("durations keep two units and never go below zero", () => {
  const spans = [-5 * SECOND, 900, 61 * SECOND, 5 * MINUTE, 125 * MINUTE, 73 * HOUR];
  expect(spans.map(duration)).toEqual(["0 s", "<1 s", "1 min 1 s", "5 min", "2 h 5 min", "3 d 1 h"]);
});

test("ages keep one unit", () => {
  const time = "2026-03-01T12:00:00Z";
  const ages = [-SECOND, 59 * SECOND, 125 * MINUTE].map((ms) => ago(time, Date.parse(time) + ms));
  expect(ages).toEqual(["just now", "just now", "2 h ago"]);
});
