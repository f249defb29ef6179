import { Fragment, type ReactNode, useEffect, useMemo } from "react";
import type { ChangedFile, FileDiff, LineComment, Warning } from "../../../api/generated";
import { useRead } from "../../../api/read";
import { ProblemNote } from "../../../kit/ProblemNote";
import { anchorKey, lineAnchor, useDrafts } from "../drafts";
import { Comment } from "./Comment";
import { DiffWarnings } from "./DiffWarnings";
import { GapRow } from "./GapRow";
import { gapsOf, NOTHING_REVEALED, openGap, type Revealed, reveal, splitLines } from "./gaps";
import { Lines, type Notes } from "./Lines";
import { lineKey, type PlacedLine, placeLines } from "./placeLines";
import { lineOf } from "./placeWarnings";
import { bringIntoView, useView } from "./view";

/** Hunks that start within this many lines of a file's first are drawn at once. */
const EAGER_LINES = 80;

export type Context = { revealed: Revealed; onReveal: (revealed: Revealed) => void };

/** Draws a file's hunks, with the lines around them that were asked for, and its warnings and comments. */
export function Hunks({
  file,
  diff,
  revealed,
  onReveal,
}: Context & { file: ChangedFile; diff: FileDiff }): ReactNode {
  const { task, comparison, warnings, split, readOnly } = useView();
  const { path } = file;
  const whole = useRead(
    "GetFile",
    { comparison, path, side: "new" },
    { off: revealed === NOTHING_REVEALED, keep: true },
  );
  const text = useMemo(
    () => (whole.data?.kind === "text" ? splitLines(whole.data.text) : undefined),
    [whole.data],
  );
  const hasNoText = revealed !== NOTHING_REVEALED && !diff.binary && !!whole.data && !text;

  const hunks = useMemo(() => diff.hunks.map(({ lines }) => placeLines(lines)), [diff]);
  const gaps = useMemo(
    () =>
      gapsOf(file, diff).map((gap, index) => {
        if (!gap) return undefined;
        const { top = 0, bottom = 0 } = revealed.gaps[index] ?? {};
        const above = top + (index > 0 || diff.hunks.length === 0 ? revealed.around : 0);
        const opened = openGap(gap, above, bottom + (diff.hunks[index] ? revealed.around : 0), text);
        const position = gap.from + opened.top.length;
        return { ...opened, position, top: placeLines(opened.top), bottom: placeLines(opened.bottom) };
      }),
    [file, diff, revealed, text],
  );

  // Lines that appear above the keyboard's would push it out of view.
  const shownAround = text ? revealed.around : 0;
  useEffect(() => {
    if (
      shownAround > 0 &&
      document.activeElement?.matches("[data-line]") &&
      document.activeElement.closest(".diff")?.ariaLabel === path
    )
      bringIntoView(document.activeElement);
  }, [shownAround, path]);

  const drafts = useDrafts(task);
  const { notes, apart } = useMemo(() => {
    const own = drafts.filter((draft) => !readOnly && draft.path === path && draft.line !== undefined);
    const lines = [...hunks, ...gaps.flatMap((gap) => (gap ? [gap.top, gap.bottom] : []))].flat();
    return placeNotes(
      lines,
      warnings.filter((warning) => warning.file === path),
      own,
    );
  }, [hunks, gaps, warnings, drafts, path, readOnly]);

  // One side of an added or a deleted file would be empty.
  const shared = { path, notes, split: split && file.status !== "added" && file.status !== "deleted" };
  let before = 0;
  const parts = [...hunks, undefined].map((lines, index) => {
    const [gap, eager] = [gaps[index], before < EAGER_LINES];
    before += lines?.length ?? 0;
    return (
      // biome-ignore lint/suspicious/noArrayIndexKey: a hunk is known only by its place
      <Fragment key={index}>
        {gap && <Lines {...shared} lines={gap.top} eager />}
        {gap && gap.hidden > 0 && (
          <GapRow
            id={`${path} gap ${index}`}
            hidden={gap.hidden}
            position={gap.position}
            header={diff.hunks[index]?.header}
            hasHunkAbove={index > 0 || !lines}
            onReveal={hasNoText ? undefined : (edge, more) => onReveal(reveal(revealed, index, edge, more))}
          />
        )}
        {gap && <Lines {...shared} lines={gap.bottom} eager />}
        {lines && <Lines {...shared} lines={lines} eager={eager} />}
      </Fragment>
    );
  });
  return (
    <>
      <DiffWarnings of={apart.warnings} apart />
      {apart.drafts.map((draft) => (
        <Comment key={anchorKey(draft)} task={task} draft={draft} />
      ))}
      <ProblemNote problem={whole.error} />
      {hasNoText && (
        <p className="diff-note" role="status">
          No more of this file can be shown here. Open it in the editor.
        </p>
      )}
      {!diff.binary && hunks.length === 0 && !diff.cut && <p className="diff-note">No lines changed.</p>}
      {parts}
      {diff.cut && (
        <p className="diff-note">The diff is too long to show whole. Open the file for the rest.</p>
      )}
    </>
  );
}

type Placed = { notes: Notes; apart: { warnings: Warning[]; drafts: LineComment[] } };

/** Puts each warning and comment under its line. Those whose line is not among the `lines` are set `apart`. */
function placeNotes(lines: PlacedLine[], warnings: Warning[], drafts: LineComment[]): Placed {
  const notes = new Map<string, { warnings: Warning[]; draft?: LineComment }>();
  const apart: Placed["apart"] = { warnings: [], drafts: [] };
  const noteOf = (line: PlacedLine): { warnings: Warning[]; draft?: LineComment } => {
    const note = notes.get(lineKey(line)) ?? { warnings: [] };
    notes.set(lineKey(line), note);
    return note;
  };
  for (const warning of warnings) {
    const line = lineOf(warning, lines);
    (line ? noteOf(line) : apart).warnings.push(warning);
  }
  for (const draft of drafts) {
    const line = lines.find(
      (it) =>
        (it.new_number ?? it.old_number) === draft.line &&
        anchorKey(lineAnchor(draft.path, it)) === anchorKey(draft),
    );
    if (line) noteOf(line).draft = draft;
    else apart.drafts.push(draft);
  }
  return { notes, apart };
}
