import { useEffect } from "react";
import type { CountTasks } from "../../api/generated";
import { attempt } from "../../app/Toast";
import { useShortcuts } from "../../lib/shortcuts";
import { useStore } from "../../lib/store";
import { cursor, destination, displace, displaced, isFocusFree, moved, type Spot } from "./cursor";
import { dropAnchor, extend, select, selectAll, selected, toggle } from "./selection";

/** The list, or a column of the board. */
export type LaneInfo = { name: string; count: number; query: CountTasks };

/**
 * Moves the cursor and selects by keyboard. `lanes` are those in view, once they are counted, and `all` lists their
 * tasks together. It returns the step to the next row.
 */
export function useCursorKeys(lanes: LaneInfo[] | undefined, all: CountTasks): () => void {
  const counts = (lanes ?? []).map(({ name, count }): [string, number] => [name, count]);
  const total = counts.reduce((sum, [, count]) => sum + count, 0);
  const here = (): Spot | null => destination.get() ?? cursor.get();
  const move = (across: number, down: number) => (): void => {
    dropAnchor();
    destination.set(moved(here(), counts, across, down));
  };
  const stretch = (down: number) => (): void => {
    const from = here();
    const to = moved(from, counts, 0, down);
    const lane = lanes?.find(({ name }) => name === to?.lane);
    destination.set(to);
    if (to && lane) attempt(() => extend(from, to, lane.query));
  };
  const at = useStore(cursor);
  useShortcuts({
    next_row: move(0, 1),
    previous_row: move(0, -1),
    column_left: move(-1, 0),
    column_right: move(1, 0),
    select_task: !!at && (() => toggle(at)),
    select_down: stretch(1),
    select_up: stretch(-1),
    select_all: total > 0 && (() => attempt(() => selectAll(all, total))),
    select_none: useStore(selected).size > 0 && (() => select([])),
  });

  // Coming back from a task finds the cursor where it was.
  useEffect(() => {
    const left = cursor.get();
    cursor.set(null);
    destination.set(left);
    const stopFollowing = (): void => displaced.set(null);
    stopFollowing();
    window.addEventListener("keydown", stopFollowing, true);
    window.addEventListener("pointerdown", stopFollowing, true);
    return () => {
      window.removeEventListener("keydown", stopFollowing, true);
      window.removeEventListener("pointerdown", stopFollowing, true);
    };
  }, []);

  // The cursor leaves a lane that has emptied, been folded or given way to the other layout.
  const spot = useStore(destination) ?? at;
  useEffect(() => {
    if (!lanes || !spot || lanes.some(({ name, count }) => name === spot.lane && count > 0)) return;
    cursor.set(spot);
    displace();
    const nearest = moved(spot, counts, 0, 0);
    cursor.set(nearest);
    destination.set(isFocusFree() ? nearest : null);
  });
  return move(0, 1);
}
