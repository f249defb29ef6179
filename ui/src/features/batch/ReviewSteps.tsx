import { ChevronDown, ChevronUp } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Task, TaskId } from "../../api/generated";
import { useRead } from "../../api/read";
import { go, reportCursor, reviewDialog } from "../../app/route";
import { IconButton } from "../../kit/Button";
import { hint, useShortcuts } from "../../lib/shortcuts";
import { canDrop } from "./ItemRow";
import { neighbours, toReview } from "./order";

/** Steps from one item's diff to the next, in the order of the batch's report. */
export function ReviewSteps({ task, batch }: { task: Task; batch: TaskId }): ReactNode {
  const data = useRead("GetReport", { task: batch }).data;
  const items = data?.batch ? toReview(data.batch) : [];
  const at = items.indexOf(task.id);
  const [was, setWas] = useState(0);
  if (at >= 0 && at !== was) setWas(at);
  const { previous, next } = neighbours(items, task.id, was);
  const show = (item: TaskId | undefined) => (): void => {
    if (!item) return;
    reportCursor.set({ batch, item });
    go({ view: "task", task: item, changes: true });
  };
  useShortcuts({
    next_item: show(next),
    previous_item: show(previous),
    drop_item: () => {
      if (!canDrop(task)) return;
      go({ view: "task", task: task.id, changes: true });
      reviewDialog.set({ task: task.id, action: "discard" });
    },
    merge_work: () => {
      go({ view: "task", task: batch });
      if (data?.task.batch?.unmerged) reviewDialog.set({ task: batch, action: "merge" });
    },
  });
  if (items.length === 0) return null;
  return (
    <nav className="review-steps" aria-label="Items of the batch">
      {at >= 0 && (
        <span className="figure faint">
          {at + 1} of {items.length}
        </span>
      )}
      <IconButton
        icon={ChevronUp}
        label="Previous item"
        title={hint("Previous item", "previous_item")}
        disabled={!previous}
        onClick={show(previous)}
      />
      <IconButton
        icon={ChevronDown}
        label="Next item"
        title={hint("Next item", "next_item")}
        disabled={!next}
        onClick={show(next)}
      />
    </nav>
  );
}
