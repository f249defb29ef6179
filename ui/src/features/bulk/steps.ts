// Works out what a request would do to each task, and then does it.

import type { Changes, Task, TaskId } from "../../api/generated";
import { command, query } from "../../api/host";
import { asProblem } from "../../api/problem";
import { count } from "../../lib/format";
import { clearTyped, typedBranch, typedMessage } from "../changes/typed";
import { assignee } from "../tasks/pickers";
import type { BulkKind } from "./kinds";

export type Step = {
  id: TaskId;
  /** Missing if it could not be read. */
  task?: Task;
  /** For a merge, the work as it was when the dialog listed it. */
  changes?: Changes;
  state: "ready" | "working" | "done" | "skipped" | "refused";
  /** What will happen, what did, or why not. */
  note: string;
  /** What a check or a hook printed. */
  output?: string;
};

function refusal(error: unknown): Pick<Step, "state" | "note" | "output"> {
  const { message, advice } = asProblem(error);
  const [cause, ...output] = message.split("\n");
  return { state: "refused", note: `${cause} ${advice}`, output: output.join("\n") };
}

/** Why the engine does not offer it for this task. */
function obstacle(kind: BulkKind, { actions, archived, activity }: Task): string | undefined {
  if (kind === "assign" || actions.includes(kind)) return undefined;
  switch (kind) {
    case "stop":
      return "It has nothing to stop.";
    case "archive":
      return archived ? "It is already archived." : `It cannot be archived now. ${activity.message}`;
    case "restore":
      return "It is not archived.";
    case "merge":
      return activity.state === "completed"
        ? "It has no branch that is waiting to be merged."
        : `It has no finished work to merge. ${activity.message}`;
  }
}

export async function prepare(kind: BulkKind, id: TaskId): Promise<Step> {
  let task: Task | undefined;
  try {
    task = await query("FindTask", { task: id });
    const why = obstacle(kind, task);
    if (why) return { id, task, state: "skipped", note: why };
    if (kind !== "merge") {
      const stops = kind === "archive" && task.actions.includes("stop");
      return { id, task, state: "ready", note: stops ? "This also stops it." : "" };
    }
    const branch = typedBranch(id).get();
    if (branch) {
      return {
        id,
        task,
        state: "skipped",
        note: `You named the branch ${branch} for it, so merge it from its own page.`,
      };
    }
    const changes = await query("GetChanges", { task: id });
    const note = `${count(changes.files.length, "changed file")}, into ${changes.folder?.base ?? "its base"}.`;
    return { id, task, changes, state: "ready", note };
  } catch (error) {
    return { id, task, ...refusal(error) };
  }
}

async function merge({ id: task, changes }: Step): Promise<Pick<Step, "state" | "note" | "output">> {
  const base = changes?.folder?.base ?? "its base";
  const outcome = await command("MergeTask", {
    task,
    message: typedMessage(task).get() || undefined,
    reviewed: changes?.comparison ?? undefined,
  });
  switch (outcome.kind) {
    case "conflict":
      return {
        state: "refused",
        note: `It conflicts with ${base} in ${outcome.paths.join(", ")}. Nothing changed.`,
      };
    case "check_failed":
      return {
        state: "refused",
        note: `Its check failed on ${base}. Nothing changed.`,
        output: outcome.output,
      };
    case "nothing_to_merge":
      return { state: "skipped", note: `${base} already has all of its work.` };
    case "merged": {
      clearTyped(task);
      const leftOut = outcome.left_out.map(({ path }) => path).join(", ");
      return { state: "done", note: leftOut && `Left out of the merge: ${leftOut}.` };
    }
  }
}

/** It never rejects, as one refusal must not keep the other tasks from their turn. `agent` is for assigning. */
export async function carryOut(kind: BulkKind, step: Step, agent: string | null): Promise<Step> {
  const task = step.id;
  try {
    if (kind === "merge") return { ...step, ...(await merge(step)) };
    if (kind === "stop") await command("StopTask", { task });
    else if (kind === "assign") await command("EditTask", { task, assignee: assignee(agent) });
    else await command("EditTask", { task, archived: kind === "archive" });
    return { ...step, state: "done", note: "" };
  } catch (error) {
    return { ...step, ...refusal(error) };
  }
}
