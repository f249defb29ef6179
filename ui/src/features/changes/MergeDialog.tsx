import { type ReactNode, useState } from "react";
import type { MergeStyle, Task } from "../../api/generated";
import { useRead } from "../../api/read";
import { Field, Input } from "../../kit/fields";
import { Picker } from "../../kit/Picker";
import { ProblemNote } from "../../kit/ProblemNote";
import { count } from "../../lib/format";
import { useSettled } from "../../lib/useSettled";
import { Warnings } from "../warnings/Warnings";
import { loud } from "../warnings/words";
import { CommitMessage, useCommitMessage } from "./CommitMessage";
import { Paths } from "./fileLabels";
import { LandingModal, SkipHooks } from "./LandingModal";
import { type MergeHandlers, merge } from "./merge";
import type { SettleProps } from "./settle";
import { typedBranch } from "./typed";
import { UnsentNote } from "./UnsentNote";
import { useLanding } from "./useLanding";

const STYLES: { value: MergeStyle; label: string }[] = [
  { value: "squash", label: "Squash to one commit" },
  { value: "merge_commit", label: "Merge commit" },
];

const BATCH_STYLES: typeof STYLES = [{ value: "as_they_are", label: "Commits as they are" }, ...STYLES];

export function MergeDialog({ task, changes, onClose, ...handlers }: SettleProps & MergeHandlers): ReactNode {
  // Only what was on screen when the dialog opened may land.
  const [reviewed] = useState(changes);
  const base = reviewed.folder?.base ?? "";
  const message = useCommitMessage(task.id, reviewed.message);
  const [style, setStyle] = useState<MergeStyle>(task.batch ? "as_they_are" : "squash");
  const [named, setNamed] = useState(typedBranch(task.id).get() || base);
  const [skipsHooks, setSkipsHooks] = useState(false);
  const landing = useLanding(task.id);

  const branch = named.trim() || base;
  const into = branch === base ? undefined : branch;
  const asked = useSettled(into ?? "");
  const other = useRead("GetChanges", { task: task.id, into: asked }, { off: !asked, brief: true });
  const files = into === undefined ? reviewed.files : into === asked ? other.data?.files : undefined;

  const mustReview = landing.problem?.code === "work_changed";
  const items = task.sub_tasks.filter(({ prospect }) => prospect === "on_batch_branch");
  const warnings = [...task.warnings, ...loud(items.flatMap((item) => item.warnings))];
  const request = {
    task: task.id,
    message: message.value,
    style: style === "as_they_are" ? undefined : style,
    into,
    reviewed: reviewed.comparison ?? undefined,
    skip_hooks: skipsHooks,
  };
  const name = (text: string): void => {
    setNamed(text);
    typedBranch(task.id).set(text === base ? "" : text);
  };
  return (
    <LandingModal
      task={task}
      title={`Merge ${task.id}`}
      landing={landing}
      submit={mustReview ? "See the changes" : "Merge"}
      onSubmit={mustReview ? onClose : () => landing.run(() => merge(request, branch, handlers))}
      aside={<SkipHooks on={skipsHooks} onChange={setSkipsHooks} />}
      onClose={onClose}
    >
      <p>
        {describe(task, files ? count(files.length, "changed file") : "the work")} A conflict or a failed
        check changes nothing.
      </p>
      <UnsentNote task={task.id} />
      <Warnings of={warnings.toSorted((a, b) => Number(b.strong) - Number(a.strong))} />
      {style !== "as_they_are" && <CommitMessage {...message} />}
      <div className="field-pair">
        <Field label="Into">
          {(id) => <Input id={id} mono placeholder={base} value={named} onText={name} />}
        </Field>
        <Field label="Style">
          {(id) => (
            <Picker
              id={id}
              label="Style"
              value={style}
              options={task.batch ? BATCH_STYLES : STYLES}
              onChange={setStyle}
            />
          )}
        </Field>
      </div>
      {into === asked && !landing.problem && <ProblemNote problem={other.error} />}
      <Paths title="Left out" paths={reviewed.left_out} />
    </LandingModal>
  );
}

function describe({ batch }: Task, work: string): string {
  if (!batch) return `Merges ${work} and marks the task done.`;
  const open = batch.moving + batch.stuck;
  const rest = open > 0 ? ` The batch stays open for ${count(open, "more item")}.` : "";
  return `Merges ${count(batch.unmerged, "landed item")}, with ${work}.${rest}`;
}
