import { expect, test } from "vitest";
import type { DiffLine, LineKind } from "../../api/generated";
import { highlight } from "./highlight";

const line = (kind: LineKind, text: string): DiffLine => ({
  kind,
  text,
  old_number: null,
  new_number: null,
  no_newline: false,
});

test("a comment opened by a removed line does not colour the new text", () => {
  const [removed, added] = highlight("src/A.RS", [line("removed", "/* old"), line("added", "fn new")]);
  expect(removed?.[0]?.scope).toBe("comment");
  expect(added?.[0]).toEqual({ text: "fn", scope: "keyword" });
});

test.each(["a.html", "a.unknown", "constructor"])(
  "the text of %s is kept, and nothing in it hides",
  (path) => {
    const lines = ["<b a='&amp;'>\r", "", "x\u202Ey"].map((text) => line("added", text));
    const shown = highlight(path, lines).map((tokens) => tokens.map(({ text }) => text).join(""));
    expect(shown).toEqual(["<b a='&amp;'>", "", "x⟨U+202E⟩y"]);
  },
);
