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
  import("./MarkdownRenderer").then(
    ({ MarkdownRenderer }) => renderer.set(MarkdownRenderer),
    () => renderer.set(TypedText),
  );
}

/** Loads the parser, and gives null until it is there. A view whose layout must not shift can wait for it. */
export function useMarkdownRenderer(): ComponentType<{ text: string }> | null {
  useEffect(loadRenderer, []);
  return useStore(renderer);
}

/** An agent's text, which is untrusted. HTML in it stays text, and an image becomes a link. */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  const Renderer = useMarkdownRenderer();
  const plain = <TypedText text={text} />;
  if (!Renderer || text.length > MARKDOWN_CHARS_MAX) return plain;
  return (
    <Boundary fallback={() => plain}>
      <Renderer text={text} />
    </Boundary>
  );
});
