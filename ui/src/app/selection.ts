import { useEffect } from "react";
import type { RunId, TaskId } from "../api/generated";
import { createStore } from "../lib/store";

/** What the Run menu acts on. Without a run or a gate, the task's latest run and its oldest gate. */
export type Selection = { task: TaskId; run?: RunId; gate?: string };

/** The row that the keyboard is on. */
export const selectedRow = createStore<Selection | null>(null);

export function useSelectRow(task: TaskId | undefined, gate?: string): void {
  useEffect(() => {
    selectedRow.set(task ? { task, gate } : null);
    return () => selectedRow.set(null);
  }, [task, gate]);
}
