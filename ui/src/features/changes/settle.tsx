// The dialogs that commit and discard a task's work, and what all that settle it share.

import type { ReactNode } from "react";
import type { Changes, TaskDetail } from "../../api/generated";
import { command } from "../../api/host";
import { FormModal } from "../../kit/Modal";
import { Warnings } from "../warnings/Warnings";
import { CommitMessage, useCommitMessage } from "./CommitMessage";
import { Dependants } from "./Dependants";
import { Paths } from "./fileLabels";
import { type Outcome, shortCommit } from "./outcome";
import { clearTyped } from "./typed";
import { UnsentNote } from "./UnsentNote";

export type SettleProps = {
  task: TaskDetail;
  changes: Changes;
  onDone: (outcome: Outcome) => void;
  onClose: () => void;
};

export function CommitDialog({ task, changes, onDone, onClose }: SettleProps): ReactNode {
  const message = useCommitMessage(task.id, changes.message);
  // It is kept for the next try, so closing has nothing to ask about.
  const draft = { dirty: false, clear: () => clearTyped(task.id) };
  const submit = async (): Promise<void> => {
    const { commit, mixed, not_committed, left_out } = await command("CommitTask", {
      task: task.id,
      message: message.value,
    });
    onDone({
      text: commit ? `Committed as ${shortCommit(commit)}.` : "There was nothing to commit.",
      lists: {
        "Committed with edits of yours in them": mixed,
        "Not committed": not_committed,
        "To commit in their own repository": left_out,
      },
    });
  };
  return (
    <FormModal title={`Commit ${task.id}`} submit="Commit" draft={draft} onSubmit={submit} onClose={onClose}>
      <UnsentNote task={task.id} />
      <Warnings of={task.warnings} />
      <Paths title="To be committed" paths={changes.files.map(({ path }) => path)} />
      <Paths title="Left out" paths={changes.left_out} />
      <CommitMessage {...message} />
    </FormModal>
  );
}

export function DiscardDialog({ task, changes, onDone, onClose }: SettleProps): ReactNode {
  const folder = changes.folder?.kind === "scratch" ? "scratch folder" : "worktree";
  const submit = async (): Promise<void> => {
    const { outcome, undo } = await command("DiscardTask", { task: task.id });
    onDone(
      outcome.kind === "removed"
        ? { text: `Discarded, and the ${folder} removed.`, undo }
        : {
            text: `The ${folder} was kept, as removing it could lose files.`,
            lists: { "Left as they are": outcome.unsaved },
          },
    );
  };
  return (
    <FormModal title={`Discard ${task.id}?`} submit="Discard" danger onSubmit={submit} onClose={onClose}>
      <p>This cancels the task and removes its {folder}. A checkpoint is taken first, so you can undo it.</p>
      {task.batch && (
        <p>Its open items are cancelled too, and what has landed on its branch is not merged.</p>
      )}
      <Dependants title="These come after it, and will not go on by themselves" tasks={task.dependants} />
    </FormModal>
  );
}
