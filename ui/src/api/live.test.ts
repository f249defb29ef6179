import { QueryObserver } from "@tanstack/react-query";
import { afterEach, expect, test, vi } from "vitest";
import { applyChanges } from "./live";
import { cache } from "./read";

vi.useFakeTimers();
afterEach(() => cache.clear());

/** A view of T-1 whose reads take 200 ms and answer with the version they started at. */
function watchTask() {
  const engine = { version: 0, reads: 0 };
  const view = new QueryObserver(cache, {
    queryKey: ["GetTask", { task: "T-1" }],
    queryFn: () => {
      engine.reads += 1;
      return new Promise((resolve) => setTimeout(resolve, 200, engine.version));
    },
  });
  view.subscribe(() => {});
  const change = (task) => {
    engine.version += 1;
    applyChanges([{ kind: "task", task }]);
  };
  return { engine, change, shown: () => view.getCurrentResult().data };
}

test("a change during the first read is not lost", async () => {
  const { change, shown } = watchTask();
  change("T-1");
  await vi.advanceTimersByTimeAsync(1000);
  expect(shown()).toBe(1);
});

test("under a flood of changes the view keeps moving, on few reads, and ends up to date", async () => {
  const { engine, change, shown } = watchTask();
  for (let ms = 0; ms < 2000; ms++) {
    change("T-1");
    await vi.advanceTimersByTimeAsync(1);
  }
  expect(shown()).toBeGreaterThan(1000);
  await vi.advanceTimersByTimeAsync(1000);
  expect(shown()).toBe(2000);
  expect(engine.reads).toBeLessThan(12);
});

test("another task's change reads nothing again", async () => {
  const { engine, change } = watchTask();
  change("T-2");
  await vi.advanceTimersByTimeAsync(1000);
  expect(engine.reads).toBe(1);
});
