import { ChartColumn } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Time, UsageGroup } from "../../api/generated";
import { useRead } from "../../api/read";
import { Cost } from "../../kit/figures";
import { Empty, PageBody, PageHeader, Section } from "../../kit/Page";
import { ProblemNote } from "../../kit/ProblemNote";
import { Segmented } from "../../kit/Segmented";
import { compact, duration, MINUTE, tokenBreakdown, totalTokens } from "../../lib/format";
import { useNow } from "../../lib/useNow";
import { GROUPS, UsageTable } from "./UsageTable";
import "./usage.css";

type Range = "today" | "week" | "month" | "all";

const RANGES: Record<Range, { label: string; days?: number }> = {
  today: { label: "Today", days: 1 },
  week: { label: "7 days", days: 7 },
  month: { label: "30 days", days: 30 },
  all: { label: "All time" },
};

/** The local midnight that begins the last `days` days, today included. */
function since(days: number | undefined, now: Date): Time | undefined {
  if (days === undefined) return undefined;
  return new Date(now.getFullYear(), now.getMonth(), now.getDate() - days + 1).toISOString();
}

export function UsagePage(): ReactNode {
  const [range, setRange] = useState<Range>("week");
  const [by, setBy] = useState<UsageGroup>("agent");
  const now = new Date(useNow(MINUTE));
  const { data: usage, error } = useRead(
    "GetUsage",
    { by, since: since(RANGES[range].days, now) },
    { keep: true },
  );
  return (
    <>
      <PageHeader title="Usage">
        <Segmented label="Range" value={range} options={RANGES} onChange={setRange} />
      </PageHeader>
      <ProblemNote problem={error} />
      {usage?.rows.length === 0 && (
        <Empty
          icon={ChartColumn}
          title="No usage in this range"
          next="Run a task, or choose a longer range."
        />
      )}
      {usage && usage.rows.length > 0 && (
        <PageBody>
          <dl className="usage-totals">
            <div>
              <dt>Estimated spend</dt>
              <dd>
                <Cost of={usage.total} />
              </dd>
            </div>
            <div title={tokenBreakdown(usage.total.tokens)}>
              <dt>Tokens</dt>
              <dd>{compact(totalTokens(usage.total.tokens))}</dd>
            </div>
            <div>
              <dt>Runs</dt>
              <dd>{usage.total.runs.toLocaleString()}</dd>
            </div>
            <div>
              <dt>Working time</dt>
              <dd>{duration(usage.total.working_ms)}</dd>
            </div>
          </dl>
          <Section
            title="Breakdown"
            actions={<Segmented label="Group by" value={by} options={GROUPS} onChange={setBy} />}
          >
            <UsageTable usage={usage} />
            <p className="field-hint">
              Costs are estimates: the CLI’s own figure where it gives one, else tokens times the prices in
              Settings.
            </p>
          </Section>
        </PageBody>
      )}
    </>
  );
}
