import { useEffect } from "react";
import { createStore, type Store, useStore } from "../lib/store";
import type * as Popups from "./popups";

export const loadedPopups: Store<typeof Popups | null> = createStore<typeof Popups | null>(null);

export function loadPopups(): void {
  if (!loadedPopups.get()) void import("./popups").then(loadedPopups.set);
}

/** Gives the popups once they are `wanted` and have loaded. */
export function usePopups(wanted: boolean): typeof Popups | null {
  useEffect(() => {
    if (wanted) loadPopups();
  }, [wanted]);
  const popups = useStore(loadedPopups);
  return wanted ? popups : null;
}
