import { expect, test } from "vitest";
import { append, type Item, move, numbers, remove, toBacklog } from "./items";

const list = (...links: number[][]) => links.map((after, at) => ({ title: "ABC"[at], body: "", after }));
const read = append([], list([], [0], [0, 1]));
const shape = (items: Item[]) => toBacklog(items).map(({ title, after }) => title + after.join(""));

test("links follow their items through any move", () => {
  expect(shape(move(read, 0, 2))).toEqual(["B2", "C02", "A"]);
  expect(shape(move(read, 2, -1))).toEqual(["C12", "A", "B1"]);
  expect(shape(move(read, 2, 9))).toEqual(["A", "B0", "C01"]);
});

test("removing an item removes the links to it, even if its id is used again", () => {
  expect(shape(remove(read, 0))).toEqual(["B", "C0"]);
  const forward = append([], list([1], []));
  expect(shape(append(remove(forward, 1), list([])))).toEqual(["A", "A"]);
});

test("a second list keeps its own links", () => {
  expect(shape(append(remove(read, 1), list([], [0])))).toEqual(["A", "C0", "A", "B2"]);
});

test("items keep the numbers of the user's list until it is reordered or added to", () => {
  const own = read.map((item, at) => ({ ...item, number: at + 2 }));
  expect([numbers(own), numbers(remove(own, 1))]).toEqual([
    [2, 3, 4],
    [2, 4],
  ]);
  expect([numbers(move(own, 0, 2)), numbers(append(own, list([])))]).toEqual([
    [1, 2, 3],
    [1, 2, 3, 4],
  ]);
});
