import type { ReactNode } from "react";
import type { Run } from "../../api/generated";
import { go } from "../../app/route";
import { dollars, spend } from "../../lib/format";
import { runLook } from "./looks";

const BARS_MAX = 48;

export function CostBars({ runs }: { runs: Run[] }): ReactNode {
  const recent = runs.slice(-BARS_MAX);
  const dearest = Math.max(...recent.map((run) => run.cost_usd ?? 0));
  if (!(dearest > 0)) return null;
  return (
    <figure className="cost-bars">
      <figcaption>
        <span>{recent.length < runs.length ? `Cost of the last ${BARS_MAX} runs` : "Cost per run"}</span>
        <span className="figure">up to {dollars(dearest)}</span>
      </figcaption>
      <div>
        {recent.map((run, index) => {
          const look = runLook(run);
          const label = `Run ${runs.length - recent.length + index + 1}: ${look.label}, ${spend(run)}`;
          return (
            <button
              key={run.id}
              type="button"
              tabIndex={-1}
              title={label}
              aria-label={label}
              data-tone={run.state === "completed" ? "accent" : look.tone}
              onClick={() => go({ view: "task", task: run.task, run: run.id })}
            >
              <span style={{ height: `${((run.cost_usd ?? 0) / dearest) * 100}%` }} />
            </button>
          );
        })}
      </div>
    </figure>
  );
}
