import type { DiffLine } from "../../../api/generated";
import { pairLines } from "./pairLines";

export type PlacedLine = DiffLine & {
  /** The line of the new file at which the editor opens. A deleted file's lines have none. */
  opensAt: number | undefined;
  /** Orders a file's lines: the number in the new file, or for a removed line, half before the next. */
  position: number;
  /** The first of a run of removed and added lines. */
  startsChange: boolean;
  /** For a removed line, the added one that took its place, and the other way round. */
  partner?: PlacedLine;
};

/** Tells a line from the others of its file. */
export function lineKey({ old_number, new_number }: DiffLine): string {
  return `${old_number}:${new_number}`;
}

/** Places a hunk's lines. A removed one opens at the line that follows it, or else at the hunk's last. */
export function placeLines(lines: DiffLine[]): PlacedLine[] {
  const last = lines.findLast((line) => line.new_number !== null)?.new_number ?? undefined;
  let following: number | undefined;
  const placed = lines
    .toReversed()
    .map((line, index, reversed): PlacedLine => {
      following = line.new_number ?? following;
      return {
        ...line,
        opensAt: following ?? last,
        position: line.new_number ?? (following ?? (last ?? 0) + 1) - 0.5,
        startsChange: line.kind !== "context" && (reversed[index + 1]?.kind ?? "context") === "context",
      };
    })
    .reverse();
  for (const { removed, added } of runsOf(placed)) {
    for (const [old, now] of pairLines(removed, added)) {
      old.partner = now;
      now.partner = old;
    }
  }
  return placed;
}

/** One unchanged line, or the lines of one change. */
type Run = { context?: PlacedLine; removed: PlacedLine[]; added: PlacedLine[] };

function runsOf(lines: PlacedLine[]): Run[] {
  const runs: Run[] = [];
  for (const line of lines) {
    if (line.kind === "context") runs.push({ context: line, removed: [], added: [] });
    if (line.startsChange) runs.push({ removed: [], added: [] });
    if (line.kind !== "context") runs.at(-1)?.[line.kind].push(line);
  }
  return runs;
}

/** One line across the screen. In the split view it has the old and the new side, either of which may be empty. */
export type Row = [PlacedLine] | [PlacedLine | undefined, PlacedLine | undefined];

/** Sets the lines in rows. In the split view, partners stand side by side. */
export function rowsOf(lines: PlacedLine[], split: boolean): Row[] {
  if (!split) return lines.map((line) => [line]);
  const rows: Row[] = [];
  for (const { context, removed, added } of runsOf(lines)) {
    if (context) rows.push([context, context]);
    let [left, right] = [0, 0];
    while (left < removed.length || right < added.length) {
      const [old, now] = [removed[left], added[right]];
      const isPair = old?.partner === now;
      // A line waits for its partner while the other side catches up.
      const row: Row = [isPair || !old?.partner ? old : undefined, isPair || !now?.partner ? now : undefined];
      rows.push(row);
      if (row[0]) left += 1;
      if (row[1]) right += 1;
    }
  }
  return rows;
}
