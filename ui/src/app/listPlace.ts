import { useEffect, useEffectEvent } from "react";
import { createStore } from "../lib/store";
import { type Route, route } from "./route";

type List = Route["view"];

/** The row that the keyboard was last on, while the user is in its list or on a page opened from it. */
const place = createStore<{ list: List; id: string; index: number } | null>(null);

route.subscribe(() => {
  const { view } = route.get();
  if (view !== "task" && view !== place.get()?.list) place.set(null);
});

/**
 * On the way back to a list, focuses the row that it was left from, or the one that took its place. `ids` are the
 * `data-row`s on screen, once they are there. Each row calls the result when it takes the focus.
 */
export function useListPlace(list: List, ids: string[] | undefined): (id: string) => void {
  const restore = useEffectEvent(() => {
    const last = place.get();
    if (!ids || last?.list !== list) return;
    const id = ids.includes(last.id) ? last.id : (ids[last.index] ?? ids.at(-1));
    const rows = [...document.querySelectorAll<HTMLElement>("[data-row]")];
    rows
      .find((row) => row.dataset.row === id)
      ?.querySelector<HTMLElement>("[data-row-focus]")
      ?.focus();
  });
  const isShown = ids !== undefined;
  useEffect(() => {
    if (isShown) restore();
  }, [isShown]);
  return (id) => place.set({ list, id, index: ids?.indexOf(id) ?? 0 });
}
