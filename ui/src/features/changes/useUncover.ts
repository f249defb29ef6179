import { useEffect, useEffectEvent } from "react";
import type { ChangedFile } from "../../api/generated";
import { soughtWarning } from "../../app/route";
import { useStore } from "../../lib/store";
import { useCurrentMatch, useHighlights } from "../find/useHighlights";
import { pathOf } from "./cursor";
import { wantsFocus } from "./drafts";
import type { FileList } from "./useFileList";
import type { Folds } from "./useFolds";

/** The file that a search is on. */
export type SoughtFile = { text: string; path: string; visit: string };

type Review = {
  all: ChangedFile[];
  /** Those that the filter lets through. */
  files: ChangedFile[];
  showAll: () => void;
  fileList: FileList;
  folds: Folds;
};

/** Brings a match, a warning or a comment into view, even if its file is filtered out or folded. */
export function useUncover(
  sought: SoughtFile | undefined,
  { all, files, showAll, fileList, folds }: Review,
): void {
  const { list, scroller, goTo } = fileList;
  const uncover = useEffectEvent((path: string, arrival: "scroll" | "hold") => {
    const one = all.find((it) => it.path === path);
    if (!one) return wantsFocus.set(null);
    if (!files.includes(one)) showAll();
    folds.fold(one, false);
    goTo(path, arrival);
  });
  const { text, path, visit = "" } = sought ?? {};
  useEffect(() => {
    if (visit && path) uncover(path, "scroll");
  }, [visit, path]);
  // When the search is closed, the arrow keys go on from the match that is in view.
  const isFinding = !!sought;
  useEffect(() => {
    if (!isFinding && document.activeElement?.matches("body, [data-resting]")) scroller.current?.focus();
  }, [isFinding, scroller]);
  const warning = useStore(soughtWarning);
  useEffect(() => {
    if (warning?.file) uncover(warning.file, "hold");
  }, [warning]);
  const comment = useStore(wantsFocus);
  useEffect(() => {
    if (comment) uncover(comment.path, "hold");
  }, [comment]);
  const ranges = useHighlights(list.scrollElement, ".selectable", text);
  useCurrentMatch(
    ranges.find((range) => pathOf(range.startContainer.parentElement) === path),
    visit,
  );
}
