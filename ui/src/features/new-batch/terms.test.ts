import { expect, test } from "vitest";
import { offered, toSettings } from "./terms";

const preview = {
  max_spend_usd: 25,
  max_item_spend_usd: 25 * (3 / 7),
  check_command: null,
  setup_command: "make deps",
  found_check: "npm test",
  found_setup: null,
};

test("a found command is shown and sent, and a setting is only shown", () => {
  expect(Object.values(offered(preview))).toEqual(["25.00", "10.71", "npm test", "make deps"]);
  expect(toSettings({}, preview)).toEqual({ check_command: "npm test" });
});

test("a cleared term is off, and any other blank setting is inherited", () => {
  const typed = { check_command: " ", setup_command: "", max_spend_usd: "$40", max_tokens: "" };
  expect(toSettings(typed, preview)).toEqual({
    check_command: "off",
    setup_command: "off",
    max_spend_usd: "$40",
  });
});
