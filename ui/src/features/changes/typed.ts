// What the user has typed for a task's commit or merge. It is kept until the work lands, however many tries that
// takes, so these dialogs close without asking.

import type { TaskId } from "../../api/generated";
import { type Store, savedText } from "../../lib/store";

/** Empty until the user edits the suggested message. */
export function typedMessage(task: TaskId): Store<string> {
  return savedText(`merge-message:${task}`);
}

/** Empty until the user names a branch other than the base. */
export function typedBranch(task: TaskId): Store<string> {
  return savedText(`merge-into:${task}`);
}

export function clearTyped(task: TaskId): void {
  typedMessage(task).set("");
  typedBranch(task).set("");
}
