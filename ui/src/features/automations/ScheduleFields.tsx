import type { ReactNode } from "react";
import { useRead } from "../../api/read";
import { Field, Input } from "../../kit/fields";
import { Picker } from "../../kit/Picker";
import { ProblemNote } from "../../kit/ProblemNote";
import { weekdayClock } from "../../lib/format";
import { localZone } from "../../lib/zone";
import { SCHEDULES } from "./presets";

const COMING = 3;

type Props = { cron: string; zone: string; onChange: (change: { cron: string } | { zone: string }) => void };

/** A cron expression and its zone, read back as the engine understands them. */
export function ScheduleFields({ cron, zone, onChange }: Props): ReactNode {
  const { data: preview, error } = useRead("PreviewSchedule", { cron, zone, count: COMING }, { keep: true });
  const presets = SCHEDULES.map(({ cron: value, label }) => ({ value, label }));
  if (!presets.some(({ value }) => value === cron)) presets.push({ value: cron, label: "Custom" });
  return (
    <>
      <div className="schedule-fields">
        <Field label="Repeat">
          {(id) => (
            <Picker
              id={id}
              label="Repeat"
              value={cron}
              options={presets}
              onChange={(next) => onChange({ cron: next })}
            />
          )}
        </Field>
        <Field label="Cron">
          {(id) => (
            <Input
              id={id}
              mono
              placeholder="minute hour day month weekday"
              value={cron}
              onText={(text) => onChange({ cron: text })}
            />
          )}
        </Field>
        <Field label="Time zone">
          {(id) => (
            <Input
              id={id}
              placeholder={localZone()}
              value={zone}
              onText={(text) => onChange({ zone: text })}
            />
          )}
        </Field>
      </div>
      <div className="schedule-preview" role="status">
        {error ? (
          <ProblemNote problem={error} />
        ) : (
          preview && (
            <>
              <p>{preview.words}</p>
              <p className="field-hint">
                Next{preview.zone !== localZone() && ", in your time"}:{" "}
                {preview.coming.map(weekdayClock).join(" · ")}
              </p>
            </>
          )
        )}
      </div>
    </>
  );
}
