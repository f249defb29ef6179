import { defaultRangeExtractor, useVirtualizer, type Virtualizer } from "@tanstack/react-virtual";
import {
  type RefObject,
  useCallback,
  useEffect,
  useEffectEvent,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import type { ChangedFile, TaskId } from "../../api/generated";
import { soughtWarning } from "../../app/route";
import { createStore } from "../../lib/store";
import { fileElement } from "./cursor";
import { bodyHeight, HEADER_PX } from "./diff/FileBody";
import { soughtLine } from "./diff/view";
import { diffFills } from "./scope";

/**
 * `open` takes the focus only if nothing else is using it. `hold` only draws the file, for something inside it that
 * then brings itself into view.
 */
type Arrival = "focus" | "open" | "scroll" | "hold";

export type FileList = {
  scroller: RefObject<HTMLElement | null>;
  list: Virtualizer<HTMLElement, Element>;
  /** The index of the file that the keys act on: the one last gone to or, after scrolling, the one at the top. */
  current: number;
  goTo: (path: string | undefined, arrival?: Arrival) => void;
  /** The user has scrolled. */
  release: () => void;
};

/** The most room that the task's head gives up. A diff that then fitted would be at its top again, and flicker. */
const HEAD_PX = 360;

/** Where each task's diff was left, for as long as the window is open. */
const lastFiles = createStore<Partial<Record<TaskId, string>>>({});

/** Lays all the files out in one scroll. Only those near the screen are mounted, and the one last gone to. */
export function useFileList(
  task: TaskId,
  files: ChangedFile[],
  isFolded: (file: ChangedFile) => boolean,
  isFiltered: boolean,
): FileList {
  const scroller = useRef<HTMLElement>(null);
  const [target, setTarget] = useState<{ path: string | undefined; arrival: Arrival }>(() => {
    const left = files.find(({ path, viewed }) => path === lastFiles.get()[task] && !viewed);
    const { path } = left ?? files.find(({ viewed }) => !viewed) ?? files[0] ?? {};
    return { path, arrival: "open" };
  });
  // The last files cannot reach the top, so a choice stands until the user scrolls.
  const [isPicked, setIsPicked] = useState(true);
  const held = useMemo(() => files.findIndex(({ path }) => path === target.path), [files, target.path]);

  const list = useVirtualizer({
    count: files.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => files[index]?.path ?? index, [files]),
    estimateSize: (index) => {
      const file = files[index];
      return HEADER_PX + (file && !isFolded(file) ? bodyHeight(file) : 0);
    },
    rangeExtractor: useCallback(
      (range: Parameters<typeof defaultRangeExtractor>[0]) =>
        [...new Set([...defaultRangeExtractor(range), held])]
          .filter((index) => index >= 0)
          .sort((a, b) => a - b),
      [held],
    ),
    overscan: 2,
  });
  // What is being read stays still while the files above it are read and measured.
  list.shouldAdjustScrollPositionOnItemSizeChange = (item) =>
    isPicked && held >= 0 ? item.index < held : item.end <= (list.scrollOffset ?? 0) + 1;

  const top = list.getVirtualItems().find(({ end }) => end > (list.scrollOffset ?? 0) + 1)?.index ?? 0;
  const current = isPicked && held >= 0 ? held : top;
  const currentPath = files[current]?.path;
  useEffect(() => {
    if (currentPath) lastFiles.set({ ...lastFiles.get(), [task]: currentPath });
  }, [task, currentPath]);

  useSteadyTop(list, files, top);

  const isLong = list.getTotalSize() > (list.scrollRect?.height ?? 0) + HEAD_PX;
  const isScrolled = (list.scrollOffset ?? 0) > 0;
  // The head must not come back under a user who works on a later file, or types in the filter.
  const isAtStart = !isScrolled && current === 0 && !isFiltered;
  useLayoutEffect(() => {
    if (isScrolled && isLong) diffFills.set(true);
    else if (isAtStart) diffFills.set(false);
  }, [isScrolled, isLong, isAtStart]);
  useLayoutEffect(() => () => diffFills.set(false), []);

  const arrive = useEffectEvent((arrival: Arrival) => {
    if (held < 0 || arrival === "hold") return;
    list.scrollToIndex(held, { align: "start" });
    const isFocusFree = document.activeElement?.matches("body, [data-resting], .diffs, .task-tabs > *");
    if (arrival === "focus" || (arrival === "open" && isFocusFree))
      fileElement(scroller.current, target.path)?.focus({ preventScroll: true });
  });
  // Nothing is mounted until the list knows its own height.
  const isLaidOut = list.getVirtualItems().length > 0;
  useLayoutEffect(() => {
    if (isLaidOut) arrive(target.arrival);
  }, [target, isLaidOut]);

  const goTo = useCallback<FileList["goTo"]>((path, arrival = "focus") => {
    if (path === undefined) return;
    if (arrival === "focus") {
      // A place whose diff is still being read must not pull the view back.
      soughtLine.set(null);
      soughtWarning.set(null);
    }
    setTarget((old) => (arrival === "hold" && old.path === path ? old : { path, arrival }));
    setIsPicked(true);
  }, []);
  return { scroller, list, current, goTo, release: useCallback(() => setIsPicked(false), []) };
}

/** Keeps the file at the `top` of the view there while others come and go above it. */
function useSteadyTop(list: FileList["list"], files: ChangedFile[], top: number): void {
  const last = useRef<{ files: ChangedFile[]; path: string | undefined; index: number; inset: number }>(
    undefined,
  );
  useLayoutEffect(() => {
    const startOf = (index: number): number => list.measurementsCache[index]?.start ?? 0;
    const before = last.current;
    const index = before && before.files !== files ? files.findIndex(({ path }) => path === before.path) : -1;
    if (before && index >= 0 && index !== before.index) {
      list.scrollToOffset(startOf(index) + before.inset);
      last.current = { ...before, files, index };
    } else {
      last.current = {
        files,
        path: files[top]?.path,
        index: top,
        inset: (list.scrollOffset ?? 0) - startOf(top),
      };
    }
  });
}
