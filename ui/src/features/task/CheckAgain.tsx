import type { ReactNode } from "react";
import type { Action } from "../../api/action";
import type { Task } from "../../api/generated";
import { command } from "../../api/host";
import { Button } from "../../kit/Button";
import { isHeld } from "../warnings/words";

type Props = { task: Task; action: Action; held?: boolean };

export function CheckAgain({ task, action, held }: Props): ReactNode {
  if (!task.actions.includes("check") || isHeld(task)) return null;
  return (
    <Button
      variant={task.evidence_outdated || task.batch ? "plain" : "quiet"}
      held={held}
      onClick={() => action.run(() => command("CheckTask", { task: task.id }))}
    >
      Check again
    </Button>
  );
}
