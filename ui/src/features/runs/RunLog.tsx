import { ChartGantt } from "lucide-react";
import type { ReactNode } from "react";
import type { Run, RunId, TaskDetail } from "../../api/generated";
import { Button } from "../../kit/Button";
import { Cost, Elapsed } from "../../kit/figures";
import { compact, count, duration, tokenBreakdown, totalTokens } from "../../lib/format";
import { hint } from "../../lib/shortcuts";
import { Caps, Progress } from "../loops/Progress";
import { isActive, isWorking } from "./badges";
import { CostBars } from "./CostBars";
import { RunRow } from "./RunRow";
import "./runs.css";

const FINISHED_SHOWN = 3;

type Props = { runs: Run[]; task: TaskDetail; openRun: RunId | undefined; onTimeline: () => void };

export function RunLog({ runs, task, openRun, onTimeline }: Props): ReactNode {
  const { totals, heartbeat_at } = task;
  const ticking = heartbeat_at && !task.activity.stale && runs.some((run) => isWorking(run) && !run.gated);
  const numbered = runs.map((run, index) => ({ run, number: index + 1 })).reverse();
  // An earlier run is listed while its transcript is open, so that it can be rerun from here too.
  const finished = numbered
    .filter(({ run }) => !isActive(run))
    .filter(({ run }, index) => index < FINISHED_SHOWN || run.id === openRun);
  const listed = [...numbered.filter(({ run }) => isActive(run)), ...finished];
  const rest = runs.length - listed.length;
  return (
    <aside className="run-log" aria-label="Run log">
      <button type="button" className="run-totals" title={hint("Timeline", "timeline")} onClick={onTimeline}>
        <span>
          <small>Est. spend</small>
          <Cost of={totals} />
        </span>
        <span title={tokenBreakdown(totals.tokens)}>
          <small>Tokens</small>
          {compact(totalTokens(totals.tokens))}
        </span>
        <span>
          <small>Working time</small>
          {ticking ? (
            <Elapsed since={heartbeat_at} plusMs={totals.working_ms} />
          ) : (
            duration(totals.working_ms)
          )}
        </span>
      </button>
      <CostBars runs={runs} onOpen={onTimeline} />
      <Caps task={task} />
      <h2>{runs.length === 0 ? "No runs yet" : count(runs.length, "run")}</h2>
      {runs.length === 0 && <p className="run-log-empty">Start the task to see its runs here.</p>}
      <ol>
        {listed.map(({ run, number }) => (
          <RunRow key={run.id} run={run} number={number} open={run.id === openRun} />
        ))}
      </ol>
      {runs.length > 0 && (
        <Button variant="quiet" small icon={ChartGantt} onClick={onTimeline}>
          {rest > 0 ? `Timeline with ${count(rest, "earlier run")}` : "Timeline"}
        </Button>
      )}
      <Progress task={task} />
    </aside>
  );
}
