// What the Changes tab shows, for the parts of a task's page that depend on it.

import type { Comparison, TaskId } from "../../api/generated";
import { createStore, type Store, useStore } from "../../lib/store";

export const WHOLE = "";
export const SINCE_REVIEW = "since";

/** `WHOLE`, `SINCE_REVIEW` or a run's id. A task keeps its choice for as long as the window is open. */
const scopes = createStore<Partial<Record<TaskId, string>>>({});

export function useScope(task: TaskId): string {
  return useStore(scopes)[task] ?? WHOLE;
}

export function setScope(task: TaskId, scope: string): void {
  scopes.set({ ...scopes.get(), [task]: scope });
}

/** The work that the Changes tab shows, while sending comments would count as a review of it. */
export const workOnScreen: Store<Comparison | undefined> = createStore<Comparison | undefined>(undefined);

/** A long diff has been scrolled, so the task's head gives it room. A `:has()` rule would restyle the diff at each scroll. */
export const diffFills: Store<boolean> = createStore(false);
