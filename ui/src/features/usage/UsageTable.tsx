import type { ReactNode } from "react";
import type { Usage, UsageGroup } from "../../api/generated";
import { Cost } from "../../kit/figures";
import { compact, localDate, tokenBreakdown } from "../../lib/format";

export const GROUPS: Record<UsageGroup, { label: string }> = {
  agent: { label: "Agent" },
  model: { label: "Model" },
  project: { label: "Project" },
  day: { label: "Day" },
};

export function UsageTable({ usage: { by, rows } }: { usage: Usage }): ReactNode {
  const dearest = rows.reduce((most, row) => Math.max(most, row.cost_usd ?? 0), 0) || 1;
  return (
    <div className="card">
      <table className="table usage-table">
        <thead>
          <tr>
            <th className="usage-key">{GROUPS[by].label}</th>
            <td />
            <th className="usage-cost">Cost</th>
            <th className="usage-count">Runs</th>
            <th className="usage-count">Input</th>
            <th className="usage-count">Output</th>
            <th className="usage-count">Cache</th>
          </tr>
        </thead>
        <tbody>
          {rows.map(({ key, tokens, runs, ...spend }) => (
            <tr key={key}>
              <th scope="row" className="truncate" title={key}>
                {by === "day" ? localDate(key) : key || "None"}
              </th>
              <td>
                {!!spend.cost_usd && (
                  <div className="usage-bar" style={{ width: `${(spend.cost_usd / dearest) * 100}%` }} />
                )}
              </td>
              <td>
                <Cost of={spend} />
              </td>
              <td className="muted">{runs.toLocaleString()}</td>
              {Object.entries({
                input: tokens.input,
                output: tokens.output,
                cache: tokens.cache_read + tokens.cache_write,
              }).map(([kind, number]) => (
                <td key={kind} className="muted" title={tokenBreakdown(tokens)}>
                  {compact(number)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
