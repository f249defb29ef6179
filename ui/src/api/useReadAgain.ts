import { useEffect, useEffectEvent, useRef } from "react";
import { MINUTE } from "../lib/format";
import { useClock } from "../lib/useNow";

/** In every time zone, midnight falls on a quarter of an hour. */
export const QUARTER_HOUR = 15 * MINUTE;

/** Calls `read` soon after the clock passes each multiple of `periodMs`, for a reply that time alone changes. */
export function useReadAgain(periodMs: number, read: () => unknown): void {
  // It shares the timer of the relative times, so it adds no wake-up of its own.
  const periodStart = useClock(MINUTE / 2, (now) => now - (now % periodMs));
  const last = useRef(periodStart);
  const onPeriod = useEffectEvent(read);
  useEffect(() => {
    if (periodStart > last.current) onPeriod();
    last.current = periodStart;
  }, [periodStart]);
}
