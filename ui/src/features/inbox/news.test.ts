import { expect, test } from "vitest";
import { joinNews } from "./news";

const news = (since: string, completed: number, ...batches: string[]) => ({
  since,
  completed,
  failed: 0,
  batches: batches.map((id) => ({ id })),
  cost_usd: completed,
  cost_at_least: false,
  cost_guessed: false,
});

test("news that was marked as seen stays, and is counted once", () => {
  const night = news("22:00", 3, "T-1");
  expect(joinNews([night], night)).toEqual(night);
  expect(joinNews([night], news("07:00", 0))).toEqual(night);
  expect(joinNews([night], news("07:00", 1, "T-9", "T-1"))).toEqual(news("22:00", 4, "T-9", "T-1"));
});
