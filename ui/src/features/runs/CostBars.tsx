import type { ReactNode } from "react";
import type { Run } from "../../api/generated";
import { dollars, spend } from "../../lib/format";
import { hint } from "../../lib/shortcuts";
import { runBadge } from "./badges";

const BARS_MAX = 48;

export function CostBars({ runs, onOpen }: { runs: Run[]; onOpen: () => void }): ReactNode {
  const recent = runs.slice(-BARS_MAX);
  const dearest = Math.max(...recent.map((run) => run.cost_usd));
  if (!(dearest > 0)) return null;
  return (
    <button type="button" className="cost-bars" title={hint("Timeline", "timeline")} onClick={onOpen}>
      <span className="cost-bars-caption">
        <span>{recent.length < runs.length ? `Cost of the last ${BARS_MAX} runs` : "Cost per run"}</span>
        <span className="figure">up to {dollars(dearest)}</span>
      </span>
      <span className="cost-bars-plot">
        {recent.map((run, index) => {
          const badge = runBadge(run);
          return (
            <span
              key={run.id}
              title={`Run ${runs.length - recent.length + index + 1}: ${badge.label}, ${spend(run)}`}
              data-tone={run.state === "completed" ? "accent" : badge.tone}
            >
              <span style={{ height: `${(run.cost_usd / dearest) * 100}%` }} />
            </span>
          );
        })}
      </span>
    </button>
  );
}
