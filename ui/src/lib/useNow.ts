import { useCallback, useSyncExternalStore } from "react";
import { useStore } from "./store";
import { chosenZone } from "./zone";

/** Everything with the same period shares one timer, so an idle window wakes as seldom as it can. */
const clocks = new Map<number, { timer: ReturnType<typeof setInterval>; listeners: Set<() => void> }>();

function onTick(everyMs: number, listener: () => void): () => void {
  const clock = clocks.get(everyMs) ?? {
    listeners: new Set(),
    timer: setInterval(() => {
      for (const tick of clock.listeners) tick();
    }, everyMs),
  };
  clocks.set(everyMs, clock);
  clock.listeners.add(listener);
  return () => {
    clock.listeners.delete(listener);
    if (clock.listeners.size > 0) return;
    clearInterval(clock.timer);
    clocks.delete(everyMs);
  };
}

/** Works out `read` every `everyMs`, and renders again only if its result or the time zone has changed. */
export function useClock<T extends string | number>(everyMs: number, read: (now: number) => T): T {
  useStore(chosenZone);
  const subscribe = useCallback((listener: () => void) => onTick(everyMs, listener), [everyMs]);
  return useSyncExternalStore(subscribe, () => read(Date.now()));
}

/** The time, rendering again every `everyMs`. */
export function useNow(everyMs: number): number {
  useClock(everyMs, (now) => Math.floor(now / everyMs));
  return Date.now();
}
