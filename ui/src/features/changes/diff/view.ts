// What every part of a diff on screen needs to know, and the reading of one file's diff.

import { type Context, createContext, use } from "react";
import type { ChangedFile, Comparison, FileDiff, TaskId, Warning } from "../../../api/generated";
import { query } from "../../../api/host";
import { createStore, type Store } from "../../../lib/store";

export type View = {
  task: TaskId;
  comparison: Comparison;
  warnings: Warning[];
  /** The old and the new text stand side by side. */
  split: boolean;
  /** It takes no comments. */
  readOnly?: boolean;
};

export const ViewContext: Context<View | null> = createContext<View | null>(null);

export function useView(): View {
  const view = use(ViewContext);
  if (!view) throw new Error("A diff is drawn outside a ViewContext.");
  return view;
}

/** `line` is the line's `lineKey`. */
export type LinePlace = { path: string; line: string; position: number };

/** The line that is to take the focus as soon as it is drawn. */
export const soughtLine: Store<LinePlace | null> = createStore<LinePlace | null>(null);

type DiffRead = { queryKey: unknown[]; queryFn: () => Promise<FileDiff[]> };

export function diffRead(comparison: Comparison, { path, old_path }: ChangedFile): DiffRead {
  const args = { comparison, files: [{ path, old_path }] };
  return { queryKey: ["GetDiffs", args], queryFn: () => query("GetDiffs", args) };
}

/** Focuses a place that was asked for. Its diff may have taken a while to read, so a user who now types keeps the focus. */
export function focusUnlessTyping(element: HTMLElement | null | undefined): void {
  if (!document.activeElement?.matches("textarea, input:not([type=checkbox]), .modal *"))
    element?.focus({ preventScroll: true });
}

/** Scrolls a line to the middle, unless it is already in view with room to read on. */
export function bringIntoView(line: Element | null): void {
  const view = line?.closest(".diffs")?.getBoundingClientRect();
  if (!line || !view) return;
  const share = (line.getBoundingClientRect().top - view.top) / view.height;
  if (share < 0.1 || share > 0.65) line.scrollIntoView({ block: "center" });
}
