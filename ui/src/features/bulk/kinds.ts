// What can be done to several tasks at once.

import { Archive, ArchiveRestore, Bot, CircleStop, GitMerge, type LucideIcon } from "lucide-react";
import type { TaskId } from "../../api/generated";
import type { Command } from "../../app/commands";
import type { Shortcut } from "../../lib/shortcutTable";
import { createStore, type Store } from "../../lib/store";

export type BulkKind = "stop" | "archive" | "restore" | "assign" | "merge";

export type BulkRequest = { kind: BulkKind; tasks: TaskId[] };

export const KINDS: Record<BulkKind, { verb: string; done: string; icon: LucideIcon; shortcut: Shortcut }> = {
  stop: { verb: "Stop", done: "Stopped", icon: CircleStop, shortcut: "stop" },
  archive: { verb: "Archive", done: "Archived", icon: Archive, shortcut: "archive_tasks" },
  restore: { verb: "Restore", done: "Restored", icon: ArchiveRestore, shortcut: "archive_tasks" },
  assign: { verb: "Assign", done: "Assigned", icon: Bot, shortcut: "assign_tasks" },
  merge: { verb: "Merge", done: "Merged", icon: GitMerge, shortcut: "merge_tasks" },
};

/** What the user is about to do to the selection. */
export const bulkDialog: Store<BulkRequest | null> = createStore<BulkRequest | null>(null);

export type BulkCommand = Command & { kind: BulkKind; shortcut: Shortcut };

/** Each opens the dialog. The oldest task goes first, as later ones may build on it. */
export function bulkCommands(selection: Iterable<TaskId>, archived: boolean): BulkCommand[] {
  const tasks = [...selection].sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  const kinds: BulkKind[] = archived ? ["restore"] : ["stop", "assign", "merge", "archive"];
  return kinds.map((kind) => ({
    kind,
    label: `${KINDS[kind].verb} ${tasks.length === 1 ? tasks[0] : `${tasks.length} tasks`}…`,
    icon: KINDS[kind].icon,
    shortcut: KINDS[kind].shortcut,
    also: "selected",
    onSelect: () => bulkDialog.set({ kind, tasks }),
  }));
}
