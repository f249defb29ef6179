// The tasks that are selected in the list or on the board, to be acted on together.

import type { CountTasks, TaskId } from "../../api/generated";
import { query as ask } from "../../api/host";
import { announce } from "../../app/Toast";
import { createStore, type Store } from "../../lib/store";
import type { Spot } from "./cursor";

/** Each one is read and listed before it is acted on, so one step selects no more. */
const SELECTED_MAX = 200;

export const selected: Store<ReadonlySet<TaskId>> = createStore<ReadonlySet<TaskId>>(new Set());

/** Where a range starts, and what was selected before it. */
type Anchor = { spot: Spot; others: ReadonlySet<TaskId> };

const anchor = createStore<Anchor | null>(null);

/** The read of tasks to select that is under way. Any later change to the selection overtakes it. */
let latest: object | null = null;

export function select(tasks: Iterable<TaskId>): void {
  latest = null;
  anchor.set(null);
  selected.set(new Set(tasks));
}

export function deselect(tasks: TaskId[]): void {
  select([...selected.get()].filter((task) => !tasks.includes(task)));
}

export function toggle(spot: Spot): void {
  if (!spot.task) return;
  const tasks = new Set(selected.get());
  if (!tasks.delete(spot.task)) tasks.add(spot.task);
  select(tasks);
  anchor.set({ spot, others: tasks });
}

/** Makes the next range start at the cursor. */
export function dropAnchor(): void {
  anchor.set(null);
}

/**
 * Selects from the anchor, or else from `from`, as far as `to`. `query` lists the lane of `to`. The range is read from
 * the engine, as most of a long one is not drawn.
 */
export async function extend(from: Spot | null, to: Spot, query: CountTasks): Promise<void> {
  const held = anchor.get();
  const start =
    held?.spot.lane === to.lane ? held : { spot: from?.lane === to.lane ? from : to, others: selected.get() };
  anchor.set(start);
  const offset = Math.min(start.spot.index, to.index);
  await selectListed(query, offset, Math.abs(start.spot.index - to.index) + 1, start.others);
}

export function selectAll(query: CountTasks, total: number): Promise<void> {
  dropAnchor();
  return selectListed(query, 0, total, new Set());
}

async function selectListed(
  query: CountTasks,
  offset: number,
  length: number,
  others: ReadonlySet<TaskId>,
): Promise<void> {
  const read = ask("ListTasks", { ...query, offset, limit: Math.min(length, SELECTED_MAX) });
  latest = read;
  const tasks = await read;
  if (latest !== read) return;
  selected.set(new Set([...others, ...tasks.map(({ id }) => id)]));
  if (length > SELECTED_MAX) announce(`Only the first ${SELECTED_MAX} of these are selected.`);
}
