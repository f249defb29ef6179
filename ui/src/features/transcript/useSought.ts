import type { Virtualizer } from "@tanstack/react-virtual";
import { useEffect, useEffectEvent, useState } from "react";
import { useCurrentMatch, useHighlights } from "../find/useHighlights";
import { type Row, rowOf } from "./fold";
import type { LiveFeed } from "./useFeed";
import { firstSeq, lastSeq } from "./window";

/** The match to show: `seq`, among all the `events` that hold `text`. */
export type Sought = { text: string; seq: number; events: number[]; visit: string };

type View = {
  live: LiveFeed;
  /** In the order in which they are shown. */
  rows: Row[];
  list: Virtualizer<HTMLDivElement, Element>;
  onLeave: () => void;
  onArrive: (row: Row) => void;
};

/** Takes the view to a match, wherever in the run it is. Gives its row, and whether it is still on its way. */
export function useSought(
  sought: Sought | undefined,
  { live, rows, list, onLeave, onArrive }: View,
): [Row | undefined, boolean] {
  const { seq = 0, visit = "" } = sought ?? {};
  const [arrived, setArrived] = useState("");
  const [shown, setShown] = useState("");
  const held = firstSeq(live.pieces) <= seq && seq <= lastSeq(live.pieces);
  const row = held ? live.rows[rowOf(live.rows, seq)] : undefined;
  const travelling = !!sought && arrived !== visit;

  const travel = useEffectEvent((seq: number) => {
    onLeave();
    live.feed.follow(false);
    if (!row) return live.feed.move(seq);
    onArrive(row);
    setArrived(visit);
    list.scrollToIndex(rows.indexOf(row), { align: "center", onSettled: () => setShown(visit) });
  });
  // A read that was already under way can take the window elsewhere, so each one is a cause to look again.
  useEffect(() => {
    if (travelling && live.pieces.length > 0) travel(seq);
  }, [travelling, seq, live.pieces]);

  const ranges = useHighlights(list.scrollElement, ".entry .selectable", sought?.text);
  // A streamed message is one row of many events, and so can have many of the matches.
  const earlier =
    sought?.events.filter((other) => row && "said" in row && row.seq <= other && other < seq).length ?? 0;
  const inRow = ranges.filter((range) => range.startContainer.parentElement?.closest("[data-sought=true]"));
  useCurrentMatch(shown === visit ? (inRow[earlier] ?? inRow.at(-1)) : undefined, visit);
  return [row, travelling];
}
