// Nothing announces an edit made by hand, so the window asks at the moments when one is likely. Each look starts git.

import { coalesce } from "../lib/coalesce";
import type { TaskId } from "./generated";
import { query } from "./host";
import { cache } from "./read";

const LOOK_GAP_MS = 1000;

/** The engine announces what it finds. With no task, it looks at those that are ready for review. */
export async function lookAtWork(task?: TaskId): Promise<void> {
  // The user did not ask for it, and the next look makes up for one that fails.
  await query("LookAtWork", { task }).catch(() => {});
}

export const lookAtAllWork: () => void = coalesce(() => lookAtWork(), LOOK_GAP_MS);

export function reloadChanges(task: TaskId): Promise<void> {
  return cache.invalidateQueries({ queryKey: ["GetChanges", { task }] });
}
