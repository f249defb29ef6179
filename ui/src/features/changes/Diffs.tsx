import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useCallback, useEffect, useEffectEvent, useRef, useState } from "react";
import type { ChangedFile, Comparison, TaskId, Warning } from "../../api/generated";
import { soughtWarning } from "../../app/route";
import { useShortcuts } from "../../lib/shortcuts";
import { useStore } from "../../lib/store";
import { useCurrentMatch, useHighlights } from "../find/useHighlights";
import { bodyHeight, FileCard, HEADER_PX } from "./FileCard";
import { FileList } from "./FileList";
import "./diff.css";

type Props = {
  task: TaskId;
  files: ChangedFile[];
  comparison: Comparison;
  warnings: Warning[];
  /** The file that a search is on. */
  sought: { text: string; path: string; visit: string } | undefined;
};

/** Every file in one scroll. Only those near the screen are mounted, and only those are read. */
export function Diffs({ task, files, comparison, warnings, sought }: Props): ReactNode {
  const scroller = useRef<HTMLElement>(null);
  const [folded, setFolded] = useState<ReadonlySet<string>>(new Set());
  // The last files cannot reach the top, so a choice stands until the user scrolls.
  const [picked, setPicked] = useState<number>();
  const list = useVirtualizer({
    count: files.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => files[index]?.path ?? index, [files]),
    estimateSize: (index) => HEADER_PX + (files[index] ? bodyHeight(files[index]) : 0),
    overscan: 2,
  });
  // A file that is partly in view grows below what is being read, as when a comment opens.
  list.shouldAdjustScrollPositionOnItemSizeChange = (item) => item.end <= (list.scrollOffset ?? 0) + 1;

  const items = list.getVirtualItems();
  const top = items.find(({ end }) => end > (list.scrollOffset ?? 0) + 1)?.index ?? 0;
  const current = Math.min(picked ?? top, files.length - 1);
  const pick = (index: number): void => {
    if (!files[index]) return;
    setPicked(index);
    list.scrollToIndex(index, { align: "start" });
  };
  const fold = useCallback(
    (path: string) => {
      const item = list.getVirtualItems().find(({ key }) => key === path);
      if (item && item.start < (list.scrollOffset ?? 0)) list.scrollToOffset(item.start);
      setFolded((old) => {
        const next = new Set(old);
        if (!next.delete(path)) next.add(path);
        return next;
      });
    },
    [list],
  );
  const release = (): void => setPicked(undefined);
  const { text, path, visit = "" } = sought ?? {};
  const goTo = useEffectEvent(() => pick(files.findIndex((file) => file.path === path)));
  useEffect(() => {
    if (visit && path) goTo();
  }, [visit, path]);
  const warning = useStore(soughtWarning);
  const goToWarning = useEffectEvent(() => {
    // One that is already drawn has scrolled to itself, and is no longer sought.
    const file = soughtWarning.get()?.file;
    if (!file) return;
    if (folded.has(file)) fold(file);
    pick(files.findIndex(({ path }) => path === file));
  });
  useEffect(() => {
    if (warning) goToWarning();
  }, [warning]);
  const inFile = (range: Range): boolean =>
    range.startContainer.parentElement?.closest(".diff")?.ariaLabel === path;
  useCurrentMatch(useHighlights(list.scrollElement, ".selectable", text).find(inFile), visit);
  useShortcuts({ next_file: () => pick(current + 1), previous_file: () => pick(current - 1) });

  return (
    <div className="changes-body">
      <FileList task={task} warnings={warnings} files={files} current={current} onPick={pick} />
      <section
        className="diffs"
        aria-label="Diff"
        ref={scroller}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard
        tabIndex={0}
        onWheel={release}
        onPointerDown={release}
        onKeyDown={(event) => /^(Arrow|Page|Home|End| )/.test(event.key) && release()}
      >
        <div style={{ height: list.getTotalSize() }}>
          {items.map(({ index, key, start }) => {
            const file = files[index];
            if (!file) return null;
            return (
              <div key={key} data-index={index} ref={list.measureElement} style={{ top: start }}>
                <FileCard
                  task={task}
                  file={file}
                  comparison={comparison}
                  warnings={warnings}
                  folded={folded.has(file.path)}
                  onFold={fold}
                />
              </div>
            );
          })}
        </div>
      </section>
    </div>
  );
}
