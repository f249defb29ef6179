import { diffArrays } from "diff";

/** A piece of a line. `scope` is its part in the syntax, and `changed` says that the line's partner lacks it. */
export type Token = { text: string; scope?: string; changed?: boolean };

const WORD = /[\p{L}\p{M}\p{N}_]+|\s+|./gsu;
/** Comparing takes time in the square of the differences, so lines with more are left unmarked. */
const EDITS_MAX = 120;

/** Splits text into words, stretches of space and single signs, which add up to the whole. */
export function splitWords(text: string): string[] {
  return text.match(WORD) ?? [];
}

type Span = [from: number, to: number];

/** Finds the stretches of each text that the other lacks. Those with only a space between them are joined. */
export function changedSpans(old: string, now: string): { removed: Span[]; added: Span[] } {
  const parts = diffArrays(splitWords(old), splitWords(now), { maxEditLength: EDITS_MAX }) ?? [];
  const spansOf = (text: string, own: "removed" | "added", other: "removed" | "added"): Span[] => {
    const spans: Span[] = [];
    let at = 0;
    for (const part of parts.filter((it) => !it[other])) {
      const end = at + part.value.join("").length;
      const before = spans.at(-1);
      if (part[own] && before && !text.slice(before[1], at).trim()) before[1] = end;
      else if (part[own]) spans.push([at, end]);
      at = end;
    }
    return spans;
  };
  return { removed: spansOf(old, "removed", "added"), added: spansOf(now, "added", "removed") };
}

/** Cuts a line's tokens at the edges of the spans, and marks the pieces inside them. */
export function markSpans(tokens: Token[], spans: Span[]): Token[] {
  let end = 0;
  return tokens.flatMap((token) => {
    const start = end;
    end += token.text.length;
    const cuts = [start, ...spans.flat().filter((at) => start < at && at < end)];
    return cuts.map((from, index) => ({
      ...token,
      text: token.text.slice(from - start, (cuts[index + 1] ?? end) - start),
      changed: spans.some((span) => span[0] <= from && from < span[1]),
    }));
  });
}
