// A time axis on which hours of waiting do not squeeze minutes of work out of sight.

import { DAY, HOUR, MINUTE, SECOND } from "../../lib/format";

export type Interval = { from: number; to: number };

/** A part of the axis. `start` and `width` are shares of the whole. A `shortened` one is not to scale. */
export type Stretch = Interval & { start: number; width: number; shortened: boolean };

/** No lull takes more of the axis than this share of the work's. */
const LULL_SHARE = 0.25;
const LULL_MIN_MS = 10 * SECOND;
const STEPS = [1, 2, 5, 10, 15, 30]
  .flatMap((count) => [count * SECOND, count * MINUTE])
  .concat(
    [1, 2, 3, 6, 12].map((count) => count * HOUR),
    DAY,
  )
  .sort((a, b) => a - b);

function merged(intervals: Interval[]): Interval[] {
  const joined: Interval[] = [];
  for (const { from, to } of intervals.toSorted((a, b) => a.from - b.from)) {
    const last = joined.at(-1);
    if (last && from <= last.to) last.to = Math.max(last.to, to);
    else joined.push({ from, to });
  }
  return joined;
}

export function layOut(whole: Interval, work: Interval[]): Stretch[] {
  const busy = merged(work);
  const worked = busy.reduce((sum, { from, to }) => sum + to - from, 0);
  const lullMax = Math.max(worked * LULL_SHARE, LULL_MIN_MS);
  const parts: (Interval & { shortened: boolean })[] = [];
  let [from, lullFrom] = [whole.from, whole.from];
  for (const next of [...busy, { from: whole.to, to: whole.to }]) {
    if (next.from - lullFrom > 2 * lullMax) {
      parts.push(
        { from, to: lullFrom, shortened: false },
        { from: lullFrom, to: next.from, shortened: true },
      );
      from = next.from;
    }
    lullFrom = next.to;
  }
  parts.push({ from, to: whole.to, shortened: false });

  // However many lulls there are, the work keeps at least half of the axis.
  const lulls = parts.filter(({ shortened }) => shortened).length;
  const lull = Math.min(lullMax, Math.max(worked, LULL_MIN_MS) / lulls);
  const size = ({ from, to, shortened }: (typeof parts)[number]): number => (shortened ? lull : to - from);
  const total = parts.reduce((sum, part) => sum + size(part), 0) || 1;
  let start = 0;
  return parts
    .filter(({ from, to }) => to > from)
    .map((part) => {
      const width = size(part) / total;
      start += width;
      return { ...part, start: start - width, width };
    });
}

/** Where a time is, from 0 to 1. */
export function place(axis: Stretch[], time: number): number {
  const stretch = axis.findLast(({ from }) => from <= time);
  if (!stretch) return 0;
  return stretch.start + stretch.width * Math.min((time - stretch.from) / (stretch.to - stretch.from), 1);
}

/** Round times, at least `gap` apart, and the step between them. Each stretch that is to scale starts with one. */
export function ticks(axis: Stretch[], gap: number): { times: number[]; step: number } {
  const real = axis.filter(({ shortened }) => !shortened);
  const [first] = real;
  const least = first ? ((first.to - first.from) / first.width) * gap : DAY;
  const step = STEPS.find((one) => one >= least) ?? Math.ceil(least / DAY) * DAY;
  const candidates = axis.slice(0, 1).map(({ from }) => from);
  for (const { from, to } of real) {
    candidates.push(from);
    for (let time = Math.ceil(from / step) * step; time < to; time += step) candidates.push(time);
  }
  const times: number[] = [];
  for (const time of candidates) {
    const [at, last] = [place(axis, time), times.at(-1)];
    if (at <= 1 - gap * 0.7 && (last === undefined || at - place(axis, last) >= gap * 0.999))
      times.push(time);
  }
  return { times, step };
}
