// The dialogs that settle a task's work: commit, merge and discard.

import { type KeyboardEvent, type ReactNode, useState } from "react";
import type { Changes, MergeStyle, Task } from "../../api/generated";
import { command } from "../../api/host";
import { Field, Input, TextBox } from "../../kit/fields";
import { FormModal } from "../../kit/Modal";
import { Picker } from "../../kit/Picker";
import { count } from "../../lib/format";
import { Paths } from "./fileLabels";
import { type Outcome, shortCommit } from "./outcome";

export type SettleProps = {
  task: Task;
  changes: Changes;
  onDone: (outcome: Outcome) => void;
  onClose: () => void;
};

const STYLES: { value: MergeStyle; label: string }[] = [
  { value: "squash", label: "Squash to one commit" },
  { value: "merge_commit", label: "Merge commit" },
];

/** Enter alone starts a new line, as a commit message has a body. */
export function submitByKey(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}

function Message({ value, onText }: { value: string; onText: (text: string) => void }): ReactNode {
  return (
    <Field label="Commit message">
      {(id) => <TextBox id={id} rows={3} value={value} onText={onText} onKeyDown={submitByKey} />}
    </Field>
  );
}

export function CommitDialog({ task, changes, onDone, onClose }: SettleProps): ReactNode {
  const [message, setMessage] = useState(changes.message);
  const submit = async (): Promise<void> => {
    const { commit, left_out } = await command("CommitTask", { task: task.id, message });
    onDone({
      text: commit ? `Committed as ${shortCommit(commit)}.` : "There was nothing to commit.",
      left: left_out,
    });
  };
  return (
    <FormModal title={`Commit ${task.id}`} submit="Commit" onSubmit={submit} onClose={onClose}>
      <p>
        Commits the {count(changes.files.length, "file")} that this task changed, with any edits made since.
      </p>
      <Message value={message} onText={setMessage} />
    </FormModal>
  );
}

type MergeProps = SettleProps & { onConflict: (paths: string[]) => void };

export function MergeDialog({ task, changes, onDone, onConflict, onClose }: MergeProps): ReactNode {
  const base = changes.folder?.base ?? "";
  const [message, setMessage] = useState(changes.message);
  const [style, setStyle] = useState<MergeStyle>("squash");
  const [branch, setBranch] = useState(base);
  const submit = async (): Promise<void> => {
    const into = branch.trim() || base;
    const outcome = await command("MergeTask", {
      task: task.id,
      message,
      style,
      into: into === base ? undefined : into,
    });
    if (outcome.kind === "conflict") onConflict(outcome.paths);
    else if (outcome.kind === "merged")
      onDone({ text: `Merged into ${into} as ${shortCommit(outcome.commit)}.` });
    else onDone({ text: `${into} already has all of this work.` });
  };
  return (
    <FormModal title={`Merge ${task.id}`} submit="Merge" onSubmit={submit} onClose={onClose}>
      <p>
        Merges {count(changes.files.length, "changed file")} and marks the task done. A conflict changes
        nothing.
      </p>
      <Message value={message} onText={setMessage} />
      <div className="field-pair">
        <Field label="Into">
          {(id) => <Input id={id} mono placeholder={base} value={branch} onText={setBranch} />}
        </Field>
        <Field label="Style">
          {(id) => <Picker id={id} label="Style" value={style} options={STYLES} onChange={setStyle} />}
        </Field>
      </div>
    </FormModal>
  );
}

export function ConflictDialog({
  task,
  changes,
  paths,
  onDone,
  onClose,
}: SettleProps & { paths: string[] }): ReactNode {
  const agent = task.assignee ?? "the agent";
  const submit = async (): Promise<void> => {
    const left = await command("HandOverConflict", { task: task.id });
    onDone({
      text: left.length
        ? `Asked ${agent} to settle the conflicts in ${count(left.length, "file")}. Merge again when it has.`
        : "There is no conflict any more. Merge again.",
    });
  };
  return (
    <FormModal
      title={`${task.id} conflicts with ${changes.folder?.base ?? "its base"}`}
      submit={`Hand it to ${agent}`}
      onSubmit={submit}
      onClose={onClose}
    >
      <p>
        Nothing was changed. The agent can settle this in its worktree, for you to review and merge again.
      </p>
      <Paths title="In conflict" paths={paths} />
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
        : { text: `The ${folder} was kept, as removing it could lose files.`, left: outcome.unsaved },
    );
  };
  return (
    <FormModal title={`Discard ${task.id}?`} submit="Discard" danger onSubmit={submit} onClose={onClose}>
      <p>This cancels the task and removes its {folder}. A checkpoint is taken first, so you can undo it.</p>
    </FormModal>
  );
}
