import type { RunId, TaskId } from "../api/generated";
import { createStore } from "../lib/store";

export type Route =
  | { view: "tasks"; project?: string }
  /** With `run`, that run's transcript is open in place of the thread. */
  | { view: "task"; task: TaskId; run?: RunId }
  | { view: "agents"; runtime?: string }
  | { view: "usage" }
  | { view: "settings" };

export const route = createStore<Route>({ view: "tasks" });

/** The dialogs that can be opened from anywhere. */
export const dialog = createStore<"new-task" | "add-project" | null>(null);

let listProject: string | undefined;

export function go(next: Route): void {
  if (next.view === "tasks") listProject = next.project;
  route.set(next);
}

export function backToList(): void {
  go({ view: "tasks", project: listProject });
}
