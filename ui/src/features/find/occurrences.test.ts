import { expect, test } from "vitest";
import { occurrences } from "./occurrences";

const found = (pieces, typed) => occurrences(pieces, typed).map((pair) => pair.flat().join());

test("places are those of the text as it is, not as it is folded", () => {
  expect(found(["😀 ﬁne Cafe\u0301  au", " lait"], "CAFÉ AU L")).toEqual(["0,7,1,2"]);
  expect(found(["aaaa", "測試"], "aa")).toEqual(["0,0,0,2", "0,2,0,4"]);
  expect(found(["a.c", "abc"], ".")).toEqual(["0,1,0,2"]);
  expect(found(["a b"], " ")).toEqual([]);
});
