import { common, createLowlight } from "lowlight";
import { reveal } from "../../gates/reveal";
import type { PlacedLine } from "./placeLines";
import { changedSpans, markSpans, type Token } from "./words";

/** Some grammars take quadratic time, so more than this stays plain. */
const HIGHLIGHT_CHARS = 20_000;

type Lowlight = ReturnType<typeof createLowlight>;
type Node = ReturnType<Lowlight["highlight"]>["children"][number];

/** Made on first use, as building every grammar would hold up the launch. */
let lowlight: Lowlight | undefined;

function shownText({ text }: PlacedLine): string {
  return reveal(text.replace(/\r$/, ""));
}

/**
 * Gives each line's tokens, with its changed words marked. The old and the new text are read apart, as only each
 * by itself is a program.
 */
export function highlight(path: string, lines: PlacedLine[]): Map<PlacedLine, Token[]> {
  const language = path.split(/[./]/).at(-1)?.toLowerCase() ?? "";
  const tokens = new Map<PlacedLine, Token[]>();
  for (const other of ["added", "removed"]) {
    const side = lines.filter(({ kind }) => kind !== other);
    const read = tokenize(language, side.map(shownText).join("\n"));
    for (const [index, line] of side.entries()) tokens.set(line, markWords(line, read[index] ?? []));
  }
  return tokens;
}

function markWords(line: PlacedLine, tokens: Token[]): Token[] {
  if (!line.partner) return tokens;
  const [own, other] = [shownText(line), shownText(line.partner)];
  const spans = line.kind === "removed" ? changedSpans(own, other).removed : changedSpans(other, own).added;
  return markSpans(tokens, spans);
}

function tokenize(language: string, source: string): Token[][] {
  const lines: Token[][] = [[]];
  const add = (value: string, scope?: string): void => {
    for (const [index, text] of value.split("\n").entries()) {
      if (index > 0) lines.push([]);
      if (text) lines.at(-1)?.push({ text, scope });
    }
  };
  const walk = (node: Node, scope?: string): void => {
    if (node.type === "text") add(node.value, scope);
    if (node.type !== "element") return;
    const own = /hljs-([\w-]+)/.exec(String(node.properties.className))?.[1];
    for (const child of node.children) walk(child, own ?? scope);
  };
  lowlight ??= createLowlight(common);
  if (source.length > HIGHLIGHT_CHARS || !lowlight.registered(language)) add(source);
  else for (const node of lowlight.highlight(language, source).children) walk(node);
  return lines;
}
