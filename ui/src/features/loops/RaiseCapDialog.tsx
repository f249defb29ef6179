import type { ReactNode } from "react";
import type { SettingKey, Task } from "../../api/generated";
import { command } from "../../api/host";
import { Field, Input } from "../../kit/fields";
import { FormModal } from "../../kit/Modal";
import { useTextDraft } from "../../lib/draft";
import { SETTINGS } from "../settings/names";

const UNITS: Partial<Record<SettingKey, string>> = {
  max_spend_usd: "US dollars in all, for this task and its sub-tasks",
  max_item_spend_usd: "US dollars for one item of the batch",
  daily_spend_usd: "US dollars a day, for all tasks",
  max_runtime_min: "Minutes in all",
};

type Props = { task: Task; cap: SettingKey; suggested: string; onClose: () => void };

export function RaiseCapDialog({ task, cap, suggested, onClose }: Props): ReactNode {
  const draft = useTextDraft(`raise-cap:${task.id}:${cap}`, suggested);
  return (
    <FormModal
      title={`Raise the cap for ${task.id}`}
      submit="Raise the cap and resume"
      onSubmit={() => command("RaiseCap", { task: task.id, value: draft.value })}
      draft={draft}
      onClose={onClose}
    >
      <p>{task.activity.message}</p>
      <Field label={SETTINGS[cap].name} hint={`${UNITS[cap] ?? "In all"}, or “off” for no cap.`}>
        {(id) => <Input id={id} value={draft.value} onText={draft.set} />}
      </Field>
    </FormModal>
  );
}
