// The unchanged lines between a file's hunks, and how many of them the user has asked to see.

import type { ChangedFile, DiffLine, FileDiff } from "../../../api/generated";

export const STEP_LINES = 20;
/** The engine shows this many lines around a change. A hunk that ends with fewer has reached the file's end. */
const CONTEXT_LINES = 3;

/** Lines `from` to `to` of the new file. In the old one their numbers are greater by `shift`. */
export type Gap = { from: number; to: number; shift: number };

/** By gap, how many lines are shown at its top and at its bottom. `around` counts for every edge of a hunk. */
export type Revealed = { around: number; gaps: Partial<Record<number, { top: number; bottom: number }>> };

export const NOTHING_REVEALED: Revealed = { around: 0, gaps: {} };

/** Gives the gap before each hunk, then the one after the last, which ends at infinity until the file is read. */
export function gapsOf(file: ChangedFile, { hunks, binary, cut }: FileDiff): (Gap | undefined)[] {
  if (binary || file.status === "added" || file.status === "deleted") return [];
  // A link or a submodule has no lines around its one.
  if (!file.new_mode?.startsWith("100")) return [];
  let [oldNext, from] = [1, 1];
  const gaps = hunks.map(({ lines }): Gap | undefined => {
    const first = lines.find(({ new_number }) => new_number !== null)?.new_number ?? from;
    const gap = { from, to: first - 1, shift: oldNext - from };
    oldNext = (lines.findLast(({ old_number }) => old_number !== null)?.old_number ?? oldNext - 1) + 1;
    from = (lines.findLast(({ new_number }) => new_number !== null)?.new_number ?? from - 1) + 1;
    return gap.to >= gap.from ? gap : undefined;
  });
  const tail = hunks.at(-1)?.lines.slice(-CONTEXT_LINES) ?? [];
  const goesOn = !cut && tail.every(({ kind, no_newline }) => kind === "context" && !no_newline);
  return [...gaps, goesOn ? { from, to: Number.POSITIVE_INFINITY, shift: oldNext - from } : undefined];
}

/** Shows more of one gap. */
export function reveal(revealed: Revealed, gap: number, edge: "top" | "bottom", lines: number): Revealed {
  const before = revealed.gaps[gap] ?? { top: 0, bottom: 0 };
  return { ...revealed, gaps: { ...revealed.gaps, [gap]: { ...before, [edge]: before[edge] + lines } } };
}

export function splitLines(text: string): string[] {
  return text === "" ? [] : text.replace(/\n$/, "").split("\n");
}

export type OpenedGap = { top: DiffLine[]; hidden: number; bottom: DiffLine[] };

/** Takes up to `top` and `bottom` of a gap's lines from the new file's `text`. Without it, all stay hidden. */
export function openGap(gap: Gap, top: number, bottom: number, text: string[] | undefined): OpenedGap {
  if (!text) return { top: [], hidden: gap.to - gap.from + 1, bottom: [] };
  const size = Math.max(Math.min(gap.to, text.length) - gap.from + 1, 0);
  const above = Math.min(top, size);
  const below = Math.min(bottom, size - above);
  const lines = (from: number, count: number): DiffLine[] =>
    text.slice(from - 1, from - 1 + count).map((line, index) => ({
      kind: "context",
      old_number: from + index + gap.shift,
      new_number: from + index,
      text: line,
      no_newline: false,
    }));
  return {
    top: lines(gap.from, above),
    hidden: size - above - below,
    bottom: lines(gap.from + size - below, below),
  };
}
