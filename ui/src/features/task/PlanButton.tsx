import { type ReactNode, useState } from "react";
import type { TaskId } from "../../api/generated";
import { lazyDialog } from "../../app/lazy";
import { go, route } from "../../app/route";
import { Button } from "../../kit/Button";
import { useStore } from "../../lib/store";

const PlanDialog = lazyDialog(() => import("./PlanDialog").then((module) => module.PlanDialog));

type Props = { task: TaskId; variant: "primary" | "plain"; held?: boolean };

/** Leads to a proposed plan: its tab on the task's own page, and a dialog anywhere else. */
export function PlanButton({ task, variant, held }: Props): ReactNode {
  const at = useStore(route);
  const [open, setOpen] = useState(false);
  const isOwnPage = at.view === "task" && at.task === task;
  if (isOwnPage && !at.thread && !at.changes && !at.run) return null;
  return (
    <>
      <Button
        variant={variant}
        held={held}
        onClick={() => (isOwnPage ? go({ view: "task", task }) : setOpen(true))}
      >
        {isOwnPage ? "Review the plan" : "Review the plan…"}
      </Button>
      {open && <PlanDialog task={task} onClose={() => setOpen(false)} />}
    </>
  );
}
