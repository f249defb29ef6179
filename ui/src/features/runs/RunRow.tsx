import { CircleStop, RefreshCcwDot, RotateCw, ScrollText, ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../../api/action";
import type { Run } from "../../api/generated";
import { command } from "../../api/host";
import { go } from "../../app/route";
import { type MenuEntry, MenuItems, RowMenu } from "../../kit/ActionMenu";
import { Button } from "../../kit/Button";
import { Clock, Cost, Countdown, Elapsed } from "../../kit/figures";
import { MarkedLabel } from "../../kit/Mark";
import { ProblemNote } from "../../kit/ProblemNote";
import { Sentence } from "../../kit/Sentence";
import { duration } from "../../lib/format";
import { CANCELLERS, isActive, runBadge, TRIGGERS } from "./badges";

export function RunRow({ run, number, open }: { run: Run; number: number; open: boolean }): ReactNode {
  const action = useAction();
  const rerun = (fresh: boolean) => (): void => action.run(() => command("Rerun", { run: run.id, fresh }));
  const stop = (): void => action.run(() => command("StopRun", { run: run.id }));
  const read = (): void => go({ view: "task", task: run.task, run: run.id });
  const entries: (MenuEntry & { title?: string })[] = [
    { label: "Transcript", icon: ScrollText, onSelect: read },
  ];
  if (run.actions.includes("stop") && !run.stopping)
    entries.push({ label: "Stop", icon: CircleStop, onSelect: stop });
  if (run.actions.includes("rerun")) {
    entries.push(
      { label: "Rerun", icon: RotateCw, title: "Continue the same session", onSelect: rerun(false) },
      {
        label: "Rerun fresh",
        icon: RefreshCcwDot,
        title: "Start a new session, in a new folder if Drover made this one",
        onSelect: rerun(true),
      },
    );
  }
  const row = (
    <li className="run-row" aria-label={`Run ${number}`} aria-current={open}>
      <div className="row">
        <MarkedLabel badge={runBadge(run)} />
        <span className="run-row-time faint">
          <RunTime run={run} />
        </span>
        <Cost of={run} hideZero />
      </div>
      <div className="run-row-facts">
        <span className="grow truncate">
          Run {number} · {TRIGGERS[run.trigger]}
          {run.attempt > 1 && `, attempt ${run.attempt}`} · {run.agent}
        </span>
        {run.sandbox && (
          <span className="run-row-sandbox" role="img" aria-label="In the sandbox" title="In the sandbox">
            <ShieldCheck />
          </span>
        )}
        <Clock time={run.started_at ?? run.created_at} />
      </div>
      {run.sandbox === false && <p className="run-row-facts">Without the sandbox</p>}
      <Why run={run} />
      <div className="run-row-actions">
        {entries.map(({ label, icon, title, onSelect }) => (
          <Button key={label} variant="quiet" small icon={icon} title={title} onClick={onSelect}>
            {label}
          </Button>
        ))}
      </div>
      <ProblemNote problem={action.problem} onDismiss={action.dismiss} />
    </li>
  );
  return (
    <RowMenu row={row}>
      <MenuItems entries={entries} />
    </RowMenu>
  );
}

export function RunTime({ run }: { run: Run }): ReactNode {
  if (run.state === "deferred" && run.start_at) return <Countdown to={run.start_at} />;
  if (!run.started_at) return null;
  return isActive(run) ? (
    <Elapsed since={run.started_at} />
  ) : (
    <span className="figure">{duration(run.working_ms)}</span>
  );
}

function Why({ run }: { run: Run }): ReactNode {
  const { held_by: holder } = run;
  if (holder) {
    return (
      <p className="run-row-why">
        The folder is held by{" "}
        <button type="button" className="link" onClick={() => go({ view: "task", task: holder })}>
          {holder}
        </button>
      </p>
    );
  }
  if (run.cancelled_by) return <p className="run-row-why">{CANCELLERS[run.cancelled_by]}</p>;
  if (run.state !== "failed") return null;
  return (
    <div className="run-row-why selectable">
      <p data-tone="danger">{run.failure_title}</p>
      {run.error && <p className="run-row-error mono">{run.error}</p>}
      <p>
        <Sentence text={run.advice} />
      </p>
    </div>
  );
}
