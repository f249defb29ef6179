import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown, ArrowUp } from "lucide-react";
import { type ReactNode, useCallback, useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import type { Run } from "../../api/generated";
import { Button } from "../../kit/Button";
import { isActive } from "../runs/looks";
import { Entry } from "./Entry";
import type { LiveFeed } from "./useFeed";
import { useOpenRows } from "./useOpenRows";
import { firstSeq } from "./window";

/** The next page is read when the view comes this close to an edge of the window. */
const EDGE_ROWS = 30;
const AT_EDGE_PX = 24;

type Props = { run: Run; live: LiveFeed; newestFirst: boolean };

export function Rows({ run, live, newestFirst }: Props): ReactNode {
  const { feed, behind, pieces, problem } = live;
  const rows = useMemo(() => (newestFirst ? live.rows.toReversed() : live.rows), [live.rows, newestFirst]);
  const [following, setFollowing] = useState(true);
  const folding = useOpenRows();
  const scroller = useRef<HTMLDivElement>(null);
  const lastTop = useRef(0);
  const toStart = useRef(false);

  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => rows[index]?.seq ?? index, [rows]),
    estimateSize: () => 26,
    // This keeps the rows in view still while pages are added and dropped at either end.
    anchorTo: "end",
    overscan: 10,
    paddingStart: 8,
    paddingEnd: 12,
  });
  const items = list.getVirtualItems();

  useEffect(() => feed.follow(following), [feed, following]);

  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box) return;
    const starting = toStart.current && firstSeq(pieces) === 1;
    if (!following && !starting) return;
    toStart.current = false;
    box.scrollTop = following === newestFirst ? 0 : box.scrollHeight;
    lastTop.current = box.scrollTop;
  });

  const nearTop = (items[0]?.index ?? EDGE_ROWS) < EDGE_ROWS;
  const nearBottom = (items.at(-1)?.index ?? -EDGE_ROWS) >= rows.length - EDGE_ROWS;
  const [nearOldest, nearNewest] = newestFirst ? [nearBottom, nearTop] : [nearTop, nearBottom];
  useEffect(() => {
    if (problem || toStart.current) return;
    // While following, earlier pages are read only to fill the view.
    if (nearOldest && firstSeq(pieces) > 1 && (!following || (nearNewest && !behind))) feed.move("older");
    else if (nearNewest && behind && !following) feed.move("newer");
  }, [feed, pieces, problem, behind, following, nearOldest, nearNewest]);

  const onScroll = ({ scrollTop, scrollHeight, clientHeight }: HTMLElement): void => {
    const fromNewest = newestFirst ? scrollTop : scrollHeight - clientHeight - scrollTop;
    const movedAway = newestFirst ? scrollTop > lastTop.current : scrollTop < lastTop.current;
    lastTop.current = scrollTop;
    if (movedAway && fromNewest > AT_EDGE_PX) setFollowing(false);
    else if (!movedAway && fromNewest <= AT_EDGE_PX && !behind) setFollowing(true);
  };

  const jumpToStart = (): void => {
    toStart.current = true;
    setFollowing(false);
    feed.follow(false);
    feed.move("start");
  };

  return (
    <>
      <div
        className="transcript-scroll"
        ref={scroller}
        role="log"
        aria-live="off"
        aria-label="Events"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
        tabIndex={0}
        onScroll={(event) => onScroll(event.currentTarget)}
        onWheel={({ deltaY, currentTarget: box }) => {
          // In a flood, the next batch would pull the view back before the scroll was seen.
          if (box.scrollHeight > box.clientHeight && (newestFirst ? deltaY > 0 : deltaY < 0))
            setFollowing(false);
        }}
        onKeyDown={(event) => {
          if (event.key !== "Home" && event.key !== "End") return;
          event.preventDefault();
          if ((event.key === "Home") === newestFirst) setFollowing(true);
          else jumpToStart();
        }}
      >
        <div className="transcript-rows" style={{ height: list.getTotalSize() }}>
          {items.map(({ index, key, start }) => {
            const row = rows[index];
            return (
              row && (
                <div
                  key={key}
                  className="task-column"
                  data-index={index}
                  ref={list.measureElement}
                  style={{ top: start }}
                >
                  <Entry run={run.id} row={row} live={isActive(run)} {...folding(row.seq)} />
                </div>
              )
            );
          })}
        </div>
      </div>
      {!following && (
        <div className="transcript-jump">
          {firstSeq(pieces) > 1 && (
            <Button small icon={newestFirst ? ArrowDown : ArrowUp} onClick={jumpToStart}>
              Start
            </Button>
          )}
          <Button small icon={newestFirst ? ArrowUp : ArrowDown} onClick={() => setFollowing(true)}>
            Latest
          </Button>
        </div>
      )}
    </>
  );
}
