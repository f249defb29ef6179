import { type FocusEvent, type RefObject, useEffect, useEffectEvent } from "react";
import type { Task } from "../../api/generated";
import { useStore } from "../../lib/store";
import { cursor, destination, displace, displaced, isFocusFree } from "./cursor";

/** The tasks that a lane has read, which start at `offset`. It asked for `limit`. */
export type Page = { offset: number; limit: number; tasks: Task[] };

type LaneView = {
  lane: string;
  count: number;
  scroller: RefObject<HTMLElement | null>;
  page: Page | undefined;
  /** The page is still that of an earlier search or scroll position. */
  isOutdated: boolean;
  isDrawn: (index: number) => boolean;
  scrollTo: (index: number) => void;
};

/** Keeps the cursor and the focus in a lane whose rows come and go. It returns the list's handler for the focus. */
export function useLaneCursor(view: LaneView): (event: FocusEvent<HTMLElement>) => void {
  const { lane, count, scroller, page, isOutdated, isDrawn } = view;
  const wanted = useStore(destination);
  const scrollTo = useEffectEvent(view.scrollTo);
  useEffect(() => {
    if (wanted?.lane === lane) scrollTo(wanted.index);
  }, [wanted, lane]);
  useEffect(() => {
    const box = scroller.current;
    if (!box || !page || isOutdated || wanted?.lane !== lane || destination.get() !== wanted) return;
    const own = box.querySelector(`[data-task="${wanted.task}"]`);
    const row = (
      own ?? box.querySelector(`[data-index="${Math.min(wanted.index, count - 1)}"]`)
    )?.querySelector("button");
    if (!row) return;
    destination.set(null);
    row.focus();
  });

  // The cursor stays with its task as that moves. For a moment two lanes can have it, so only news counts.
  useEffect(() => {
    const at = cursor.get();
    if (!at || !page) return;
    const task = displaced.get() ?? at.task;
    const index = page.tasks.findIndex(({ id }) => id === task);
    if (index >= 0) {
      const spot = { lane, index: index + page.offset, task };
      displaced.set(null);
      cursor.set(spot);
      if ((at.lane !== lane || at.task !== task) && isFocusFree()) destination.set(spot);
      return;
    }
    const isOnPage = at.lane === lane && at.index >= page.offset && at.index < page.offset + page.limit;
    if (isOnPage && !page.tasks.some(({ id }) => id === at.task)) displace();
  }, [page, lane]);

  // When the focused row goes, `lib/focus.ts` gives the focus to an item of the list, or to the list.
  return ({ target }) => {
    const at = cursor.get();
    if (!target.matches("ul, li") || at?.lane !== lane) return;
    if (at.index < count && !isDrawn(at.index)) {
      // It was only scrolled out of sight, so the cursor stays on it.
      scroller.current?.focus({ preventScroll: true });
      return;
    }
    if (!page?.tasks.some(({ id }) => id === at.task)) displace();
    destination.set(cursor.get());
  };
}
