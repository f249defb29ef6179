import { ArrowRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { TaskId } from "../../api/generated";
import { useRead } from "../../api/read";
import { useCommands } from "../../app/commands";
import { go } from "../../app/route";
import { announce } from "../../app/Toast";
import { IconButton } from "../../kit/Button";
import { hint, useShortcuts } from "../../lib/shortcuts";
import { neighbours } from "../batch/order";

/** Goes round the tasks that are ready for review, in the order of Needs you. */
export function NextTask({ task }: { task: TaskId }): ReactNode {
  const inbox = useRead("GetInbox", {}).data;
  const ready = inbox?.flatMap((item) => (item.kind === "review" && item.task ? [item.task.id] : [])) ?? [];
  // Once it is merged, the task has left the list, and the one that took its place is next.
  const at = ready.indexOf(task);
  const [was, setWas] = useState(0);
  if (at >= 0 && at !== was) setWas(at);
  const others = ready.filter((id) => id !== task);
  const { previous = others.at(-1), next = others[0] } = neighbours(ready, task, was);

  const show = (other: TaskId | undefined) => (): void => {
    if (other) go({ view: "task", task: other, changes: true });
    else if (inbox) announce("No other task is ready for review.");
  };
  useShortcuts({ next_item: show(next), previous_item: show(previous) });
  useCommands(task, [
    !!next && {
      label: "Review the next task",
      icon: ArrowRight,
      shortcut: "next_item",
      onSelect: show(next),
    },
  ]);
  const title = `Review ${next}, the next of ${others.length.toLocaleString()} more`;
  return (
    <IconButton
      icon={ArrowRight}
      label="Next task to review"
      title={next && hint(title, "next_item")}
      disabled={!next}
      onClick={show(next)}
    />
  );
}
