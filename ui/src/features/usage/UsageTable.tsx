import type { ReactNode } from "react";
import type { Totals, UsageGroup, UsageRow } from "../../api/generated";
import { Swatch } from "../../kit/BarChart";
import { Cost } from "../../kit/figures";
import { calendarDate, compact, duration, tokenBreakdown, totalTokens } from "../../lib/format";
import "./usage.css";

export const GROUPS: Record<UsageGroup, { label: string }> = {
  agent: { label: "Agent" },
  model: { label: "Model" },
  project: { label: "Project" },
  day: { label: "Day" },
};

type Props = {
  by: UsageGroup;
  rows: UsageRow[];
  /** With it, the table ends in a row of totals. */
  total?: Totals;
  /** With it, the table is also its chart's legend. */
  colourOf?: (key: string) => string;
  /** Tokens take one column, and time none. */
  brief?: boolean;
};

type Column = { heading: string; className?: string; of: (row: Totals) => string };

const RUNS: Column = { heading: "Runs", className: "usage-runs", of: ({ runs }) => runs.toLocaleString() };
const BRIEF: Column[] = [RUNS, { heading: "Tokens", of: ({ tokens }) => compact(totalTokens(tokens)) }];
const FULL: Column[] = [
  RUNS,
  { heading: "Time", className: "usage-time", of: ({ working_ms }) => duration(working_ms) },
  { heading: "Input", of: ({ tokens }) => compact(tokens.input) },
  { heading: "Output", of: ({ tokens }) => compact(tokens.output) },
  { heading: "Cache", of: ({ tokens }) => compact(tokens.cache_read + tokens.cache_write) },
];

export function UsageTable({ by, rows, total, colourOf, brief }: Props): ReactNode {
  const columns = brief ? BRIEF : FULL;
  return (
    <div className="card">
      <table className="table" aria-label={`By ${by}`}>
        <thead>
          <tr>
            <th>{GROUPS[by].label}</th>
            {columns.map(({ heading, className = "usage-count" }) => (
              <th key={heading} className={className}>
                {heading}
              </th>
            ))}
            <th className="usage-cost">Cost</th>
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={row.key} title={tokenBreakdown(row.tokens)}>
              <th scope="row" title={row.key}>
                <span className="row">
                  {colourOf && <Swatch colour={colourOf(row.key)} />}
                  <span className="truncate">{by === "day" ? calendarDate(row.key) : row.key || "None"}</span>
                </span>
              </th>
              {columns.map(({ heading, of }) => (
                <td key={heading} className="muted">
                  {of(row)}
                </td>
              ))}
              <td>
                <Cost of={row} />
              </td>
            </tr>
          ))}
        </tbody>
        {total && rows.length > 1 && (
          <tfoot>
            <tr className="usage-total" title={tokenBreakdown(total.tokens)}>
              <th scope="row">Total</th>
              {columns.map(({ heading, of }) => (
                <td key={heading}>{of(total)}</td>
              ))}
              <td>
                <Cost of={total} />
              </td>
            </tr>
          </tfoot>
        )}
      </table>
    </div>
  );
}
