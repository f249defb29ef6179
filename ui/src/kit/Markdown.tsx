import { type ComponentType, memo, type ReactNode, useEffect } from "react";
import { createStore, useStore } from "../lib/store";
import { Boundary } from "./Boundary";
import { TypedText } from "./TypedText";

/** Parsing is not linear in the worst case, so longer texts are shown plain. */
const MARKDOWN_CHARS_MAX = 32_000;

/** The parser is large, so it loads on first use. `Suspense` would hold its result back for 300 ms. */
const renderer = createStore<ComponentType<{ text: string }> | null>(null);

function loadRenderer(): void {
  if (renderer.get()) return;
  void import("./MarkdownRenderer").then(({ MarkdownRenderer }) => renderer.set(MarkdownRenderer));
}

/** An agent's text, which is untrusted. HTML in it stays text, and an image becomes a link. */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  const Renderer = useStore(renderer);
  useEffect(loadRenderer, []);
  const plain = <TypedText text={text} />;
  if (!Renderer || text.length > MARKDOWN_CHARS_MAX) return plain;
  return (
    <Boundary fallback={() => plain}>
      <Renderer text={text} />
    </Boundary>
  );
});
