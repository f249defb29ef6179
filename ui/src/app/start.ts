import type { Change } from "../api/generated";
import { lookAtAllWork } from "../api/handEdits";
import { subscribe } from "../api/host";
import { applyChanges } from "../api/live";
import { readAhead } from "../api/read";
import { followZone } from "../features/settings/zone";
import { readTasksAhead } from "../features/tasks/TasksPage";
import { follow } from "./intents";
import { go, route } from "./route";
import { InboxPage } from "./screens";

function onChanges(changes: Change[]): void {
  applyChanges(changes);
  // It comes when an engine comes back.
  if (changes.some(({ kind }) => kind === "everything")) lookAtAllWork();
}

/** Someone who comes back first sees what needs them, unless they have asked for another place. */
async function greet(isUnmoved: () => boolean): Promise<void> {
  const inbox = await readAhead("GetInbox", {});
  if (!inbox?.length) return;
  await Promise.all([InboxPage.preload(), readAhead("GetNews", {})]);
  if (isUnmoved()) go({ view: "inbox" });
}

/** Connects to the engine, and reads all that the first screen shows at once, so that it is drawn only once. */
export async function start(): Promise<void> {
  const first = route.get();
  await Promise.all([
    subscribe(onChanges, follow),
    readTasksAhead(),
    greet(() => route.get() === first),
    followZone(),
    readAhead("GetStatus", {}),
    readAhead("ListProjects", {}),
    readAhead("ListAgents", {}),
    readAhead("ListTeams", {}),
  ]);
}
