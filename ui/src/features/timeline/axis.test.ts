import { expect, test } from "vitest";
import { HOUR, MINUTE } from "../../lib/format";
import { layOut, place, ticks } from "./axis";

const minutes = (from, to) => ({ from: from * MINUTE, to: to * MINUTE });

test("a short wait stays to scale, and overlapping work counts once", () => {
  const axis = layOut(minutes(0, 20), [minutes(0, 8), minutes(4, 9), minutes(11, 20)]);
  expect(axis).toEqual([{ ...minutes(0, 20), start: 0, width: 1, shortened: false }]);
  expect(ticks(axis, 0.2).times).toEqual([0, 5, 10, 15].map((count) => count * MINUTE));
});

test("a night's wait is shortened, so that the work around it shows", () => {
  const axis = layOut(minutes(0, 608), [minutes(0, 8), minutes(600, 608)]);
  expect(axis.map(({ shortened }) => shortened)).toEqual([false, true, false]);
  expect([8, 304, 600, 608].map((at) => place(axis, at * MINUTE).toFixed(1))).toEqual([
    "0.4",
    "0.5",
    "0.6",
    "1.0",
  ]);
  expect(ticks(axis, 0.1).times).toContain(600 * MINUTE);
});

test("work keeps half of the axis among many waits, and no work at all breaks nothing", () => {
  const work = Array.from({ length: 30 }, (_, hour) => ({ from: hour * HOUR, to: hour * HOUR + MINUTE }));
  const real = layOut({ from: 0, to: 30 * HOUR }, work).filter(({ shortened }) => !shortened);
  expect(real.reduce((sum, { width }) => sum + width, 0)).toBeCloseTo(0.5);
  expect(place(layOut(minutes(0, 90), []), 45 * MINUTE)).toBe(0.5);
  expect(ticks(layOut(minutes(5, 5), []), 0.1).times).toEqual([]);
});
