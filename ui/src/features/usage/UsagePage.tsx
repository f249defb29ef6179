import { ChartColumn, Download } from "lucide-react";
import type { ReactNode } from "react";
import type { FailureCount, UsageGroup } from "../../api/generated";
import { exportUsage } from "../../api/host";
import { useRead } from "../../api/read";
import { QUARTER_HOUR, useReadAgain } from "../../api/useReadAgain";
import { useCommands } from "../../app/commands";
import { dialog } from "../../app/route";
import { announceSaved, attempt } from "../../app/Toast";
import { Button } from "../../kit/Button";
import { Empty, PageBody, PageHeader, Section } from "../../kit/Page";
import { ProblemNote } from "../../kit/ProblemNote";
import { Segmented } from "../../kit/Segmented";
import { savedValue } from "../../lib/draft";
import { useStore } from "../../lib/store";
import { Figures } from "./Figures";
import { colours } from "./series";
import { MEASURES, type Measure, UsageChart } from "./UsageChart";
import { GROUPS, UsageTable } from "./UsageTable";

type Range = "today" | "week" | "month" | "all";

const RANGES: Record<Range, { label: string; days?: number }> = {
  today: { label: "Today", days: 1 },
  week: { label: "7 days", days: 7 },
  month: { label: "30 days", days: 30 },
  all: { label: "All time" },
};

type Choice = { range: Range; by: UsageGroup; measure: Measure };

const choice = savedValue<Choice>("usage", { range: "week", by: "agent", measure: "spend" });
const choose = (part: Partial<Choice>): void => choice.set({ ...choice.get(), ...part });

export function UsagePage(): ReactNode {
  const { range, by, measure } = useStore(choice);
  const asked = { by, days: RANGES[range].days };
  const { data: usage, error, refetch } = useRead("GetUsage", asked, { keep: true });
  const { data: overTime, refetch: redraw } = useRead("GetUsageOverTime", asked, { keep: true });
  // Midnight moves the range, and no change announces it.
  useReadAgain(QUARTER_HOUR, () => Promise.all([refetch(), redraw()]));
  const save = (): void => attempt(() => exportUsage(asked).then(announceSaved));
  useCommands("Usage", [{ label: "Export as CSV…", icon: Download, onSelect: save }]);

  const used = usage && usage.total.runs + usage.failures.length > 0;
  // By all time, so that each keeps its colour from range to range.
  const colourOf = colours(useRead("GetUsage", { by }, { keep: true }).data?.rows ?? []);
  const failed = usage?.failures.reduce((sum, { runs }) => sum + runs, 0);
  return (
    <>
      <PageHeader title="Usage">
        <Segmented label="Range" value={range} options={RANGES} onChange={(range) => choose({ range })} />
        <Button icon={Download} disabled={!used} onClick={save}>
          Export CSV…
        </Button>
      </PageHeader>
      <ProblemNote problem={error} />
      {used === false && (
        <Empty
          icon={ChartColumn}
          title={range === "all" ? "No usage yet" : "No usage in this range"}
          next="What your agents spend shows here, by day, agent, model and project."
        >
          <Button onClick={() => (range === "all" ? dialog.set("new-task") : choose({ range: "all" }))}>
            {range === "all" ? "New task" : "Show all time"}
          </Button>
        </Empty>
      )}
      {usage && used && (
        <PageBody>
          <Figures total={usage.total} note={failed ? `${failed.toLocaleString()} failed` : ""} />
          <Section
            title="Over time"
            actions={
              <>
                <Segmented
                  label="Measure"
                  value={measure}
                  options={MEASURES}
                  onChange={(measure) => choose({ measure })}
                />
                <Segmented label="Group by" value={by} options={GROUPS} onChange={(by) => choose({ by })} />
              </>
            }
          >
            {overTime && (
              <UsageChart of={overTime} measure={measure} order={usage.rows} colourOf={colourOf} />
            )}
            <UsageTable
              by={usage.by}
              rows={usage.rows}
              total={usage.total}
              colourOf={usage.by === "day" ? undefined : colourOf}
            />
            <p className="field-hint">
              Costs are estimates: the CLI’s own figure where it gives one, else tokens times the prices in
              Settings. Each is rounded to the cent.
              {usage.by === "model" &&
                " A run that used several models is counted and timed under the dearest."}
            </p>
          </Section>
          <Section title="Failures by reason">
            <Failures of={usage.failures} />
          </Section>
        </PageBody>
      )}
    </>
  );
}

function Failures({ of: failures }: { of: FailureCount[] }): ReactNode {
  const most = failures[0]?.runs;
  if (!most) return <p className="muted">No run failed in this range.</p>;
  return (
    <ul className="card">
      {failures.map(({ reason, title, runs }) => (
        <li key={reason} className="usage-failure">
          <span className="truncate" title={reason}>
            {title}
          </span>
          <span className="usage-bar" style={{ width: `${(runs / most) * 100}%` }} />
          <span className="figure">{runs.toLocaleString()}</span>
        </li>
      ))}
    </ul>
  );
}
