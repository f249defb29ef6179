import { useEffect, useRef } from "react";
import type { Changes, TaskId } from "../../api/generated";
import { lookAtWork } from "../../api/handEdits";
import { useRead } from "../../api/read";

const POLL_MS = 3000;

/** The whole task's changes. With `polls`, edits made by hand show within a few seconds. */
export function useChanges(task: TaskId, polls: boolean): Changes | undefined {
  const { data } = useRead("GetChanges", { task }, { fresh: true, everyMs: polls ? POLL_MS : undefined });
  const tree = data?.comparison?.to;
  const before = useRef(tree);
  // Other files may mean that the check is outdated.
  useEffect(() => {
    if (polls && tree !== before.current) void lookAtWork(task);
    before.current = tree;
  }, [task, tree, polls]);
  return data;
}
