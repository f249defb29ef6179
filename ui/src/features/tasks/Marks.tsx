import { Layers } from "lucide-react";
import type { ReactNode } from "react";
import type { Task } from "../../api/generated";
import { count } from "../../lib/format";
import { PullRequestMark } from "../github/PullRequestMark";
import { WarningMark } from "../warnings/Warnings";

/** What a row or a card says beside a task's name: its strong warnings, its pull request, and its part in a batch. */
export function Marks({ task }: { task: Task }): ReactNode {
  const { batch, is_item, parent } = task;
  const label = batch
    ? `A batch: ${batch.landed} of ${count(batch.items, "item")} landed`
    : `An item of the batch ${parent}`;
  return (
    <>
      <WarningMark task={task} />
      <PullRequestMark task={task} />
      {(batch || is_item) && (
        <span
          className="task-mark figure"
          data-tone={batch ? "accent" : "neutral"}
          role="img"
          aria-label={label}
          title={label}
        >
          <Layers />
          {batch ? `${batch.landed}/${batch.items}` : parent}
        </span>
      )}
    </>
  );
}
