import { expect, test } from "vitest";
import { ticksUpTo } from "./scale";

test.each([
  [0, [0]],
  [0.37, [0, 0.1, 0.2, 0.3, 0.4]],
  [8, [0, 2, 4, 6, 8]],
  [8.1, [0, 5, 10]],
  [2_100_000, [0, 1e6, 2e6, 3e6]],
])("an axis up to %s has round ticks", (most, ticks) => {
  expect(ticksUpTo(most).map((tick) => Number(tick.toPrecision(9)))).toEqual(ticks);
});
