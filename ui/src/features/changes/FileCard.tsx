import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronDown, ChevronRight, Code, MessageSquarePlus } from "lucide-react";
import { Fragment, memo, type ReactNode, useEffect, useMemo, useState } from "react";
import type { ChangedFile, Comparison, FileDiff, TaskId, Warning } from "../../api/generated";
import { query } from "../../api/host";
import { IconButton } from "../../kit/Button";
import { ProblemNote } from "../../kit/ProblemNote";
import { reveal } from "../gates/reveal";
import { openFile } from "../task/open";
import { Comment } from "./Comment";
import { DiffWarnings } from "./DiffWarnings";
import { startDraft, useDrafts } from "./drafts";
import { Counts, StatusIcon, splitPath } from "./fileLabels";
import { Block, LINE_PX } from "./Lines";
import { type PlacedLine, placeLines } from "./placeLines";
import { lineOf } from "./placeWarnings";

export const HEADER_PX = 36;
const BLOCK_LINES = 80;
/** Each diff costs a git process, so a file that only flies past is not read. */
const DWELL_MS = 60;
const GUESS_LINES_MAX = 400;
const MODES: Record<string, string> = { "100644": "plain file", "100755": "executable", "120000": "link" };

/** A guess, until the diff has been read. */
export function bodyHeight({ added, removed, status }: ChangedFile): number {
  const context = status === "modified" ? 6 : 0;
  return (Math.min(added + removed, GUESS_LINES_MAX) + context + 1) * LINE_PX;
}

type Props = { task: TaskId; file: ChangedFile; comparison: Comparison; warnings: Warning[] };
type CardProps = Props & { folded: boolean; onFold: (path: string) => void };

export const FileCard = memo(function FileCard({ folded, onFold, ...props }: CardProps): ReactNode {
  const { task, file } = props;
  const { path, old_path, old_mode, new_mode } = file;
  const [folder, name] = splitPath(path);
  const draft = useDrafts(task).find((it) => it.path === path && it.line === undefined);
  return (
    <section className="diff" aria-label={path}>
      <header>
        <IconButton
          icon={folded ? ChevronRight : ChevronDown}
          small
          label={folded ? "Unfold" : "Fold"}
          onClick={() => onFold(path)}
        />
        <StatusIcon status={file.status} />
        <h3 className="truncate selectable" title={path}>
          <span className="muted">
            {old_path && `${reveal(old_path)} → `}
            {folder}
          </span>
          {name}
        </h3>
        {new_mode && new_mode !== (old_mode ?? "100644") && (
          <span className="tag">
            {old_mode && "now "}
            {MODES[new_mode] ?? new_mode}
          </span>
        )}
        <span className="grow" />
        <Counts {...file} />
        {file.status !== "deleted" && (
          <IconButton
            icon={Code}
            small
            label="Open the file in the editor"
            onClick={() => openFile(task, path)}
          />
        )}
        <IconButton
          icon={MessageSquarePlus}
          small
          label="Comment on the file"
          onClick={() => startDraft(task, { path })}
        />
      </header>
      {draft && <Comment task={task} draft={draft} />}
      {!folded && <Body {...props} />}
    </section>
  );
});

function Body({ task, file, comparison, warnings }: Props): ReactNode {
  const [dwelt, setDwelt] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setDwelt(true), DWELL_MS);
    return () => clearTimeout(timer);
  }, []);
  const args = { comparison, files: [{ path: file.path, old_path: file.old_path }] };
  const { data, error } = useQuery({
    queryKey: ["GetDiffs", args],
    queryFn: () => query("GetDiffs", args),
    enabled: dwelt,
    placeholderData: keepPreviousData,
  });
  const diff = data?.[0];
  if (error) return <ProblemNote problem={error} />;
  if (!diff) return <div style={{ height: bodyHeight(file) }} aria-busy />;
  return <Hunks task={task} path={file.path} diff={diff} warnings={warnings} />;
}

type HunksProps = { task: TaskId; path: string; diff: FileDiff; warnings: Warning[] };

function Hunks({ task, path, diff, warnings }: HunksProps): ReactNode {
  const blocks = useMemo(() => split(diff), [diff]);
  // Those that no line of the diff matches are under `undefined`.
  const placed = useMemo(() => {
    const lines = blocks.flatMap((block) => block.lines);
    const byLine = new Map<PlacedLine | undefined, Warning[]>();
    for (const warning of warnings.filter(({ file }) => file === path)) {
      const line = lineOf(warning, lines);
      byLine.set(line, [...(byLine.get(line) ?? []), warning]);
    }
    return byLine;
  }, [blocks, warnings, path]);
  return (
    <>
      <DiffWarnings of={placed.get(undefined) ?? []} apart />
      {diff.binary && <p className="diff-note">A binary file, which is not shown.</p>}
      {!diff.binary && blocks.length === 0 && !diff.cut && <p className="diff-note">No lines changed.</p>}
      {blocks.map(({ start, header, lines }) => (
        <Fragment key={start}>
          {header && <p className="diff-hunk mono truncate">{reveal(header.trimEnd())}</p>}
          <Block task={task} path={path} lines={lines} warnings={placed} eager={start < BLOCK_LINES} />
        </Fragment>
      ))}
      {diff.cut && (
        <p className="diff-note">The diff is too long to show whole. Open the file for the rest.</p>
      )}
    </>
  );
}

type Stretch = { start: number; header: string | null; lines: PlacedLine[] };

function split({ hunks }: FileDiff): Stretch[] {
  const blocks: Stretch[] = [];
  let before = 0;
  for (const hunk of hunks) {
    const lines = placeLines(hunk.lines);
    for (let at = 0; at < lines.length; at += BLOCK_LINES) {
      blocks.push({
        start: before + at,
        header: at ? null : hunk.header,
        lines: lines.slice(at, at + BLOCK_LINES),
      });
    }
    before += lines.length;
  }
  return blocks;
}
