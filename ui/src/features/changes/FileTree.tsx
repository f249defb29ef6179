import { defaultRangeExtractor, useVirtualizer } from "@tanstack/react-virtual";
import { Check, ChevronDown, ChevronRight, MessageSquare, TriangleAlert } from "lucide-react";
import {
  type KeyboardEvent,
  memo,
  type ReactNode,
  useEffect,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import type { ChangedFile, TaskId, Warning } from "../../api/generated";
import { reveal } from "../gates/reveal";
import { WARNINGS } from "../warnings/words";
import { isWritten, useDrafts } from "./drafts";
import { Counts, StatusIcon, totalCounts } from "./fileLabels";
import { type TreeRow, treeRows } from "./tree";

const ROW_PX = 26;
const INDENT = "clamp(9px, 0.85vw, 14px)";

type Props = {
  task: TaskId;
  files: ChangedFile[];
  warnings: Warning[];
  /** The path of the file that the diff is on. */
  current: string | undefined;
  onPick: (path: string) => void;
};

/** The changed files by folder. It is one stop for Tab, and the arrow keys move inside it. */
export const FileTree = memo(function FileTree({ task, files, warnings, current, onPick }: Props): ReactNode {
  const scroller = useRef<HTMLElement>(null);
  const [closed, setClosed] = useState<ReadonlySet<string>>(new Set());
  const rows = useMemo(() => treeRows(files, closed), [files, closed]);
  const commented = useDrafts(task).filter(isWritten);

  // In a closed folder, the folder's row stands for the current file.
  const shown = rows.findLastIndex(({ path, isFolder }) =>
    isFolder ? current?.startsWith(path) : path === current,
  );
  const [focused, setFocused] = useState<string>();
  const cursor = Math.max(focused ? rows.findIndex(({ path }) => path === focused) : shown, 0);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PX,
    rangeExtractor: (range) => [...new Set([...defaultRangeExtractor(range), cursor])].sort((a, b) => a - b),
    overscan: 8,
    paddingEnd: 6,
    scrollPaddingStart: ROW_PX,
    scrollPaddingEnd: 2 * ROW_PX,
  });
  useEffect(() => list.scrollToIndex(cursor), [list, cursor]);
  useLayoutEffect(() => {
    if (focused)
      scroller.current?.querySelector<HTMLElement>("[tabindex='0']")?.focus({ preventScroll: true });
  }, [focused]);

  const toggle = (path: string): void => {
    const next = new Set(closed);
    if (!next.delete(path)) next.add(path);
    setClosed(next);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const row = rows[cursor];
    if (!row) return;
    const isOpen = row.isFolder && !closed.has(row.path);
    const targets: Record<string, TreeRow | undefined> = {
      ArrowDown: rows[cursor + 1],
      ArrowUp: rows[cursor - 1],
      ArrowRight: isOpen ? rows[cursor + 1] : undefined,
      ArrowLeft: rows.findLast(({ depth }, index) => index < cursor && depth < row.depth),
      Home: rows[0],
      End: rows.at(-1),
    };
    if (!(event.key in targets)) return;
    event.preventDefault();
    if (row.isFolder && event.key === (isOpen ? "ArrowLeft" : "ArrowRight")) toggle(row.path);
    else setFocused((targets[event.key] ?? row).path);
  };

  return (
    <nav
      className="changed-files"
      aria-label="Changed files"
      ref={scroller}
      onKeyDown={onKeyDown}
      onBlur={({ currentTarget, relatedTarget }) =>
        !currentTarget.contains(relatedTarget) && setFocused(undefined)
      }
    >
      <div style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start }) => {
          const row = rows[index];
          if (!row) return null;
          const { path, isFolder } = row;
          const isOpen = isFolder && !closed.has(path);
          const holds = (other: string | null): boolean =>
            isFolder ? !!other?.startsWith(path) : other === path;
          return (
            <button
              type="button"
              key={path}
              title={path}
              tabIndex={index === cursor ? 0 : -1}
              aria-current={index === shown}
              aria-expanded={isFolder ? isOpen : undefined}
              data-viewed={row.files.every(({ viewed }) => viewed)}
              style={{ top: start, height: ROW_PX, paddingLeft: `calc(6px + ${row.depth} * ${INDENT})` }}
              onFocus={() => setFocused(path)}
              onClick={() => (isFolder ? toggle(path) : onPick(path))}
            >
              <RowIcon row={row} isOpen={isOpen} />
              <span className="grow truncate">{reveal(row.name)}</span>
              {!isOpen && (
                <>
                  {commented.some((draft) => holds(draft.path)) && (
                    <MessageSquare data-tone="accent" role="img" aria-label="Has a comment" />
                  )}
                  <WarningIcon of={warnings.filter(({ file }) => holds(file))} />
                  <Counts {...totalCounts(row.files)} />
                </>
              )}
            </button>
          );
        })}
      </div>
    </nav>
  );
});

function RowIcon({
  row: {
    isFolder,
    files: [file],
  },
  isOpen,
}: {
  row: TreeRow;
  isOpen: boolean;
}): ReactNode {
  if (isFolder || !file)
    return isOpen ? <ChevronDown className="faint" /> : <ChevronRight className="faint" />;
  return file.viewed ? (
    <Check data-tone="accent" role="img" aria-label="Viewed" />
  ) : (
    <StatusIcon status={file.status} />
  );
}

function WarningIcon({ of }: { of: Warning[] }): ReactNode {
  if (of.length === 0) return null;
  const label = `Has a warning: ${[...new Set(of.map(({ code }) => WARNINGS[code]))].join(", ")}`;
  const tone = of.some(({ strong }) => strong) ? "danger" : "warning";
  return (
    <span className="task-mark" data-tone={tone} role="img" aria-label={label} title={label}>
      <TriangleAlert />
    </span>
  );
}
