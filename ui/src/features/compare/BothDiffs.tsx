import { useVirtualizer } from "@tanstack/react-virtual";
import { FileDiff } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useCallback, useMemo, useRef, useState } from "react";
import { Keys } from "../../kit/Keys";
import { Empty } from "../../kit/Page";
import { count } from "../../lib/format";
import { isPressOf } from "../../lib/shortcuts";
import { bodyHeight, HEADER_PX } from "../changes/diff/FileBody";
import { PairCard } from "./PairCard";
import { type FilePair, pairFiles } from "./pairFiles";
import type { Try } from "./useTry";

/** Both tries' diffs, file by file. A file that they leave the same, or a generated one, starts folded. */
export function BothDiffs({ tries }: { tries: [Try, Try] }): ReactNode {
  const [first, second] = tries.map(({ changes }) => changes?.files);
  const pairs = useMemo(() => pairFiles(first ?? [], second ?? []), [first, second]);
  const [choices, setChoices] = useState<ReadonlyMap<string, boolean>>(new Map());
  const isFolded = ({ path, same, sides }: FilePair): boolean =>
    choices.get(path) ?? (same || sides.some((file) => file?.generated));

  const scroller = useRef<HTMLElement>(null);
  const list = useVirtualizer({
    count: pairs.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => pairs[index]?.path ?? index, [pairs]),
    estimateSize: (index) => {
      const pair = pairs[index];
      const heights = pair && !isFolded(pair) ? pair.sides.map((file) => (file ? bodyHeight(file) : 0)) : [];
      return HEADER_PX + Math.max(0, ...heights);
    },
    overscan: 2,
  });
  list.shouldAdjustScrollPositionOnItemSizeChange = (item) => item.end <= (list.scrollOffset ?? 0) + 1;
  const items = list.getVirtualItems();

  // The window's shortcuts are off under a dialog.
  const onKeyDown = (event: KeyboardEvent): void => {
    const by = Number(isPressOf("next_file", event)) - Number(isPressOf("previous_file", event));
    if (by === 0) return;
    event.preventDefault();
    const top = items.find(({ end }) => end > (list.scrollOffset ?? 0) + 1)?.index ?? 0;
    list.scrollToIndex(top + by, { align: "start" });
  };
  const fold = (pair: FilePair, start: number): void => {
    if (start < (list.scrollOffset ?? 0)) list.scrollToOffset(start);
    setChoices(new Map(choices).set(pair.path, !isFolded(pair)));
  };

  if (pairs.length === 0) {
    return (
      <Empty
        icon={FileDiff}
        title="No changes yet"
        next="Each try’s changes show here as its agent makes them."
      />
    );
  }
  const same = pairs.filter((pair) => pair.same).length;
  return (
    <>
      <p className="compare-tally row faint">
        <span className="grow">
          {count(pairs.length, "file")}: {(pairs.length - same).toLocaleString()} different,{" "}
          {same.toLocaleString()} the same
        </span>
        <span>
          <Keys of="next_file" /> <Keys of="previous_file" /> file
        </span>
      </p>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard */}
      <section className="diffs" aria-label="Both diffs" ref={scroller} tabIndex={0} onKeyDown={onKeyDown}>
        <div style={{ height: list.getTotalSize() }}>
          {items.map(({ index, key, start }) => {
            const pair = pairs[index];
            return (
              pair && (
                <div key={key} data-index={index} ref={list.measureElement} style={{ top: start }}>
                  <PairCard
                    pair={pair}
                    tries={tries}
                    folded={isFolded(pair)}
                    onFold={() => fold(pair, start)}
                  />
                </div>
              )
            );
          })}
        </div>
      </section>
    </>
  );
}
