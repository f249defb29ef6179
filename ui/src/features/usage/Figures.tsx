import type { ReactNode } from "react";
import type { Totals } from "../../api/generated";
import { Cost } from "../../kit/figures";
import { compact, duration, tokenBreakdown, totalTokens } from "../../lib/format";
import "./usage.css";

/** `note` says how the runs went. */
export function Figures({ total, note }: { total: Totals; note: string }): ReactNode {
  return (
    <dl className="usage-totals">
      <div>
        <dt>Estimated spend</dt>
        <dd>
          <Cost of={total} />
        </dd>
      </div>
      <div title={tokenBreakdown(total.tokens)}>
        <dt>Tokens</dt>
        <dd>{compact(totalTokens(total.tokens))}</dd>
      </div>
      <div>
        <dt>Working time</dt>
        <dd>{duration(total.working_ms)}</dd>
      </div>
      <div>
        <dt>Runs started</dt>
        <dd>
          {total.runs.toLocaleString()} <small>{note}</small>
        </dd>
      </div>
    </dl>
  );
}
