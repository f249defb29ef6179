import { expect, test } from "vitest";
import { aDiff, aFile, aHunk } from "../../../testing/changes";
import { gapsOf, openGap } from "./gaps";

const AROUND = [" a", " b", " c"];
const TEXT = Array.from({ length: 30 }, (_, index) => `line ${index + 1}`);

test("the gaps are the lines outside the hunks, with the old file's numbers shifted", () => {
  const diff = aDiff(
    aHunk([...AROUND, "+x", "+y", ...AROUND], 5),
    aHunk([...AROUND, "-z", ...AROUND], 20, 22),
  );
  expect(gapsOf(aFile("a"), diff)).toEqual([
    { from: 1, to: 4, shift: 0 },
    { from: 13, to: 21, shift: -2 },
    { from: 28, to: Number.POSITIVE_INFINITY, shift: -1 },
  ]);
});

test("there is none past a file's ends, in a new file or after a diff that was cut", () => {
  expect(gapsOf(aFile("a"), aDiff(aHunk([" a", "+b", " c"])))).toEqual([undefined, undefined]);
  expect(gapsOf(aFile("a", { status: "added" }), aDiff(aHunk(["+a"])))).toEqual([]);
  expect(gapsOf(aFile("a"), { ...aDiff(aHunk(["+a", ...AROUND])), cut: true }).at(-1)).toBeUndefined();
});

test.each([
  [20, 2, 1, ["9:line 11", "10:line 12", "7 hidden", "18:line 20"]],
  [13, 2, 2, ["9:line 11", "10:line 12", "0 hidden", "11:line 13"]],
  [Number.POSITIVE_INFINITY, 1, 0, ["9:line 11", "19 hidden"]],
])(
  "a gap up to %s shows %s lines at its top and %s at its bottom, and none twice",
  (to, above, below, expected) => {
    const { top, hidden, bottom } = openGap({ from: 11, to, shift: -2 }, above, below, TEXT);
    const [first, last] = [top, bottom].map((lines) =>
      lines.map(({ old_number, text }) => `${old_number}:${text}`),
    );
    expect([...(first ?? []), `${hidden} hidden`, ...(last ?? [])]).toEqual(expected);
  },
);
