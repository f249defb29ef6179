import { type ReactNode, useState } from "react";
import type { Run, RunId, TaskDetail } from "../../api/generated";
import { Button } from "../../kit/Button";
import { Cost, Elapsed } from "../../kit/figures";
import { compact, count, duration, tokenBreakdown, totalTokens } from "../../lib/format";
import { Caps, Progress } from "../loops/Progress";
import { CostBars } from "./CostBars";
import { isActive, isWorking } from "./looks";
import { RunRow } from "./RunRow";
import "./runs.css";

const FINISHED_AT_FIRST = 3;
const FINISHED_STEP = 50;

type Props = { runs: Run[]; task: TaskDetail; openRun: RunId | undefined };

export function RunLog({ runs, task, openRun }: Props): ReactNode {
  const { totals, heartbeat_at } = task;
  const ticking = heartbeat_at && !task.activity.stale && runs.some((run) => isWorking(run) && !run.gated);
  const [shown, setShown] = useState(FINISHED_AT_FIRST);
  const numbered = runs.map((run, index) => ({ run, number: index + 1 })).reverse();
  const finished = numbered.filter(({ run }) => !isActive(run));
  const listed = [...numbered.filter(({ run }) => isActive(run)), ...finished.slice(0, shown)];
  const rest = finished.length - shown;
  return (
    <aside className="run-log" aria-label="Run log">
      <dl className="run-totals">
        <div>
          <dt>Est. spend</dt>
          <dd>
            <Cost of={totals} />
          </dd>
        </div>
        <div title={tokenBreakdown(totals.tokens)}>
          <dt>Tokens</dt>
          <dd className="figure">{compact(totalTokens(totals.tokens))}</dd>
        </div>
        <div>
          <dt>Working time</dt>
          <dd className="figure">
            {ticking ? (
              <Elapsed since={heartbeat_at} plusMs={totals.working_ms} />
            ) : (
              duration(totals.working_ms)
            )}
          </dd>
        </div>
      </dl>
      <Caps task={task} />
      <CostBars runs={runs} />
      <Progress task={task} />
      <h2>{runs.length === 0 ? "No runs yet" : count(runs.length, "run")}</h2>
      {runs.length === 0 && <p className="run-log-empty">Start the task to see its runs here.</p>}
      <ol>
        {listed.map(({ run, number }) => (
          <RunRow key={run.id} run={run} number={number} open={run.id === openRun} />
        ))}
      </ol>
      {rest > 0 && (
        <Button variant="quiet" small onClick={() => setShown(shown + FINISHED_STEP)}>
          Show {count(Math.min(rest, FINISHED_STEP), "earlier run")}
        </Button>
      )}
    </aside>
  );
}
