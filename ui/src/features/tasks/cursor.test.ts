import { expect, test } from "vitest";
import { moved } from "./cursor";

const LANES = Object.entries({ backlog: 0, todo: 9, blocked: 0, done: 2 });

test.each([
  [null, 0, 1, "todo 0"],
  [{ lane: "todo", index: 8 }, 0, 1, "todo 8"],
  [{ lane: "todo", index: 5 }, 1, 0, "done 1"],
  [{ lane: "todo", index: 5 }, -1, 0, "todo 5"],
  [{ lane: "list", index: 5 }, 0, -1, "todo 0"],
])("the cursor keeps to the cards that there are: %j by %i, %i", (from, across, down, to) => {
  const { lane, index } = moved(from, LANES, across, down);
  expect(`${lane} ${index}`).toBe(to);
});
