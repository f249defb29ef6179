import type { Changes, ReviewAction, RunId, Task, TaskId, Warning } from "../api/generated";
import { createStore } from "../lib/store";

export type Route =
  | { view: "inbox" }
  | { view: "tasks"; project?: string }
  /**
   * With `run`, that run's transcript is open in place of the thread; with `changes`, the diff.
   * A batch opens on its report, and shows its thread only with `thread`.
   */
  | { view: "task"; task: TaskId; run?: RunId; changes?: boolean; thread?: boolean }
  | { view: "chats" }
  | { view: "automations"; automation?: string }
  | { view: "agents"; runtime?: string }
  | { view: "usage" }
  | { view: "settings"; section?: string; project?: string };

export const route = createStore<Route>({ view: "tasks" });

/** The dialogs that can be opened from anywhere. All but the first three show only on their own page. */
export type Dialog =
  "new-task" | "new-batch" | "add-project" | "new-agent" | "new-team" | "new-skill" | "new-automation";

export const dialog = createStore<Dialog | null>(null);

/** What the command palette opens with, while it is open. */
export const palette = createStore<string | null>(null);

/** `focus` is set when the user has already said which way they lean. */
export type GateRequest = { gate: string; focus?: "approve" | "note" };

export const gateDialog = createStore<GateRequest | null>(null);

/** The task whose work the user is about to stop by archiving it. */
export const archiveDialog = createStore<TaskId | null>(null);

export type UnmergedWork = { task: TaskId; changes: Changes };

/** The work of a task that the user is about to mark done. */
export const doneDialog = createStore<UnmergedWork | null>(null);

/** A dialog that a task's Changes tab, or a batch's report, is to open, as soon as it shows. */
export const reviewDialog = createStore<{ task: TaskId; action: ReviewAction } | null>(null);

/** The warning that a task's diff is to scroll to, as soon as it shows. */
export const soughtWarning = createStore<Warning | null>(null);

/** The item that the keyboard is on in a batch's report. While it is set, Esc on an item leads back there. */
export const reportCursor = createStore<{ batch: TaskId; item: TaskId } | null>(null);

type List = Extract<Route, { view: "inbox" | "tasks" | "chats" | "automations" }>;

/** Where the open task was reached from. */
let list: List = { view: "tasks" };

export function go(next: Route): void {
  if (next.view === "tasks" || next.view === "inbox" || next.view === "chats" || next.view === "automations")
    list = next;
  if (next.view !== "task") reportCursor.set(null);
  soughtWarning.set(null);
  route.set(next);
}

/** Where a task's page leads back to: where it was reached from, unless it is not listed there. */
export function listOf(task: Task | undefined): List {
  if (!task || list.view === "inbox") return list;
  if (task.kind === "chat") return { view: "chats" };
  if (task.automation && (task.kind === "run_only" || list.view === "automations")) {
    return { view: "automations", automation: task.automation };
  }
  return list.view === "tasks" ? list : { view: "tasks" };
}
