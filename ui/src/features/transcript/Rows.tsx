import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown, ArrowUp } from "lucide-react";
import { type ReactNode, useCallback, useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import type { Run } from "../../api/generated";
import { Button } from "../../kit/Button";
import { isActive } from "../runs/badges";
import { Entry } from "./Entry";
import { SoughtEvent } from "./Unclipped";
import type { LiveFeed } from "./useFeed";
import { useOpenRows } from "./useOpenRows";
import { type Sought, useSought } from "./useSought";
import { firstSeq, PIECES_MAX } from "./window";

/** The next page is read when the view comes this close to an edge of the window. */
const EDGE_ROWS = 30;
const AT_EDGE_PX = 24;
const SCROLL_KEYS: Record<string, number> = { ArrowUp: -1, PageUp: -1, ArrowDown: 1, PageDown: 1, " ": 1 };

/** The end of the run that the view holds on to, until the user scrolls away from it. */
type Pin = "start" | "latest" | null;

type Props = { run: Run; live: LiveFeed; newestFirst: boolean; sought: Sought | undefined };

export function Rows({ run, live, newestFirst, sought }: Props): ReactNode {
  const { feed, behind, pieces, problem } = live;
  const rows = useMemo(() => (newestFirst ? live.rows.toReversed() : live.rows), [live.rows, newestFirst]);
  const [pin, setPin] = useState<Pin>(sought ? null : "latest");
  // A row that opens must stay where it was clicked.
  const { folding, unfold } = useOpenRows(() => setPin(null));
  const scroller = useRef<HTMLDivElement>(null);
  const lastTop = useRef(0);
  const [top, bottom]: [Pin, Pin] = newestFirst ? ["latest", "start"] : ["start", "latest"];

  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => rows[index]?.seq ?? index, [rows]),
    estimateSize: () => 26,
    // This keeps the rows in view still while pages are added and dropped at either end.
    anchorTo: "end",
    // Its own following is turned off, since in newest-first order it is the top that is followed.
    scrollEndThreshold: -1,
    overscan: 10,
    paddingStart: 8,
    paddingEnd: 12,
  });
  const items = list.getVirtualItems();
  const [soughtRow, travelling] = useSought(sought, {
    live,
    rows,
    list,
    onLeave: () => setPin(null),
    onArrive: ({ seq }) => unfold(seq),
  });

  useEffect(() => {
    feed.follow(pin === "latest");
  }, [feed, pin]);

  useEffect(() => {
    // It would otherwise remember the height of every row that was ever scrolled past.
    if (list.itemSizeCache.size < 4 * PIECES_MAX) return;
    const held = new Set<unknown>(rows.map(({ seq }) => seq));
    for (const key of list.itemSizeCache.keys()) if (!held.has(key)) list.itemSizeCache.delete(key);
  }, [list, rows]);

  const holdPin = (): void => {
    const box = scroller.current;
    if (!box || !pin) return;
    box.scrollTop = pin === top ? 0 : box.scrollHeight;
    lastTop.current = box.scrollTop;
  };
  useLayoutEffect(holdPin);

  const nearTop = (items[0]?.index ?? EDGE_ROWS) < EDGE_ROWS;
  const nearBottom = (items.at(-1)?.index ?? -EDGE_ROWS) >= rows.length - EDGE_ROWS;
  const [nearOldest, nearNewest] = newestFirst ? [nearBottom, nearTop] : [nearTop, nearBottom];
  useEffect(() => {
    const hasOlder = firstSeq(pieces) > 1;
    // While the view is on its way to an end, another move would take the place of that one.
    if (problem || travelling || (pin === "latest" && behind)) return;
    const box = scroller.current;
    // Held at an end with a screenful to show, it reads no further: more pages could push that end out.
    const filled = pin && box && box.scrollHeight > 2 * box.clientHeight;
    if (pin === "start" && hasOlder) feed.move("start");
    else if (!filled && nearOldest && hasOlder) feed.move("older");
    else if (!filled && nearNewest && behind) feed.move("newer");
  }, [feed, pieces, problem, travelling, behind, pin, nearOldest, nearNewest]);

  const moved = (box: HTMLElement, by: number): void => {
    const room = box.scrollHeight - box.clientHeight;
    if (by === 0 || room <= 0) return;
    const from = (end: Pin): number => (end === top ? box.scrollTop : room - box.scrollTop);
    const toward = by < 0 ? top : bottom;
    if (toward === "latest" && from(toward) <= AT_EDGE_PX && !behind) setPin("latest");
    else if (pin && toward !== pin) setPin(null);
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
        onScroll={({ currentTarget: box }) => {
          // The list also scrolls by itself as rows are measured or dropped, so only input loosens the pin.
          if (pin) return holdPin();
          if (!sought) moved(box, box.scrollTop - lastTop.current);
          lastTop.current = box.scrollTop;
        }}
        onWheel={(event) => moved(event.currentTarget, event.deltaY)}
        onTouchMove={() => setPin(null)}
        onMouseDown={({ target, currentTarget: box, nativeEvent }) => {
          const onScrollbar = target === box && nativeEvent.offsetX >= box.clientWidth;
          if (onScrollbar) setPin(null);
        }}
        onKeyDown={(event) => {
          moved(event.currentTarget, SCROLL_KEYS[event.key] ?? 0);
          if (event.key !== "Home" && event.key !== "End") return;
          event.preventDefault();
          setPin(event.key === "Home" ? top : bottom);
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
                  data-sought={row === soughtRow}
                  ref={list.measureElement}
                  style={{ top: start }}
                >
                  <SoughtEvent value={row === soughtRow ? sought?.seq : undefined}>
                    <Entry run={run.id} row={row} live={isActive(run)} {...folding(row.seq)} />
                  </SoughtEvent>
                </div>
              )
            );
          })}
        </div>
      </div>
      <div className="transcript-jump">
        {pin !== "start" && firstSeq(pieces) > 1 && (
          <Button small icon={newestFirst ? ArrowDown : ArrowUp} onClick={() => setPin("start")}>
            First
          </Button>
        )}
        {pin !== "latest" && (
          <Button small icon={newestFirst ? ArrowUp : ArrowDown} onClick={() => setPin("latest")}>
            Latest
          </Button>
        )}
      </div>
    </>
  );
}
