import { expect, test } from "vitest";
import { aHunk } from "../../../testing/changes";
import { type PlacedLine, placeLines, rowsOf } from "./placeLines";

const placed = (...patch: string[]): PlacedLine[] => placeLines(aHunk(patch, 7).lines);

function sideBySide(...patch: string[]): string[] {
  return rowsOf(placed(...patch), true).map((row) => row.map((line) => line?.text ?? "").join("|"));
}

test("a removed line opens where it used to be, and a deleted file does not open", () => {
  expect(placed(" a", "-b", "-c", " d", " e", "-f").map(({ opensAt }) => opensAt)).toEqual([
    7, 8, 8, 8, 9, 9,
  ]);
  expect(placed("-a", "-b").map(({ opensAt }) => opensAt)).toEqual([undefined, undefined]);
});

test("each change has one start, whose position lies between the lines around it", () => {
  const starts = placed(" a", "-b", " c", "-d", "+e", "+f", " g", "+h", " i", "-j").filter(
    (line) => line.startsChange,
  );
  expect(starts.map(({ text, position }) => [text, position])).toEqual([
    ["b", 7.5],
    ["d", 8.5],
    ["h", 12],
    ["j", 13.5],
  ]);
});

test("a line stands beside its new form, even if lines were added above that", () => {
  expect(
    sideBySide(" {", "-return total(lines);", "+const tax = 2;", "+return total(lines, tax);", " }"),
  ).toEqual(["{|{", "|const tax = 2;", "return total(lines);|return total(lines, tax);", "}|}"]);
});

test("unrelated lines share rows, but are no partners", () => {
  const patch = ["-alpha", "-beta", "+gamma"];
  expect(sideBySide(...patch)).toEqual(["alpha|gamma", "beta|"]);
  expect(placed(...patch).filter(({ partner }) => partner)).toEqual([]);
});

test("a change of thousands of lines is paired line by line, and loses none", () => {
  const lines = (sign: string, end: string): string[] =>
    Array.from({ length: 4000 }, (_, n) => `${sign}let value${n} = ${end}`);
  const rows = sideBySide(...lines("-", "1"), ...lines("+", "2"));
  expect([rows.length, rows.at(-1)]).toEqual([4000, "let value3999 = 1|let value3999 = 2"]);
});
