import type { Query } from "@tanstack/react-query";
import { coalesce } from "../lib/coalesce";
import type { Change, RunId } from "./generated";
import type { QueryType } from "./host";
import { cache } from "./read";
import { isStale } from "./stale";

const REFRESH_GAP_MS = 80;
/** A working run changes its task often, and these start git or add up every run there is. */
const COSTLY: unknown[] = [
  "GetChanges",
  "GetReport",
  "GetNews",
  "GetUsage",
  "GetUsageOverTime",
] satisfies QueryType[];
const COSTLY_GAP_MS = 1500;

const refreshers = new WeakMap<Query, () => void>();
const transcriptWatchers = new Set<{ run: RunId; grew: () => void }>();

export function applyChanges(changes: Change[]): void {
  for (const read of cache.getQueryCache().getAll()) {
    const [type, args] = read.queryKey as [QueryType, { task?: string }];
    if (changes.some((change) => isStale(type, args, change))) refresh(read);
  }
  for (const { run, grew } of transcriptWatchers) {
    if (changes.some((c) => c.kind === "everything" || (c.kind === "transcript" && c.run === run))) grew();
  }
}

export function watchTranscript(run: RunId, grew: () => void): () => void {
  const watcher = { run, grew };
  transcriptWatchers.add(watcher);
  return () => transcriptWatchers.delete(watcher);
}

/** A read in flight is never cancelled, or a stream of changes would keep it from ever finishing. */
function refresh(read: Query): void {
  const refresher =
    refreshers.get(read) ??
    coalesce(
      async () => {
        // It may have been answered before the change, so it does not count.
        if (read.state.fetchStatus === "fetching") await Promise.allSettled([read.promise]);
        await cache.invalidateQueries({ queryKey: read.queryKey, exact: true });
      },
      COSTLY.includes(read.queryKey[0]) ? COSTLY_GAP_MS : REFRESH_GAP_MS,
    );
  refreshers.set(read, refresher);
  refresher();
}
