import { GitCommitHorizontal, GitMerge, GitPullRequest, type LucideIcon, Trash2 } from "lucide-react";
import type { Changes, ReviewAction, Task } from "../../api/generated";
import type { Command } from "../../app/commands";

const OFFERS: Record<ReviewAction, { label: string; icon: LucideIcon; main?: boolean }> = {
  discard: { label: "Discard…", icon: Trash2 },
  pr: { label: "Pull request…", icon: GitPullRequest },
  commit: { label: "Commit…", icon: GitCommitHorizontal, main: true },
  merge: { label: "Merge…", icon: GitMerge, main: true },
};

const ITEM_LABELS: Partial<Record<ReviewAction, string>> = { discard: "Drop…", merge: "Land…" };

/** `main` marks the usual way to keep the work. */
type Offer = Command & { main?: boolean; disabled: boolean };

/** Turns the actions that the engine allows on the `whole` work into buttons. While it is `busy`, none can be used. */
export function offersFor(
  task: Task,
  whole: Changes | undefined,
  busy: boolean,
  open: (action: ReviewAction) => void,
): Offer[] {
  return (Object.keys(OFFERS) as ReviewAction[])
    .filter((action) => whole?.actions.includes(action))
    .map((action) => ({
      ...OFFERS[action],
      label: (task.is_item && ITEM_LABELS[action]) || OFFERS[action].label,
      disabled: busy || (action === "commit" && whole?.files.length === 0),
      // On a batch's item, the key merges the batch.
      shortcut: OFFERS[action].main && !task.is_item ? ("merge_work" as const) : undefined,
      onSelect: () => open(action),
    }));
}
