import type { Priority, TaskId } from "../../api/generated";
import { createStore, type Store, savedText, useStore } from "../../lib/store";
import type { Chosen } from "../loops/LoopOptions";

/** The text of the task being written, shared by the dialog and the first-launch page. */
export const taskDraft: Store<string> = savedText("draft:new-task");

export const TASK_PLACEHOLDER = "What should the agent do?";

export type Start = "now" | "later" | "backlog";

type Options = {
  project: string;
  agent: string | null;
  priority: Priority;
  model: string;
  start: Start;
  when: string;
  settings: Chosen;
  ask: boolean;
  after: TaskId[];
};

/** What has been chosen for it. Like its text, it outlasts the dialog. */
const options = createStore<Partial<Options>>({});

export function useOption<K extends keyof Options>(
  key: K,
): [Options[K] | undefined, (value: Options[K]) => void] {
  return [useStore(options)[key], (value) => options.set({ ...options.get(), [key]: value })];
}

export function clearOptions(): void {
  options.set({});
}
