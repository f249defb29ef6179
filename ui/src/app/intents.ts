import { type Intent, openLogFolder } from "../api/host";
import { startTour } from "../features/tour/start";
import { createStore } from "../lib/store";
import { dialog, gateDialog, go, palette } from "./route";
import { attempt } from "./Toast";

type Items = Record<string, () => void>;

/** The items of the menu bar that apply to the selection. */
export const taskItems = createStore<Items>({});

const PLACES: Items = {
  inbox: () => go({ view: "inbox" }),
  tasks: () => go({ view: "tasks" }),
  chats: () => go({ view: "chats" }),
  automations: () => go({ view: "automations" }),
  agents: () => go({ view: "agents" }),
  usage: () => go({ view: "usage" }),
  settings: () => go({ view: "settings" }),
  shortcuts: () => go({ view: "settings", section: "Shortcuts" }),
  new_task: () => dialog.set("new-task"),
  new_batch: () => dialog.set("new-batch"),
  add_project: () => dialog.set("add-project"),
  palette: () => palette.set(""),
  tour: () => attempt(startTour),
  logs: () => attempt(openLogFolder),
};

/** Carries out what was asked in the tray, a notification or the menu bar. */
export function follow(intent: Intent): void {
  if (intent.kind === "task") {
    go({ view: "task", task: intent.task });
    gateDialog.set(intent.gate ? { gate: intent.gate } : null);
  } else if (intent.kind === "automation") {
    go({ view: "automations", automation: intent.name });
  } else if (!document.querySelector(".modal")) {
    (PLACES[intent.item] ?? taskItems.get()[intent.item])?.();
  }
}
