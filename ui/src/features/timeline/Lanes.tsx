import type { ReactNode } from "react";
import type { TimelineRun } from "../../api/generated";
import { Cost } from "../../kit/figures";
import { SECOND } from "../../lib/format";
import { useNow } from "../../lib/useNow";
import { runBadge, TRIGGERS } from "../runs/badges";
import { RunTime } from "../runs/RunRow";
import { intervalOf, type Lane, LaneChart } from "./LaneChart";

type Props = { runs: TimelineRun[]; colourOf: (agent: string) => string; onOpen: (run: TimelineRun) => void };

/** A lane for each run, on one time axis. */
export function Lanes({ runs, colourOf, onOpen }: Props): ReactNode {
  const now = useNow(SECOND);
  const lives = runs.map(({ created_at, finished_at, spans }) => {
    const last = spans.at(-1);
    return intervalOf({ from: created_at, to: last ? last.to : finished_at }, now);
  });
  const whole = {
    from: Math.min(...lives.map(({ from }) => from)),
    to: Math.max(...lives.map(({ to }) => to)),
  };
  const numbers = new Map(runs.map(({ id }, index) => [id, index]));
  const lanes = runs.map((run, index): Lane => {
    const earlier = numbers.get(run.follows ?? "") ?? -1;
    const [before, own] = [lives[earlier], lives[index]];
    const why = TRIGGERS[run.trigger] + (before ? ` of ${earlier + 1}` : "");
    const badge = runBadge(run);
    return {
      key: run.id,
      badge,
      number: index + 1,
      name: (
        <>
          {run.agent} <span className="faint">{why}</span>
        </>
      ),
      title: [badge.label, run.failure_title].filter(Boolean).join(": "),
      spans: run.spans,
      state: run.state,
      colour: colourOf(run.agent),
      follows: before && own && { lane: earlier, from: before.to, to: own.from },
      end: run.state === "deferred" ? <RunTime run={run} /> : <Cost of={run} hideZero />,
      onOpen: () => onOpen(run),
    };
  });
  return <LaneChart label="Runs over time" whole={whole} now={now} lanes={lanes} />;
}
