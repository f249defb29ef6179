import type { TaskId } from "../../api/generated";
import { createStore, type Store } from "../../lib/store";

/** A row of the list, whose lane is `list`, or a card on the board, whose lane is its status. */
export type Spot = { lane: string; index: number; task?: TaskId };

/** Where the keyboard last was. Coming back from a task finds it there again. */
export const cursor: Store<Spot | null> = createStore<Spot | null>(null);

/** Where it is to go, once that row has been read and drawn. */
export const destination: Store<Spot | null> = createStore<Spot | null>(null);

/** `lanes` are those in view, in order, each with how many tasks it has. */
export function moved(
  from: Spot | null,
  lanes: [string, number][],
  across: number,
  down: number,
): Spot | null {
  const filled = lanes.filter(([, count]) => count > 0);
  const at = filled.findIndex(([lane]) => lane === from?.lane);
  const [lane, count] = filled[at < 0 ? 0 : at + across] ?? filled[at] ?? [];
  if (!lane || !count) return null;
  return { lane, index: from && at >= 0 ? Math.min(Math.max(from.index + down, 0), count - 1) : 0 };
}
