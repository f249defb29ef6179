import type { ReactNode } from "react";
import type { Run, Task } from "../../api/generated";
import { Picker } from "../../kit/Picker";
import { count } from "../../lib/format";
import { SINCE_REVIEW, setScope, WHOLE } from "./scope";

type Props = { task: Task; runs: Run[]; scope: string; wasReviewed: boolean };

/** Chooses between the whole work, what is new since the last review, and what one run has changed. */
export function ScopePicker({ task, runs, scope, wasReviewed }: Props): ReactNode {
  return (
    <Picker
      label="Changes of"
      value={scope}
      onChange={(next) => setScope(task.id, next)}
      options={[
        { value: WHOLE, label: task.batch ? "Whole batch" : "Whole task" },
        ...(wasReviewed || scope === SINCE_REVIEW
          ? [{ value: SINCE_REVIEW, label: "Since my last review" }]
          : []),
        ...runs
          .map(({ id, files_changed }, index) => ({
            value: id,
            label: `Run ${index + 1}`,
            hint: files_changed === null ? undefined : count(files_changed, "file"),
          }))
          .filter((_, index) => runs[index]?.started_at)
          .reverse(),
      ]}
    />
  );
}
