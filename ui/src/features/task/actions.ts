import { Check, CirclePause, CircleStop, RefreshCcwDot, RotateCw, StepForward, X } from "lucide-react";
import type { Activity, Run, Task } from "../../api/generated";
import { command } from "../../api/host";
import { gateDialog } from "../../app/route";
import type { Selection } from "../../app/selection";
import { attempt } from "../../app/Toast";
import type { MenuEntry } from "../../kit/ActionMenu";
import { isActive, isRerunnable } from "../runs/looks";

/** `name` is the item's name in the native menu bar. */
export type RunAction = MenuEntry & { name: string };

/** With no run left, Stop still withdraws a gate or a question. */
export function isStoppable({ state }: Activity, runs: Run[]): boolean {
  return runs.some(isActive) || state === "gated" || state === "awaiting_user";
}

/** What the Run menu and a row's context menu offer for a selection. */
export function runActions(
  { id: task, activity, archived }: Task,
  runs: Run[],
  selection: Selection,
): RunAction[] {
  const actions: RunAction[] = [];
  const sends = (
    name: string,
    label: string,
    icon: RunAction["icon"],
    work: () => Promise<unknown>,
  ): void => {
    actions.push({ name, label, icon, onSelect: () => attempt(work) });
  };
  const next = activity.action;
  const underWay = runs.some(isActive);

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
  if (run && isRerunnable(run) && !archived) {
    sends("rerun", "Rerun", RotateCw, () => command("Rerun", { run: run.id, fresh: false }));
    sends("rerun_fresh", "Rerun fresh", RefreshCcwDot, () => command("Rerun", { run: run.id, fresh: true }));
  }
  if (underWay && activity.state !== "paused") {
    sends("pause", "Pause", CirclePause, () => command("PauseTask", { task }));
  }
  if (next?.kind === "resume") sends("resume", "Resume", StepForward, () => command("ResumeTask", { task }));
  if (isStoppable(activity, runs)) {
    sends("stop", "Stop", CircleStop, () => command("StopTask", { task }));
  }
  return actions;
}
