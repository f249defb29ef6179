import { Plus } from "lucide-react";
import { memo, type ReactNode, useEffect, useRef, useState } from "react";
import { count } from "../../../lib/format";
import { isPressOf } from "../../../lib/shortcuts";
import { openFile } from "../../task/open";
import { lineAnchor, startDraft } from "../drafts";
import { lineKey, type PlacedLine } from "./placeLines";
import { bringIntoView, focusUnlessTyping, soughtLine, useView } from "./view";
import type { Token } from "./words";

const LINE_CHARS = 2000;
const SIGNS = { added: "+", removed: "−", context: "" };

type Props = {
  path: string;
  line: PlacedLine;
  tokens: Token[] | undefined;
  /** Its half of the split view. */
  side: "old" | "new" | undefined;
  tabStop: boolean;
  /** It is to take the focus. */
  sought: boolean;
};

export const Line = memo(function Line({ path, line, tokens = [], side, tabStop, sought }: Props): ReactNode {
  const { task, readOnly } = useView();
  const gutter = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (!sought) return;
    soughtLine.set(null);
    focusUnlessTyping(gutter.current);
    bringIntoView(gutter.current);
  }, [sought]);

  const which = line.kind === "removed" ? `removed line ${line.old_number}` : `line ${line.new_number}`;
  const { opensAt } = line;
  const open = opensAt === undefined ? undefined : (): void => openFile(task, path, opensAt);
  const numbers = (
    <>
      {side !== "new" && <span aria-hidden data-text={line.old_number} />}
      {side !== "old" && <span aria-hidden data-text={line.new_number} />}
      <span aria-hidden data-text={SIGNS[line.kind]} className="diff-sign" />
    </>
  );
  return (
    <div
      className="diff-line"
      data-kind={line.kind}
      data-side={side}
      data-row={side ? undefined : `${path} ${lineKey(line)}`}
    >
      {readOnly ? (
        <span className="diff-gutter">{numbers}</span>
      ) : (
        <button
          type="button"
          className="diff-gutter"
          ref={gutter}
          aria-label={`Comment on ${which}`}
          tabIndex={tabStop ? 0 : -1}
          data-stop
          data-row-focus
          data-line={lineKey(line)}
          data-position={line.position}
          onClick={() => startDraft(task, lineAnchor(path, line))}
          onKeyDown={(event) => isPressOf("open_line", event) && open?.()}
        >
          {numbers}
          <Plus />
        </button>
      )}
      <Code line={line} tokens={tokens} />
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

function Code({ line, tokens }: { line: PlacedLine; tokens: Token[] }): ReactNode {
  const [whole, setWhole] = useState(false);
  const clipped = !whole && line.text.length > LINE_CHARS;
  return (
    <code className="selectable">
      {clipped
        ? tokens
            .map(({ text }) => text)
            .join("")
            .slice(0, LINE_CHARS)
        : tokens.map(({ text, scope, changed }, index) => {
            const Piece = changed ? "mark" : "span";
            return (
              // biome-ignore lint/suspicious/noArrayIndexKey: a line's tokens never move
              <Piece key={index} data-scope={changed ? undefined : scope}>
                {text}
              </Piece>
            );
          })}
      {clipped && (
        <button type="button" className="link diff-aside" onClick={() => setWhole(true)}>
          Show {count(line.text.length - LINE_CHARS, "more character")}
        </button>
      )}
      {line.kind !== "context" && line.text.endsWith("\r") && <span className="diff-aside">CRLF</span>}
      {line.no_newline && <span className="diff-aside">No line end</span>}
    </code>
  );
}
