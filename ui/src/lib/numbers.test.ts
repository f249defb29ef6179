import { expect, test } from "vitest";
import { parseCount, parseDollars } from "./numbers";

test("prices are read as people type them", () => {
  const typed = ["3", " $3.50 ", "$ 5", "0,25", ".5", "0,125"];
  expect(typed.map((text) => parseDollars(text, "Input"))).toEqual([3, 3.5, 5, 0.25, 0.5, 0.125]);
});

test.each(["", "-1", "1,000", "1e9", "3 dollars", "1.2.3"])("the price %j is refused", (text) => {
  expect(() => parseDollars(text, "Input")).toThrow(expect.objectContaining({ code: "invalid" }));
});

test("a count is whole, and empty is none", () => {
  expect(["", " 2 "].map((text) => parseCount(text, "Limit"))).toEqual([0, 2]);
  expect(() => parseCount("1.5", "Limit")).toThrow(expect.objectContaining({ code: "invalid" }));
});
