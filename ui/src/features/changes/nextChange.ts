import type { ChangedFile, Comparison } from "../../api/generated";
import { cache } from "../../api/read";
import { lineKey, placeLines } from "./diff/placeLines";
import { diffRead, type LinePlace } from "./diff/view";

/** A place in the diff. Without a `position`, it is the top of the file. */
export type Place = { path: string; position?: number };

/**
 * Finds the change after or before a place, in the files that are not folded. It reads their diffs as it needs them.
 * A file with no lines, such as an image, counts as one change.
 */
export async function nextChange(
  comparison: Comparison,
  files: ChangedFile[],
  isFolded: (file: ChangedFile) => boolean,
  from: Place,
  by: 1 | -1,
): Promise<Place | LinePlace | undefined> {
  const start = files.findIndex(({ path }) => path === from.path);
  for (let index = start; index >= 0 && index < files.length; index += by) {
    const file = files[index];
    if (!file || isFolded(file)) continue;
    const [diff] = await cache.fetchQuery(diffRead(comparison, file));
    const changes =
      diff?.hunks.flatMap(({ lines }) => placeLines(lines)).filter((line) => line.startsChange) ?? [];
    if (changes.length === 0 && index !== start) return { path: file.path };
    const ahead = changes.filter(
      ({ position }) => index !== start || (position - (from.position ?? 0)) * by > 0,
    );
    const line = ahead.at(by > 0 ? 0 : -1);
    if (line) return { path: file.path, line: lineKey(line), position: line.position };
  }
  return undefined;
}
