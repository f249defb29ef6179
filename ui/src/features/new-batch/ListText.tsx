import { type ReactNode, useMemo, useRef } from "react";
import { edit } from "./draft";

const EXAMPLE = `Paste a list in Markdown, or drop a file here.

# Tonight
1. Add a discount field
   It takes a percentage from 0 to 100.
2. Show the discount on receipts (after 1)
3. Fix the typo on the cart page`;

/** The list as text. Its lines are numbered, since a refusal names one. */
export function ListText({ text, onPasted }: { text: string; onPasted: () => void }): ReactNode {
  const gutter = useRef<HTMLPreElement>(null);
  const isWholePaste = useRef(false);
  const lines = text.split("\n").length;
  const numbers = useMemo(() => Array.from({ length: lines }, (_, at) => at + 1).join("\n"), [lines]);
  return (
    <div className="list-text mono">
      <pre ref={gutter} aria-hidden>
        {numbers}
      </pre>
      <textarea
        aria-label="List"
        // biome-ignore lint/a11y/noAutofocus: the dialog is opened to paste here.
        autoFocus
        wrap="off"
        spellCheck={false}
        placeholder={EXAMPLE}
        value={text}
        onScroll={({ currentTarget }) => gutter.current?.scrollTo(0, currentTarget.scrollTop)}
        onPaste={({ currentTarget: { selectionStart, selectionEnd, value } }) => {
          isWholePaste.current = selectionEnd - selectionStart === value.length;
        }}
        onChange={({ target, nativeEvent }) => {
          edit({ text: target.value });
          if (isWholePaste.current && (nativeEvent as InputEvent).inputType === "insertFromPaste") onPasted();
        }}
      />
    </div>
  );
}
