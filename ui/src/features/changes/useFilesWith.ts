import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import type { ChangedFile, Changes, Comparison } from "../../api/generated";
import { query } from "../../api/host";
import { fold, searchKey } from "../../lib/searchKey";

const BATCH = 20;

async function texts(comparison: Comparison, changed: ChangedFile[], signal: AbortSignal): Promise<string[]> {
  const read: string[] = [];
  // A reply with large diffs ends early, and the next request goes on from there.
  while (read.length < changed.length && !signal.aborted) {
    const files = changed
      .slice(read.length, read.length + BATCH)
      .map(({ path, old_path }) => ({ path, old_path }));
    const diffs = await query("GetDiffs", { comparison, files });
    read.push(
      ...diffs.map(({ hunks }) =>
        fold(hunks.flatMap(({ lines }) => lines.map(({ text }) => text)).join("\n")),
      ),
    );
  }
  return read;
}

/** The files whose path or diff holds `typed`. Undefined while the diffs are being read. */
export function useFilesWith(changes: Changes | undefined, typed: string): ChangedFile[] | undefined {
  const { comparison, files } = changes ?? {};
  const wanted = searchKey(typed);
  const { data, isError } = useQuery({
    queryKey: ["GetDiffs", { comparison }, "texts"],
    queryFn: ({ signal }) => (comparison && files ? texts(comparison, files, signal) : []),
    enabled: !!wanted,
    gcTime: 0,
  });
  return useMemo(() => {
    if (!wanted) return files;
    if (!data && !isError) return undefined;
    return files?.filter(({ path }, index) => fold(path).includes(wanted) || data?.[index]?.includes(wanted));
  }, [files, data, isError, wanted]);
}
