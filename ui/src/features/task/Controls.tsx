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
import type { Run, Task, TaskAction } from "../../api/generated";
import { command, takeOver } from "../../api/host";
import { useCommands } from "../../app/commands";
import { go, listOf } from "../../app/route";
import { ActionMenu, type MenuEntry } from "../../kit/ActionMenu";
import { Button, IconButton } from "../../kit/Button";
import { FormModal } from "../../kit/Modal";
import { hint } from "../../lib/shortcuts";
import { TaskSettings } from "../settings/TaskSettings";
import { messageDraft } from "../thread/message";
import { checks, toggleArchived } from "./actions";
import { copies } from "./copies";
import { openActions } from "./open";

type Props = { task: Task; runs: Run[]; action: Action };

export function Controls({ task: whole, runs, action }: Props): ReactNode {
  const { id: task, archived, kind } = whole;
  const [dialog, setDialog] = useState<"delete" | "settings">();
  const close = (): void => setDialog(undefined);
  const sends = (work: () => Promise<unknown>) => (): void => action.run(work);
  const start = (fresh: boolean): (() => void) => sends(() => command("StartTask", { task, fresh }));
  const allows = (name: TaskAction): boolean => whole.actions.includes(name);
  const canTakeOver = allows("take_over");
  const opens = openActions(whole, runs);
  const editor = opens.find(({ name }) => name === "editor");
  const keep = sends(() => command("KeepAsTask", { task }));
  const entries: (MenuEntry | false)[] = [
    allows("start") && { label: "Start", icon: Play, onSelect: start(false) },
    allows("start") && { label: "Start fresh", icon: RefreshCcwDot, onSelect: start(true) },
    allows("resume") && {
      label: "Resume",
      icon: StepForward,
      onSelect: sends(() => command("ResumeTask", { task })),
    },
    allows("new_thread") && {
      label: "New thread",
      icon: MessageSquarePlus,
      onSelect: sends(() => command("NewThread", { task })),
    },
    ...copies(whole),
    { label: "Settings for this task…", icon: SlidersHorizontal, onSelect: () => setDialog("settings") },
    {
      label: archived ? "Restore from the archive" : "Archive",
      icon: archived ? ArchiveRestore : Archive,
      onSelect: sends(() => toggleArchived(whole)),
    },
    allows("delete") && { label: "Delete…", icon: Trash2, danger: true, onSelect: () => setDialog("delete") },
  ];
  useCommands(task, [
    canTakeOver && { label: "Take over", icon: SquareTerminal, onSelect: sends(() => takeOver(task)) },
    allows("keep_as_task") && { label: "Make it a task", icon: ListPlus, onSelect: keep },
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
      {allows("pause") && (
        <Button
          icon={CirclePause}
          title="Let the current run finish, and start no other"
          onClick={sends(() => command("PauseTask", { task }))}
        >
          Pause
        </Button>
      )}
      {allows("stop") && (
        <Button
          icon={CircleStop}
          title="End the work now"
          onClick={sends(() => command("StopTask", { task }))}
        >
          Stop
        </Button>
      )}
      {allows("keep_as_task") && (
        <Button icon={ListPlus} title="Put it in Tasks, with its thread and session" onClick={keep}>
          Make it a task
        </Button>
      )}
      {editor && (
        <IconButton
          icon={editor.icon}
          label={editor.label}
          title={hint(editor.label, "editor")}
          onClick={editor.onSelect}
        />
      )}
      <ActionMenu label="More actions" entries={[...opens, ...checks(whole), ...entries]} />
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
            usage totals.{whole.batch && " The same goes for all of its items."}
          </p>
        </FormModal>
      )}
    </>
  );
}
