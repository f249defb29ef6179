import {
  Archive,
  ArchiveRestore,
  CirclePause,
  CircleStop,
  ListPlus,
  MessageSquarePlus,
  Play,
  RefreshCcwDot,
  SlidersHorizontal,
  SquareTerminal,
  StepForward,
  Trash2,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Action } from "../../api/action";
import type { Run, Task } from "../../api/generated";
import { command, takeOver } from "../../api/host";
import { useCommands } from "../../app/commands";
import { go, listOf } from "../../app/route";
import { ActionMenu, type MenuEntry } from "../../kit/ActionMenu";
import { Button, IconButton } from "../../kit/Button";
import { FormModal } from "../../kit/Modal";
import { isActive } from "../runs/looks";
import { TaskSettings } from "../settings/TaskSettings";
import { messageDraft } from "../thread/Composer";
import { isPausable, isStoppable } from "./actions";
import { openActions } from "./open";

type Props = { task: Task; runs: Run[]; action: Action };

export function Controls({ task: whole, runs, action }: Props): ReactNode {
  const { id: task, archived, activity, kind } = whole;
  const [dialog, setDialog] = useState<"delete" | "settings">();
  const close = (): void => setDialog(undefined);
  const sends = (work: () => Promise<unknown>) => (): void => action.run(work);
  const start = (fresh: boolean): (() => void) => sends(() => command("StartTask", { task, fresh }));
  const underWay = runs.some(isActive);

  const closed = whole.status === "done" || whole.status === "cancelled";
  const startable = !underWay && !archived;
  const canTakeOver =
    runs.some((run) => run.started_at) && !archived && !closed && !whole.taken_over && !whole.practice;
  const opens = openActions(whole, runs);
  const editor = opens.find(({ name }) => name === "editor");
  const keep = sends(() => command("KeepAsTask", { task }));
  const entries: (MenuEntry | false)[] = [
    startable && { label: "Start", icon: Play, onSelect: start(false) },
    startable && { label: "Start fresh", icon: RefreshCcwDot, onSelect: start(true) },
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
    { label: "Settings for this task…", icon: SlidersHorizontal, onSelect: () => setDialog("settings") },
    {
      label: archived ? "Restore from the archive" : "Archive",
      icon: archived ? ArchiveRestore : Archive,
      onSelect: sends(() => command("EditTask", { task, archived: !archived })),
    },
    { label: "Delete…", icon: Trash2, danger: true, onSelect: () => setDialog("delete") },
  ];
  useCommands(task, [
    canTakeOver && { label: "Take over", icon: SquareTerminal, onSelect: sends(() => takeOver(task)) },
    kind !== "task" && { label: "Make it a task", icon: ListPlus, onSelect: keep },
    ...entries.map((entry) => entry && { ...entry, rare: true }),
  ]);
  return (
    <>
      {canTakeOver && (
        <Button
          variant="quiet"
          icon={SquareTerminal}
          title="Stop the run, and go on yourself in the agent’s own CLI"
          onClick={sends(() => takeOver(task))}
        >
          Take over
        </Button>
      )}
      {isPausable(activity, runs) && (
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
      {kind !== "task" && (
        <Button icon={ListPlus} title="Put it in Tasks, with its thread and session" onClick={keep}>
          Make it a task
        </Button>
      )}
      {editor && (
        <IconButton
          icon={editor.icon}
          label={editor.label}
          title={`${editor.label} (${editor.keys})`}
          onClick={editor.onSelect}
        />
      )}
      <ActionMenu label="More actions" entries={[...opens, ...entries]} />
      {dialog === "settings" && <TaskSettings task={task} onClose={close} />}
      {dialog === "delete" && (
        <FormModal
          title={kind === "chat" ? "Delete this chat?" : `Delete ${task}?`}
          submit={kind === "chat" ? "Delete chat" : "Delete task"}
          danger
          onClose={close}
          onSubmit={async () => {
            await command("DeleteTask", { task });
            messageDraft(task).set("");
            go(listOf(whole));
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
