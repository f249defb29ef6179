import { useRef } from "react";
import type { ChangedFile, Comparison } from "../../api/generated";
import { announceProblem } from "../../app/Toast";
import { useShortcuts } from "../../lib/shortcuts";
import { pathOf, stopInView } from "./cursor";
import { soughtLine } from "./diff/view";
import { nextChange } from "./nextChange";
import type { FileList } from "./useFileList";
import type { Folds } from "./useFolds";

const AROUND_LINES = 10;

type Review = { comparison: Comparison; files: ChangedFile[]; fileList: FileList; folds: Folds };

/** Binds the keys that move through the diff and unfold it. */
export function useReviewKeys({ comparison, files, fileList, folds }: Review): void {
  const { scroller, current, goTo } = fileList;
  const file = files[current];
  // A step may have to read a diff, and the next one starts where it ends.
  const steps = useRef<Promise<unknown>>(Promise.resolve());

  const step = async (by: 1 | -1): Promise<void> => {
    const stop = scroller.current && stopInView(scroller.current);
    const path = pathOf(stop) ?? file?.path;
    if (path === undefined) return;
    const position = stop?.dataset.position === undefined ? undefined : Number(stop.dataset.position);
    const from = soughtLine.get() ?? { path, position };
    const to = await nextChange(comparison, files, folds.isFolded, from, by);
    if (!to) return;
    goTo(to.path, "line" in to ? "hold" : "focus");
    if ("line" in to) soughtLine.set(to);
  };
  const toChange = (by: 1 | -1) => (): void => {
    steps.current = steps.current.then(() => step(by)).catch(announceProblem);
  };
  const toFile = (by: 1 | -1) => (): void => goTo((files[current + by] ?? file)?.path);

  useShortcuts({
    next_file: toFile(1),
    previous_file: toFile(-1),
    next_change: toChange(1),
    previous_change: toChange(-1),
    fold_file: () => {
      if (!file) return;
      folds.fold(file, !folds.isFolded(file));
      goTo(file.path);
    },
    more_context: () => {
      if (!file) return;
      const revealed = folds.revealedOf(file);
      folds.fold(file, false);
      folds.reveal(file, { ...revealed, around: revealed.around + AROUND_LINES });
    },
  });
}
