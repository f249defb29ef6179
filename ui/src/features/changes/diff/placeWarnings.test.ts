import { expect, test } from "vitest";
import { lineOf } from "./placeWarnings";

const lines = [
  { kind: "context", old_number: 1, new_number: 1, text: "kept" },
  { kind: "removed", old_number: 2, new_number: null, text: "old two" },
  { kind: "removed", old_number: 3, new_number: null, text: "old three" },
  { kind: "added", old_number: null, new_number: 2, text: "new two" },
  { kind: "context", old_number: 4, new_number: 3, text: "moved up" },
];

test.each([
  ["test_skipped", 2, "new two"],
  ["test_removed", 2, "old two"],
  ["check_changed", 3, "old three"],
  ["assertion_lost", 1, "kept"],
  ["test_skipped", 40, undefined],
  ["no_check", null, undefined],
])("%s at line %s is shown under %s", (code, line, text) => {
  expect(lineOf({ code, line }, lines)?.text).toBe(text);
});
