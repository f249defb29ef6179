import { expect, test } from "vitest";
import { neighbours } from "./order";

test("a review stops at both ends, and goes on from where a dropped item was", () => {
  const items = ["T-4", "T-2", "T-3"];
  expect(neighbours(items, "T-4", 0)).toEqual({ previous: undefined, next: "T-2" });
  expect(neighbours(items, "T-3", 2)).toEqual({ previous: "T-2", next: undefined });
  expect(neighbours(items, "T-9", 1)).toEqual({ previous: "T-4", next: "T-2" });
});
