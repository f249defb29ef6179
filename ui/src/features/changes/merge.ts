import type { MergeOutcome, MergeTask } from "../../api/generated";
import { command } from "../../api/host";
import { type Outcome, shortCommit } from "./outcome";
import { clearTyped } from "./typed";

/** A merge that changed nothing, and what was asked of it. `branch` is where it would have landed. */
export type FailedMerge = {
  request: MergeTask;
  branch: string;
  outcome: Extract<MergeOutcome, { kind: "conflict" | "check_failed" }>;
};

export type MergeHandlers = { onDone: (outcome: Outcome) => void; onFailed: (failed: FailedMerge) => void };

export async function merge(
  request: MergeTask,
  branch: string,
  { onDone, onFailed }: MergeHandlers,
): Promise<void> {
  const outcome = await command("MergeTask", request);
  if (outcome.kind === "conflict" || outcome.kind === "check_failed")
    return onFailed({ request, branch, outcome });
  clearTyped(request.task);
  onDone(
    outcome.kind === "merged"
      ? {
          text: `Merged into ${branch} as ${shortCommit(outcome.commit)}.`,
          lists: { "Left out of the merge": outcome.left_out },
        }
      : { text: `${branch} already has all of this work.` },
  );
}
