import { useEffect, useMemo } from "react";
import type { RunId } from "../../api/generated";
import { query } from "../../api/host";
import { watchTranscript } from "../../api/live";
import { useStore } from "../../lib/store";
import { createFeed, type Feed, type FeedState } from "./feed";
import { fold, type Row } from "./fold";

export type LiveFeed = FeedState & { feed: Feed; rows: Row[] };

export function useFeed(run: RunId, pageSize: number): LiveFeed {
  const feed = useMemo(
    () => createFeed((page) => query("GetTranscript", { run, ...page }), pageSize),
    [run, pageSize],
  );
  useEffect(() => {
    feed.grew();
    return watchTranscript(run, feed.grew);
  }, [run, feed]);
  const state = useStore(feed.state);
  return { ...state, feed, rows: useMemo(() => fold(state.pieces), [state.pieces]) };
}
