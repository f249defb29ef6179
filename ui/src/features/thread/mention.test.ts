import { expect, test } from "vitest";
import { completions } from "./mention";

test("only an @ that begins the last word is completed", () => {
  const names = ["Claude", "codex", "gemini"];
  expect(completions("Ask @c", names).map(({ text }) => text)).toEqual(["Ask @Claude ", "Ask @codex "]);
  expect(completions("@", names)).toHaveLength(3);
  expect(["me@c", "@c then", "plain"].flatMap((text) => completions(text, names))).toEqual([]);
});
