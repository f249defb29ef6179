import { type ReactNode, useState } from "react";
import type { MergeStyle } from "../../api/generated";
import { useRead } from "../../api/read";
import { Field, Input } from "../../kit/fields";
import { Picker } from "../../kit/Picker";
import { ProblemNote } from "../../kit/ProblemNote";
import { count } from "../../lib/format";
import { useSettled } from "../../lib/useSettled";
import { Paths } from "./fileLabels";
import { LandingModal, SkipHooks } from "./LandingModal";
import { type MergeHandlers, merge, mergeMessage } from "./merge";
import { Message, type SettleProps } from "./settle";
import { useLanding } from "./useLanding";

const STYLES: { value: MergeStyle; label: string }[] = [
  { value: "squash", label: "Squash to one commit" },
  { value: "merge_commit", label: "Merge commit" },
];

export function MergeDialog({ task, changes, onClose, ...handlers }: SettleProps & MergeHandlers): ReactNode {
  // Only what was on screen when the dialog opened may land.
  const [reviewed] = useState(changes);
  const base = reviewed.folder?.base ?? "";
  const [message, setMessage] = useState(mergeMessage(task.id).get() || reviewed.message);
  const [style, setStyle] = useState<MergeStyle>("squash");
  const [typedBranch, setTypedBranch] = useState(base);
  const [skipsHooks, setSkipsHooks] = useState(false);
  const landing = useLanding(task.id);

  const branch = typedBranch.trim() || base;
  const into = branch === base ? undefined : branch;
  const asked = useSettled(into ?? "");
  const other = useRead("GetChanges", { task: task.id, into: asked }, { off: !asked, brief: true });
  const files = into === undefined ? reviewed.files : into === asked ? other.data?.files : undefined;

  const mustReview =
    !!landing.problem && JSON.stringify(changes.comparison) !== JSON.stringify(reviewed.comparison);
  const request = {
    task: task.id,
    message,
    style,
    into,
    reviewed: reviewed.comparison ?? undefined,
    skip_hooks: skipsHooks,
  };
  const type = (text: string): void => {
    setMessage(text);
    mergeMessage(task.id).set(text);
  };
  return (
    <LandingModal
      task={task.id}
      title={`Merge ${task.id}`}
      landing={landing}
      submit={mustReview ? "See the changes" : "Merge"}
      onSubmit={mustReview ? onClose : () => landing.run(() => merge(request, branch, handlers))}
      aside={<SkipHooks on={skipsHooks} onChange={setSkipsHooks} />}
      onClose={onClose}
    >
      <p>
        Merges {files ? count(files.length, "changed file") : "the work"} and marks the task done. A conflict
        or a failed check changes nothing.
      </p>
      <Message value={message} onText={type} />
      <div className="field-pair">
        <Field label="Into">
          {(id) => <Input id={id} mono placeholder={base} value={typedBranch} onText={setTypedBranch} />}
        </Field>
        <Field label="Style">
          {(id) => <Picker id={id} label="Style" value={style} options={STYLES} onChange={setStyle} />}
        </Field>
      </div>
      {into === asked && !landing.problem && <ProblemNote problem={other.error} />}
      <Paths title="Left out" paths={reviewed.left_out} />
    </LandingModal>
  );
}
