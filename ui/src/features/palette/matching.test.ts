import { expect, test } from "vitest";
import { matching } from "./matching";

const COMMANDS = [
  { label: "Show the changes", also: "diff" },
  { label: "Diff tools", rare: true },
  { label: "Go to Café" },
];

test.each([
  ["", ["Show the changes", "Go to Café"]],
  ["DIFF", ["Diff tools", "Show the changes"]],
  [" cafe  go", ["Go to Café"]],
  ["anges", []],
])("%j finds %j", (typed, labels) => {
  expect(matching(COMMANDS, typed).map(({ label }) => label)).toEqual(labels);
});
