import type { ReactNode } from "react";
import type { Changes, TaskDetail } from "../../api/generated";
import { Cost } from "../../kit/figures";
import { count } from "../../lib/format";
import { Counts, totalCounts } from "../changes/fileLabels";
import { SETTINGS } from "../settings/names";
import { ProgressBar } from "./Progress";

const SHARED_CAPS = ["max_spend_usd", "max_tokens", "max_runtime_min"];

/** The night in a few figures: what has landed, the budget that it used, and how much it changes. */
export function Totals({ task, changes }: { task: TaskDetail; changes: Changes | undefined }): ReactNode {
  const { batch } = task;
  const caps = task.caps.filter(({ key }) => SHARED_CAPS.includes(key));
  const files = changes?.files ?? [];
  if (!batch) return null;
  return (
    <dl className="card report-totals">
      <div>
        <dt>Landed</dt>
        <dd>
          {batch.landed} of {count(batch.items, "item")}
          <ProgressBar of={batch} />
        </dd>
      </div>
      {!caps.some(({ key }) => key === "max_spend_usd") && (
        <div>
          <dt>Estimated spend, with no cap</dt>
          <dd>
            <Cost of={task} />
          </dd>
        </div>
      )}
      {caps.map(({ key, words, used, limit, near, note }) => (
        <div key={key} title={note ?? undefined}>
          <dt>{key === "max_spend_usd" ? "Budget used" : SETTINGS[key].name}</dt>
          <dd>
            {words}
            <span className="batch-bar">
              <span data-tone={near ? "warning" : "accent"} style={{ width: `${(100 * used) / limit}%` }} />
            </span>
          </dd>
        </div>
      ))}
      <div>
        <dt>Changes</dt>
        <dd>
          <span className="row">
            {count(files.length, "file")} <Counts {...totalCounts(files)} />
          </span>
          <small className="truncate selectable" title={changes?.folder?.branch ?? undefined}>
            {changes?.folder?.branch}
          </small>
        </dd>
      </div>
    </dl>
  );
}
