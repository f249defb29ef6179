// Which of a task's changes the Changes tab shows.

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
