import type { DiffLine } from "../../api/generated";

/** `opensAt` is the line of the new file at which the editor opens. A deleted file's lines have none. */
export type PlacedLine = DiffLine & { opensAt: number | undefined };

/** Places a hunk's lines. A removed one opens at the line that follows it, or else at the hunk's last. */
export function placeLines(lines: DiffLine[]): PlacedLine[] {
  let opensAt = lines.findLast((line) => line.new_number !== null)?.new_number ?? undefined;
  return lines
    .toReversed()
    .map((line) => {
      opensAt = line.new_number ?? opensAt;
      return { ...line, opensAt };
    })
    .reverse();
}
