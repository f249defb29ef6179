import type { Virtualizer } from "@tanstack/react-virtual";
import { useEffect, useState } from "react";
import { useCurrentMatch, useHighlights } from "../find/useHighlights";
import { type Row, rowOf } from "./fold";
import type { LiveFeed } from "./useFeed";
import { firstSeq, lastSeq } from "./window";

/** The match to show: `seq`, among all the `events` that hold `text`. */
export type Sought = {
  text: string;
  seq: number;
  events: number[];
  visit: string;
  /** It comes from a search of all tasks, whose words may stand apart. It takes the focus. */
  isHit?: boolean;
};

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
  const held = firstSeq(live.pieces) <= seq && seq <= lastSeq(live.pieces);
  const row = held ? live.rows[rowOf(live.rows, seq)] : undefined;
  const travelling = !!sought && arrived !== visit;

  // Each read and each scroll can move the row, so it looks again after every one.
  useEffect(() => {
    if (!travelling || live.problem) return;
    onLeave();
    live.feed.follow(false);
    if (!row) return live.feed.move(seq);
    onArrive(row);
    const index = rows.indexOf(row);
    if (list.getVirtualIndexes().includes(index)) {
      if (sought?.isHit) list.scrollElement?.focus({ preventScroll: true });
      return setArrived(visit);
    }
    list.scrollElement?.scrollTo(0, list.getOffsetForIndex(index, "start")?.[0] ?? 0);
  });

  const ranges = useHighlights(list.scrollElement, ".entry .selectable", sought?.text, sought?.isHit);
  // A streamed message is one row of many events, and so can have many of the matches.
  const earlier =
    sought?.events.filter((other) => row && "said" in row && row.seq <= other && other < seq).length ?? 0;
  const element = list.scrollElement?.querySelector(`[data-index="${row && rows.indexOf(row)}"]`);
  // A tool's row shows several events, and the words may be in more than one.
  const part = element?.querySelector(`[data-seq="${seq}"]`);
  const within = (box: Element | null | undefined): Range[] =>
    ranges.filter((range) => box?.contains(range.startContainer));
  const inRow = within(part).length > 0 ? within(part) : within(element);
  useEffect(() => {
    // The match may be in no text that is drawn, such as a tool's name.
    if (arrived)
      list.scrollElement?.querySelector("[data-sought=true]")?.scrollIntoView({ block: "nearest" });
  }, [arrived, list]);
  useCurrentMatch(travelling ? undefined : (inRow[earlier] ?? inRow.at(-1)), visit);
  return [row, travelling];
}
