import { expect, test } from "vitest";
import { fold } from "./fold";

const rows = (...events) =>
  fold(events.map((event, index) => ({ seq: index + 1, last: index + 1, ...event }))).map((row) =>
    "said" in row ? row.said.text : Object.values(row.use).map((part) => part.seq),
  );
const text = (words, continues) => ({ kind: "text", text: words, continues });
const call = (id) => ({ kind: "tool_call", id });
const result = (id) => ({ kind: "tool_result", id });

test("a result and a permission fold into their call, even when calls overlap", () => {
  expect(rows(call("a"), call("b"), { kind: "permission", id: "a" }, result("b"), result("a"))).toEqual([
    [1, 3, 5],
    [2, 4],
  ]);
});

test("nothing is hidden by a missing call or an id used twice", () => {
  expect(rows(result("gone"), call("a"), result("a"), call("a"), result("a"))).toEqual([[1], [2, 3], [4, 5]]);
});

test("a message is mended across stray output, but not across a tool call or a clipped part", () => {
  const stderr = { kind: "stderr", text: "warning" };
  expect(rows(text("Hel", false), stderr, text("lo", true))).toEqual(["Hello", "warning"]);
  expect(rows(text("One", false), call("a"), text("two", true))).toEqual(["One", [2], "two"]);
  expect(rows({ ...text("One", false), clipped: true }, text("two", true))).toEqual(["One", "two"]);
});
