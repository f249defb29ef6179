const MARKS = /[\u0300-\u036f]/g;

/** Keeps a space at either end, so that the pieces of a text add up to the whole. */
export function fold(text: string): string {
  return text.normalize("NFKD").replace(MARKS, "").toLowerCase().replaceAll("ς", "σ").replace(/\s+/g, " ");
}

/** Text as searches match it, here as in the engine: blind to letter case, accents and spacing. */
export function searchKey(text: string): string {
  return fold(text).trim();
}
