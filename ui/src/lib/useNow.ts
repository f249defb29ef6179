import { useEffect, useReducer } from "react";
import { useStore } from "./store";
import { chosenZone } from "./zone";

/** The time, rendering again every `everyMs` and when the time zone changes. */
export function useNow(everyMs: number): number {
  const [, tick] = useReducer((ticks: number) => ticks + 1, 0);
  useStore(chosenZone);
  useEffect(() => {
    const timer = setInterval(tick, everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return Date.now();
}
