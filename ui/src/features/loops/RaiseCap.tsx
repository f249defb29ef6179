import { type ReactNode, useState } from "react";
import type { SettingKey, Task } from "../../api/generated";
import { command } from "../../api/host";
import { Button } from "../../kit/Button";
import { Field, Input } from "../../kit/fields";
import { FormModal } from "../../kit/Modal";
import { SETTINGS } from "../settings/names";

const UNITS: Partial<Record<SettingKey, string>> = {
  max_spend_usd: "US dollars in all, for this task and its sub-tasks",
  max_item_spend_usd: "US dollars for one item of the batch",
  daily_spend_usd: "US dollars a day, for all tasks",
  max_runtime_min: "Minutes in all",
};

type Props = { task: Task; cap: SettingKey; suggested: string; variant: "primary" | "plain"; held?: boolean };

/** More money is at stake, so the new figure is shown before it applies. */
export function RaiseCap({ task, cap, suggested, variant, held }: Props): ReactNode {
  const [value, setValue] = useState<string | null>(null);
  return (
    <>
      <Button variant={variant} held={held} onClick={() => setValue(suggested)}>
        Raise the cap…
      </Button>
      {value !== null && (
        <FormModal
          title={`Raise the cap for ${task.id}`}
          submit="Raise the cap and resume"
          onSubmit={() => command("RaiseCap", { task: task.id, value })}
          onClose={() => setValue(null)}
        >
          <p>{task.activity.message}</p>
          <Field label={SETTINGS[cap].name} hint={`${UNITS[cap] ?? "In all"}, or “off” for no cap.`}>
            {(id) => <Input id={id} value={value} onText={setValue} />}
          </Field>
        </FormModal>
      )}
    </>
  );
}
