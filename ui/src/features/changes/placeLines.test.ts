import { expect, test } from "vitest";
import { placeLines } from "./placeLines";

/** Null stands for a removed line. */
function places(numbers: (number | null)[]): (number | undefined)[] {
  const line = { kind: "context", old_number: 1, text: "", no_newline: false } as const;
  return placeLines(numbers.map((new_number) => ({ ...line, new_number }))).map(({ opensAt }) => opensAt);
}

test("a removed line opens where it used to be, and a deleted file does not open", () => {
  expect(places([7, null, null, 8, 9, null])).toEqual([7, 8, 8, 8, 9, 9]);
  expect(places([null, null])).toEqual([undefined, undefined]);
});
