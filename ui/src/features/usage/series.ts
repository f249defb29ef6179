import type { UsageRow } from "../../api/generated";

const COLOURS = 5;

/** The dearest rows have a colour each, and the rest share one. */
export function colours(rows: UsageRow[]): (key: string) => string {
  const ranks = new Map(rows.slice(0, COLOURS).map(({ key }, index) => [key, index + 1]));
  return (key) => `var(--series-${ranks.get(key) ?? "rest"})`;
}
