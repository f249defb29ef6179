import type { MergeTask } from "../../api/generated";
import { command } from "../../api/host";
import { shortCommit } from "../changes/outcome";
import { clearTyped, typedMessage } from "../changes/typed";

/** Lands an item with the warnings that it shows, and says what came of it. The engine follows up a failure. */
export async function land(request: MergeTask): Promise<{ landed: boolean; text: string }> {
  const { task } = request;
  const outcome = await command("MergeTask", { message: typedMessage(task).get() || undefined, ...request });
  if (outcome.kind === "merged" || outcome.kind === "nothing_to_merge") clearTyped(task);
  switch (outcome.kind) {
    case "merged":
      return { landed: true, text: `${task} has landed as ${shortCommit(outcome.commit)}.` };
    case "nothing_to_merge":
      return { landed: true, text: `The batch’s branch already has all of ${task}.` };
    case "conflict":
      return { landed: false, text: `${task} has not landed, as it conflicts with the batch’s branch.` };
    case "check_failed":
      return { landed: false, text: `${task} has not landed, as the check fails on the batch’s branch.` };
  }
}
