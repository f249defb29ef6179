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

/** The task that has left from under the cursor. If it turns up before the user's next key or click, the cursor follows. */
export const displaced: Store<TaskId | null> = createStore<TaskId | null>(null);

/** Notes that the cursor's task is no longer at the cursor. */
export function displace(): void {
  const at = cursor.get();
  if (!at?.task) return;
  displaced.set(displaced.get() ?? at.task);
  cursor.set({ lane: at.lane, index: at.index });
}

/** Whether the focus can be moved to a row without taking it from something else that the user is doing. */
export function isFocusFree(): boolean {
  const active = document.activeElement;
  return !active || active === document.body || active.matches("[data-resting], .task-lane, .task-lane *");
}
