import { Fragment, memo, type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import type { LineComment, Warning } from "../../../api/generated";
import { useStore } from "../../../lib/store";
import { Comment } from "./Comment";
import { DiffWarnings } from "./DiffWarnings";
import { highlight } from "./highlight";
import { Line } from "./Line";
import { lineKey, type PlacedLine, type Row, rowsOf } from "./placeLines";
import { soughtLine, useView } from "./view";

export const LINE_PX = 20;
const BLOCK_ROWS = 80;

/** What stands under the lines of a file, by `lineKey`. */
export type Notes = ReadonlyMap<string, { warnings: Warning[]; draft?: LineComment }>;

type Props = {
  path: string;
  lines: PlacedLine[];
  notes: Notes;
  split: boolean;
  /** Its start is drawn at once, as it is likely to be in view. */
  eager: boolean;
};

/** Draws a hunk, or a stretch of the lines around one, in blocks. */
export const Lines = memo(function Lines({ lines, split, eager, ...props }: Props): ReactNode {
  const blocks = useMemo(() => {
    const rows = rowsOf(lines, split);
    const starts = Array.from(
      { length: Math.ceil(rows.length / BLOCK_ROWS) },
      (_, index) => index * BLOCK_ROWS,
    );
    return starts.map((start) => ({ start, rows: rows.slice(start, start + BLOCK_ROWS) }));
  }, [lines, split]);
  return blocks.map(({ start, rows }) => (
    <Block key={start} rows={rows} eager={eager && start === 0} {...props} />
  ));
});

type BlockProps = Pick<Props, "path" | "notes" | "eager"> & { rows: Row[] };

/** Far from the screen a block is an empty box of the same height, unless it has a note or the focus. */
function Block({ eager, path, rows, notes }: BlockProps): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const [height, setHeight] = useState(eager ? undefined : rows.length * LINE_PX);
  const [hasFocus, setHasFocus] = useState(false);
  useEffect(() => {
    if (!box.current) return;
    const observer = new IntersectionObserver(
      (entries) => {
        const now = entries.at(-1);
        setHeight(now?.isIntersecting ? undefined : now?.boundingClientRect.height);
      },
      { root: box.current.closest(".diffs"), rootMargin: "800px 0px" },
    );
    observer.observe(box.current);
    return () => observer.disconnect();
  }, []);

  const lines = useMemo(() => linesOf(rows), [rows]);
  const place = useStore(soughtLine);
  const sought = place?.path === path ? lines.find((line) => lineKey(line) === place.line) : undefined;
  const hasNote = notes.size > 0 && lines.some((line) => notes.has(lineKey(line)));
  const isDrawn = height === undefined || hasFocus || hasNote || !!sought;
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only watches the focus of its buttons
    <div
      ref={box}
      style={isDrawn ? undefined : { height }}
      onFocus={() => setHasFocus(true)}
      onBlur={() => setHasFocus(false)}
    >
      {isDrawn && <Rows path={path} rows={rows} lines={lines} notes={notes} sought={sought} />}
    </div>
  );
}

function linesOf(rows: Row[]): PlacedLine[] {
  return [...new Set(rows.flat())].filter((line) => line !== undefined);
}

type RowsProps = Omit<BlockProps, "eager"> & { lines: PlacedLine[]; sought: PlacedLine | undefined };

function Rows({ path, rows, lines, notes, sought }: RowsProps): ReactNode {
  const { task } = useView();
  const tokens = useMemo(() => highlight(path, lines), [path, lines]);
  const draw = (line: PlacedLine | undefined, side?: "old" | "new"): ReactNode => {
    if (!line) return <div className="diff-line" data-kind="none" data-side={side} />;
    // An unchanged line is on both sides, and the keyboard goes to the new one.
    const isMain = side !== "old" || line.kind === "removed";
    return (
      <Line
        path={path}
        line={line}
        tokens={tokens.get(line)}
        side={side}
        tabStop={isMain && line === lines[0]}
        sought={isMain && line === sought}
      />
    );
  };
  return rows.map((row) => {
    const keys = linesOf([row]).map(lineKey);
    return (
      <Fragment key={keys[0]}>
        {row.length === 1 ? (
          draw(row[0])
        ) : (
          <div className="diff-pair" data-row={`${path} ${keys[0]}`}>
            {draw(row[0], "old")}
            {draw(row[1], "new")}
          </div>
        )}
        {keys.map((key) => {
          const note = notes.get(key);
          return (
            note && (
              <Fragment key={key}>
                <DiffWarnings of={note.warnings} />
                {note.draft && <Comment task={task} draft={note.draft} line={key} />}
              </Fragment>
            )
          );
        })}
      </Fragment>
    );
  });
}
