import type { ReactNode } from "react";
import type { Period, UsageOverTime, UsageRow } from "../../api/generated";
import { BarChart } from "../../kit/BarChart";
import { compact, roundDollars, spend, totalTokens } from "../../lib/format";
import { inZone } from "../../lib/zone";

export type Measure = "spend" | "tokens";

export const MEASURES: Record<Measure, { label: string }> = {
  spend: { label: "Spend" },
  tokens: { label: "Tokens" },
};

type Format = (time: string) => string;

const PERIODS: Record<Period, { tick: Format; title: Format }> = {
  hour: { tick: inZone({ hour: "numeric" }), title: inZone({ timeStyle: "long" }) },
  day: { tick: inZone({ month: "short", day: "numeric" }), title: inZone({ dateStyle: "full" }) },
  month: { tick: inZone({ month: "short" }), title: inZone({ month: "long", year: "numeric" }) },
};

type Props = { of: UsageOverTime; measure: Measure; order: UsageRow[]; colourOf: (key: string) => string };

export function UsageChart({ of: { period, points }, measure, order, colourOf }: Props): ReactNode {
  const { tick, title } = PERIODS[period];
  const rank = ({ key }: UsageRow): number => order.findIndex((row) => row.key === key);
  const bars = points.map(({ start, rows }) => ({
    tick: tick(start),
    title: title(start),
    parts: rows
      .toSorted((a, b) => rank(a) - rank(b))
      .map((row) => ({
        name: row.key || "All runs",
        colour: row.key ? colourOf(row.key) : "var(--series-1)",
        ...(measure === "spend"
          ? { value: row.cost_usd, text: spend(row) }
          : { value: totalTokens(row.tokens), text: compact(totalTokens(row.tokens)) }),
      })),
  }));
  const label = `${MEASURES[measure].label} by ${period}`;
  return <BarChart label={label} bars={bars} format={measure === "spend" ? roundDollars : compact} />;
}
