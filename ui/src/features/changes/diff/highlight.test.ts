import { expect, test } from "vitest";
import { aHunk } from "../../../testing/changes";
import { highlight } from "./highlight";
import { placeLines } from "./placeLines";
import type { Token } from "./words";

function tokensOf(path: string, ...patch: string[]): Token[][] {
  const lines = placeLines(aHunk(patch).lines);
  const tokens = highlight(path, lines);
  return lines.map((line) => tokens.get(line) ?? []);
}

/** Each line's text, with its changed words in «». */
function shown(path: string, ...patch: string[]): string[] {
  return tokensOf(path, ...patch).map((tokens) =>
    tokens
      .map(({ text, changed }) => (changed ? `«${text}»` : text))
      .join("")
      .replaceAll("»«", ""),
  );
}

test("a comment opened by a removed line does not colour the new text", () => {
  const [removed, added] = tokensOf("src/A.RS", "-/* old", "+fn new");
  expect(removed?.[0]?.scope).toBe("comment");
  expect(added?.[0]).toEqual({ text: "fn", scope: "keyword" });
});

test.each(["a.html", "a.unknown", "constructor"])(
  "the text of %s is kept, and nothing in it hides",
  (path) => {
    expect(shown(path, "+<b a='&amp;'>\r", "+", "+x\u202Ey")).toEqual(["<b a='&amp;'>", "", "x⟨U+202E⟩y"]);
  },
);

test.each([
  [
    "const price = total(1);",
    "const price = sum(1, 2);",
    "const price = «total»(1);",
    "const price = «sum»(1«, 2»);",
  ],
  ['say("un café noir 😀")', 'say("un thé vert 😀")', 'say("un «café noir» 😀")', 'say("un «thé vert» 😀")'],
  ["  go();", "    go();", "«  »go();", "«    »go();"],
  ["alpha", "beta", "alpha", "beta"],
])("the changed words of %s are marked", (old, now, ...marked) => {
  expect(shown("a.ts", `-${old}`, `+${now}`)).toEqual(marked);
});
