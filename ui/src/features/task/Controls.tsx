import {
  Archive,
  ArchiveRestore,
  CirclePause,
  CircleStop,
  MessageSquarePlus,
  Play,
  RefreshCcwDot,
  StepForward,
  Trash2,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Action } from "../../api/action";
import type { Run, Task } from "../../api/generated";
import { command } from "../../api/host";
import { backToList } from "../../app/route";
import { ActionMenu } from "../../kit/ActionMenu";
import { Button } from "../../kit/Button";
import { FormModal } from "../../kit/Modal";
import { isActive } from "../runs/looks";
import { messageDraft } from "../thread/Composer";
import { isStoppable } from "./actions";

type Props = { task: Task; runs: Run[]; action: Action };

export function Controls({ task: { id: task, archived, activity }, runs, action }: Props): ReactNode {
  const [deleting, setDeleting] = useState(false);
  const sends = (work: () => Promise<unknown>) => (): void => action.run(work);
  const start = (fresh: boolean): (() => void) => sends(() => command("StartTask", { task, fresh }));
  const underWay = runs.some(isActive);

  const startable = !underWay && !archived;
  return (
    <>
      {underWay && activity.state !== "paused" && (
        <Button
          icon={CirclePause}
          title="Let the current run finish, and start no other"
          onClick={sends(() => command("PauseTask", { task }))}
        >
          Pause
        </Button>
      )}
      {isStoppable(activity, runs) && (
        <Button
          icon={CircleStop}
          title="End the work now"
          onClick={sends(() => command("StopTask", { task }))}
        >
          Stop
        </Button>
      )}
      <ActionMenu
        label="More actions"
        entries={[
          startable && { label: "Start", icon: Play, onSelect: start(false) },
          startable && { label: "Start in a new session", icon: RefreshCcwDot, onSelect: start(true) },
          !archived &&
            runs.length > 0 && {
              label: "Resume",
              icon: StepForward,
              onSelect: sends(() => command("ResumeTask", { task })),
            },
          startable &&
            runs.length > 0 && {
              label: "New thread",
              icon: MessageSquarePlus,
              onSelect: sends(() => command("NewThread", { task })),
            },
          {
            label: archived ? "Restore from the archive" : "Archive",
            icon: archived ? ArchiveRestore : Archive,
            onSelect: sends(() => command("EditTask", { task, archived: !archived })),
          },
          { label: "Delete…", icon: Trash2, danger: true, onSelect: () => setDeleting(true) },
        ]}
      />
      {deleting && (
        <FormModal
          title={`Delete ${task}?`}
          submit="Delete task"
          danger
          onClose={() => setDeleting(false)}
          onSubmit={async () => {
            await command("DeleteTask", { task });
            messageDraft(task).set("");
            backToList();
          }}
        >
          <p>
            Its runs stop, and its text, thread and transcripts are removed for good. Its spend stays in the
            usage totals.
          </p>
        </FormModal>
      )}
    </>
  );
}
