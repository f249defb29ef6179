import { useEffect, useEffectEvent, useRef } from "react";
import type { Changes, Comparison, TaskId } from "../../api/generated";
import { useRead } from "../../api/read";
import { SINCE_REVIEW, useScope, WHOLE, workOnScreen } from "./scope";

export type Shown = {
  scope: string;
  /** While another scope is being read, these are still of the last. */
  changes: Changes | undefined;
  isLoading: boolean;
  problem: unknown;
  /** What a review that ends now is of. An earlier run's diff is not enough for one. */
  reviewed: Comparison | undefined;
};

/** Reads the part of a task's changes that the user has chosen to see. */
export function useShownChanges(task: TaskId, whole: Changes | undefined): Shown {
  const chosen = useScope(task);
  const scope = chosen === SINCE_REVIEW && whole && !whole.last_review ? WHOLE : chosen;
  const isSince = scope === SINCE_REVIEW;
  const run = isSince || scope === WHOLE ? undefined : scope;
  const { data, error, isPlaceholderData, refetch } = useRead(
    "GetChanges",
    { task, run, since_review: isSince || undefined },
    { keep: true, brief: scope !== WHOLE },
  );

  // Only the whole is polled for edits made by hand.
  const tree = whole?.comparison?.to;
  const before = useRef(tree);
  const catchUp = useEffectEvent(() => isSince && refetch({ cancelRefetch: false }));
  useEffect(() => {
    if (before.current !== undefined && before.current !== tree) void catchUp();
    before.current = tree;
  }, [tree]);

  const ofRun = data?.comparison?.to === tree ? whole?.comparison : undefined;
  const reviewed = (run ? ofRun : data?.comparison) ?? undefined;
  const settled = isPlaceholderData ? undefined : reviewed;
  useEffect(() => {
    workOnScreen.set(settled);
    return () => workOnScreen.set(undefined);
  }, [settled]);
  return { scope, changes: data, isLoading: isPlaceholderData, problem: error, reviewed: settled };
}
