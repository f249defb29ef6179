import { Plus } from "lucide-react";
import {
  Fragment,
  type KeyboardEvent,
  memo,
  type ReactNode,
  useEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import type { TaskId, Warning } from "../../api/generated";
import { count } from "../../lib/format";
import { isPressOf } from "../../lib/shortcuts";
import { openFile } from "../task/open";
import { Comment } from "./Comment";
import { DiffWarnings } from "./DiffWarnings";
import { anchorKey, lineAnchor, startDraft, useDrafts } from "./drafts";
import { highlight, type Token } from "./highlight";
import type { PlacedLine } from "./placeLines";

export const LINE_PX = 20;
const LINE_CHARS = 2000;
const SIGNS = { added: "+", removed: "−", context: "" };

type Props = {
  task: TaskId;
  path: string;
  lines: PlacedLine[];
  warnings: ReadonlyMap<PlacedLine | undefined, Warning[]>;
  eager: boolean;
};

/** A stretch of a hunk. Far from the screen it is an empty box of the same height, unless a warning leads there. */
export function Block({ eager, ...props }: Props): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const [height, setHeight] = useState(eager ? undefined : props.lines.length * LINE_PX);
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
  const isDrawn = height === undefined || props.lines.some((line) => props.warnings.has(line));
  return (
    <div ref={box} style={isDrawn ? undefined : { height }}>
      {isDrawn && <Lines {...props} />}
    </div>
  );
}

function Lines({ task, path, lines, warnings }: Omit<Props, "eager">): ReactNode {
  const tokens = useMemo(() => highlight(path, lines), [path, lines]);
  const drafts = useDrafts(task).filter((draft) => draft.path === path);
  return lines.map((line, index) => {
    const key = drafts.length > 0 && anchorKey(lineAnchor(path, line));
    const draft = drafts.find((it) => anchorKey(it) === key);
    const found = warnings.get(line);
    return (
      <Fragment key={`${line.old_number}:${line.new_number}`}>
        <Line task={task} path={path} line={line} tokens={tokens[index] ?? []} tabStop={index === 0} />
        {found && <DiffWarnings of={found} />}
        {draft && <Comment task={task} draft={draft} />}
      </Fragment>
    );
  });
}

type LineProps = { task: TaskId; path: string; line: PlacedLine; tokens: Token[]; tabStop: boolean };

const Line = memo(function Line({ task, path, line, tokens, tabStop }: LineProps): ReactNode {
  const [whole, setWhole] = useState(false);
  const clipped = !whole && line.text.length > LINE_CHARS;
  const which = line.kind === "removed" ? `removed line ${line.old_number}` : `line ${line.new_number}`;
  const { opensAt } = line;
  const open = opensAt === undefined ? undefined : (): void => openFile(task, path, opensAt);
  return (
    <div className="diff-line" data-kind={line.kind}>
      <button
        type="button"
        className="diff-gutter"
        aria-label={`Comment on ${which}`}
        tabIndex={tabStop ? 0 : -1}
        onClick={() => startDraft(task, lineAnchor(path, line))}
        onKeyDown={(event) => (isPressOf("open_line", event) ? open?.() : moveByArrow(event))}
      >
        <span aria-hidden data-text={line.old_number} />
        <span aria-hidden data-text={line.new_number} />
        <span aria-hidden data-text={SIGNS[line.kind]} className="diff-sign" />
        <Plus />
      </button>
      <code className="selectable">
        {clipped
          ? tokens
              .map(({ text }) => text)
              .join("")
              .slice(0, LINE_CHARS)
          : tokens.map(({ text, scope }, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: a line's tokens never move
              <span key={index} data-scope={scope}>
                {text}
              </span>
            ))}
        {clipped && (
          <button type="button" className="link diff-aside" onClick={() => setWhole(true)}>
            Show {count(line.text.length - LINE_CHARS, "more character")}
          </button>
        )}
        {line.kind !== "context" && line.text.endsWith("\r") && <span className="diff-aside">CRLF</span>}
        {line.no_newline && <span className="diff-aside">No line end</span>}
      </code>
      {open && (
        <button
          type="button"
          className="diff-open"
          aria-label={`Open ${which} in the editor`}
          data-text="Open in editor"
          tabIndex={-1}
          onClick={open}
        />
      )}
    </div>
  );
});

function moveByArrow(event: KeyboardEvent<HTMLElement>): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const gutters = [...document.querySelectorAll<HTMLElement>(".diff-gutter")];
  gutters[gutters.indexOf(event.currentTarget) + step]?.focus();
}
