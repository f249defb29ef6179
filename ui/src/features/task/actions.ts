import {
  Check,
  CirclePause,
  CircleStop,
  ListChecks,
  RefreshCcwDot,
  RotateCw,
  StepForward,
  X,
} from "lucide-react";
import type { Run, Task, TaskId, TaskStatus } from "../../api/generated";
import { command, query } from "../../api/host";
import { cache } from "../../api/read";
import type { Command } from "../../app/commands";
import { archiveDialog, doneDialog, gateDialog } from "../../app/route";
import type { Selection } from "../../app/selection";
import { announce, attempt } from "../../app/Toast";
import type { Shortcut } from "../../lib/shortcutTable";
import { STATUSES } from "../tasks/badges";

/** `name` is the item's name in the native menu bar. */
type RunCommand = Command & { name: Shortcut };

export async function editStatus(task: TaskId, status: TaskStatus): Promise<void> {
  const { activity } = await command("EditTask", { task, status });
  const unexpected = status !== "todo" && status !== "in_progress";
  if (unexpected && activity.state === "running")
    announce(`${task} has moved, but its run goes on until you stop it.`);
}

/** Changes a task's status, but first asks about any unmerged work if that would mark it done. */
export async function requestStatus(task: TaskId, status: TaskStatus): Promise<void> {
  if (status === "done") {
    const changes = await cache
      .fetchQuery({
        queryKey: ["GetChanges", { task }],
        queryFn: () => query("GetChanges", { task }),
        staleTime: 0,
      })
      // A task whose folder cannot be read can still be closed, and its branch stays.
      .catch(() => undefined);
    if (changes?.actions.includes("merge") && changes.files.length > 0)
      return doneDialog.set({ task, changes });
  }
  await editStatus(task, status);
}

export function moveTo(task: TaskId, status: TaskStatus): void {
  attempt(() => requestStatus(task, status));
}

export function checks({ id: task, actions }: Task): Command[] {
  const onSelect = (): void => attempt(() => command("CheckTask", { task }));
  return actions.includes("check") ? [{ label: "Check again", icon: ListChecks, onSelect }] : [];
}

export function moves({ id, kind, status: present }: Task): Command[] {
  const others = (Object.keys(STATUSES) as TaskStatus[]).filter(
    (status) => kind === "task" && status !== present,
  );
  return others.map((status) => ({
    label: `Move to ${STATUSES[status].label}`,
    icon: STATUSES[status].icon,
    also: "mark status",
    rare: status !== "done",
    onSelect: () => moveTo(id, status),
  }));
}

/** Archiving stops whatever the task is doing, so the user is asked first if it is doing anything. */
export async function toggleArchived(task: Task): Promise<void> {
  if (!task.archived && task.actions.includes("stop")) archiveDialog.set(task.id);
  else await command("EditTask", { task: task.id, archived: !task.archived });
}

/** What the Run menu and a row's context menu offer for a selection. */
export function runActions(
  { id: task, activity, actions: allowed }: Task,
  runs: Run[],
  selection: Selection,
): RunCommand[] {
  const actions: RunCommand[] = [];
  const sends = (
    name: RunCommand["name"],
    label: string,
    icon: RunCommand["icon"],
    work: () => Promise<unknown>,
  ): void => {
    actions.push({ name, label, icon, onSelect: () => attempt(work) });
  };
  const next = activity.action;

  // Both open the dialog: nothing is approved unseen.
  const gate = selection.gate ?? (next?.kind === "decide" ? next.gate : null);
  if (gate) {
    const opens = (focus: "approve" | "note") => (): void => gateDialog.set({ gate, focus });
    actions.push(
      { name: "approve", label: "Approve…", icon: Check, onSelect: opens("approve") },
      { name: "deny", label: "Deny…", icon: X, onSelect: opens("note") },
    );
  }
  const run = runs.find(({ id }) => id === selection.run) ?? runs.at(-1);
  if (run?.actions.includes("rerun")) {
    sends("rerun", "Rerun", RotateCw, () => command("Rerun", { run: run.id, fresh: false }));
    sends("rerun_fresh", "Rerun fresh", RefreshCcwDot, () => command("Rerun", { run: run.id, fresh: true }));
  }
  if (allowed.includes("pause")) {
    sends("pause", "Pause", CirclePause, () => command("PauseTask", { task }));
  }
  if (allowed.includes("resume"))
    sends("resume", "Resume", StepForward, () => command("ResumeTask", { task }));
  if (allowed.includes("stop")) {
    sends("stop", "Stop", CircleStop, () => command("StopTask", { task }));
  }
  return actions.map((action) => ({ ...action, shortcut: action.name }));
}
