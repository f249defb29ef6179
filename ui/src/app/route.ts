import type { RunId, TaskId } from "../api/generated";
import { createStore } from "../lib/store";

export type Route =
  | { view: "inbox" }
  | { view: "tasks"; project?: string }
  /** With `run`, that run's transcript is open in place of the thread; with `changes`, the diff. */
  | { view: "task"; task: TaskId; run?: RunId; changes?: boolean }
  | { view: "agents"; runtime?: string }
  | { view: "usage" }
  | { view: "settings"; section?: string };

export const route = createStore<Route>({ view: "tasks" });

/** The dialogs that can be opened from anywhere. */
export const dialog = createStore<"new-task" | "add-project" | null>(null);

/** `focus` is set when the user has already said which way they lean. */
export type GateRequest = { gate: string; focus?: "approve" | "note" };

export const gateDialog = createStore<GateRequest | null>(null);

/** Where the open task was reached from. */
let list: Route = route.get();

export function go(next: Route): void {
  if (next.view === "tasks" || next.view === "inbox") list = next;
  route.set(next);
}

export function backToList(): void {
  go(list);
}

export function listView(): Route["view"] {
  return list.view;
}
