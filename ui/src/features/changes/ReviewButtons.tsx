import type { ReactNode } from "react";
import type { TaskId } from "../../api/generated";
import { useRead } from "../../api/read";
import { go, route } from "../../app/route";
import { Button } from "../../kit/Button";
import { useStore } from "../../lib/store";

type Props = { task: TaskId; variant: "primary" | "plain"; held?: boolean; onDone: () => void };

/** Finished work leads to its changes, if it made any. */
export function ReviewButtons({ task, variant, held, onDone }: Props): ReactNode {
  const at = useStore(route);
  const { data: runs, isPending } = useRead("ListRuns", { task });
  if (isPending) return null;
  const changed = runs?.some((run) => run.files_changed);
  const there = at.view === "task" && at.changes;
  return (
    <>
      <Button variant={changed ? (there ? "plain" : "quiet") : variant} held={held} onClick={onDone}>
        Mark done
      </Button>
      {changed && !there && (
        <Button variant={variant} held={held} onClick={() => go({ view: "task", task, changes: true })}>
          Review changes
        </Button>
      )}
    </>
  );
}
