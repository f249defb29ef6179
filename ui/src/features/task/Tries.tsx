import { GitCompareArrows } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import type { Task, TaskDetail } from "../../api/generated";
import { useCommands } from "../../app/commands";
import { lazyDialog } from "../../app/lazy";
import { go } from "../../app/route";
import { Button } from "../../kit/Button";
import { Mark } from "../../kit/Mark";
import { useStore } from "../../lib/store";
import { activityBadge } from "../tasks/badges";
import { tryDialog } from "./copies";

const TryDialog = lazyDialog(() => import("./TryDialog").then((module) => module.TryDialog));
const CompareDialog = lazyDialog(() =>
  import("../compare/CompareDialog").then((module) => module.CompareDialog),
);

/** The other tries at a task's work, with the dialogs that start and compare them. */
export function Tries({ task }: { task: TaskDetail }): ReactNode {
  const [comparing, setComparing] = useState(false);
  const isTrying = useStore(tryDialog) === task.id;
  useEffect(() => () => tryDialog.set(null), []);
  const hasOthers = task.alternatives.length > 0;
  const compare = (): void => setComparing(true);
  useCommands(task.id, [
    hasOthers && { label: "Compare the tries…", icon: GitCompareArrows, also: "diff", onSelect: compare },
  ]);
  return (
    <>
      {hasOthers && (
        <section className="task-tries" aria-label="Other tries">
          <span className="faint">Other tries</span>
          {task.alternatives.map((other) => (
            <OtherTry key={other.id} task={other} />
          ))}
          <Button small icon={GitCompareArrows} onClick={compare}>
            Compare…
          </Button>
        </section>
      )}

      {isTrying && <TryDialog task={task} onClose={() => tryDialog.set(null)} />}
      {comparing && <CompareDialog task={task} onClose={() => setComparing(false)} />}
    </>
  );
}

function OtherTry({ task }: { task: Task }): ReactNode {
  const badge = activityBadge(task);
  return (
    <Button
      variant="quiet"
      small
      title={task.activity.message}
      onClick={() => go({ view: "task", task: task.id })}
    >
      <Mark badge={badge} />
      <span className="picker-value truncate">
        {task.id} {[task.assignee, task.model, task.effort].filter(Boolean).join(" · ")}
      </span>
      <span className="unseen">{badge.label}</span>
    </Button>
  );
}
