import { Check, GitCommitHorizontal, GitMerge, History, TriangleAlert, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Evidence, ReviewAction, TaskId, Warning } from "../../api/generated";
import { Button } from "../../kit/Button";
import { Cost } from "../../kit/figures";
import { type Badge, MarkedLabel } from "../../kit/Mark";
import { count, duration } from "../../lib/format";
import { Counts, totalCounts } from "../changes/fileLabels";
import { isActive } from "../runs/badges";
import { activityBadge } from "../tasks/badges";
import { loud, WARNINGS } from "../warnings/words";
import type { Try } from "./useTry";

const FACTS: Record<string, (one: Try) => ReactNode> = {
  State: ({ task }) => <MarkedLabel badge={activityBadge(task)} />,
  "Cost and time": ({ task: { totals } }) => (
    <>
      <Cost of={totals} /> · {duration(totals.working_ms)} of work in {count(totals.runs, "run")}
    </>
  ),
  Check: ({ task }) => {
    const latest = (["check", "audit"] as const).flatMap(
      (kind) => task.evidence.findLast((one) => one.kind === kind) ?? [],
    );
    if (latest.length === 0) return <span className="faint">Not checked</span>;
    return (
      <span className="row">
        {latest.map((one) => (
          <MarkedLabel key={one.kind} badge={verdict(one)} />
        ))}
      </span>
    );
  },
  Warnings: ({ task }) => <WarningTally of={loud(task.warnings)} />,
  Changes: ({ changes }) =>
    changes && (
      <span className="row">
        {count(changes.files.length, "file")} <Counts {...totalCounts(changes.files)} />
      </span>
    ),
};

/** Counts the warnings by kind. Each stands in full under its line in the diff. */
function WarningTally({ of }: { of: Warning[] }): ReactNode {
  if (of.length === 0) return <span className="faint">None</span>;
  return (
    <span className="compare-warnings">
      {[...new Set(of.map(({ code }) => code))].map((code) => {
        const some = of.filter((warning) => warning.code === code);
        const label = WARNINGS[code] + (some.length > 1 ? ` × ${some.length}` : "");
        const tone = some.some(({ strong }) => strong) ? "danger" : "warning";
        return (
          <span key={code} title={some.map(({ message }) => message).join("\n")}>
            <MarkedLabel badge={{ label, icon: TriangleAlert, tone }} />
          </span>
        );
      })}
    </span>
  );
}

function verdict({ kind, passed, outdated }: Evidence): Badge {
  const label = `${kind === "check" ? "Check" : "Audit"} ${passed ? "passed" : "failed"}`;
  if (outdated) return { label: `${label} on earlier files`, icon: History, tone: "neutral" };
  return passed ? { label, icon: Check, tone: "success" } : { label, icon: X, tone: "danger" };
}

/** With no `action`, it only shows the task's changes. */
type OnOpen = (task: TaskId, action?: ReviewAction) => void;

/** What each try cost and how it fared, side by side. */
export function Facts({ tries, onOpen }: { tries: Try[]; onOpen: OnOpen }): ReactNode {
  return (
    <table className="compare-facts">
      <thead>
        <tr>
          {tries.map((one) => (
            <th key={one.task.id} scope="col" colSpan={2}>
              <Heading of={one} onOpen={onOpen} />
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {Object.entries(FACTS).map(([name, show]) => (
          <tr key={name}>
            {tries.flatMap((one) => [
              <th key={`${one.task.id} name`} scope="row">
                {name}
              </th>,
              <td key={one.task.id}>{show(one)}</td>,
            ])}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Heading({ of: { task, runs, changes }, onOpen }: { of: Try; onOpen: OnOpen }): ReactNode {
  const used = [...new Set(runs.flatMap(({ models }) => models.map(({ model }) => model)))].join(", ");
  const model = [task.model ?? used, task.effort && `${task.effort} effort`].filter(Boolean).join(" · ");
  const action = changes?.actions.find((one) => one === "merge" || one === "commit");
  const isBusy = runs.some(isActive) || task.taken_over;
  return (
    <div className="row">
      <span className="figure faint">{task.id}</span>
      <span className="grow truncate" title={model}>
        <b className="strong">{task.assignee ?? "No agent"}</b> <span className="muted">{model}</span>
      </span>
      {changes?.folder?.merged && <span className="tag">Merged</span>}
      {changes?.folder?.discarded && <span className="tag">Discarded</span>}
      <Button aria-label={`Review ${task.id}`} onClick={() => onOpen(task.id)}>
        Review
      </Button>
      {action && !!changes?.files.length && (
        <span title={isBusy ? "Wait until the work in its folder ends, or stop it" : undefined}>
          <Button
            icon={action === "merge" ? GitMerge : GitCommitHorizontal}
            disabled={isBusy}
            onClick={() => onOpen(task.id, action)}
          >
            {action === "merge" ? "Merge" : "Commit"} {task.id}…
          </Button>
        </span>
      )}
    </div>
  );
}
