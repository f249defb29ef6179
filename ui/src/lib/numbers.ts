import { invalid } from "../api/problem";

/** Reads `3`, `$3.50` or `0,25`. `1,000` could be one or a thousand, so it is refused. */
export function parseDollars(text: string, field: string): number {
  const figure = text.trim().replace(/^\$\s*/, "");
  if (/^[1-9]\d{0,2},\d{3}$/.test(figure)) {
    throw invalid(`${field}: the comma in “${figure}” is ambiguous.`, "Write decimals with a point.");
  }
  if (!/^(\d+[.,]?\d*|[.,]\d+)$/.test(figure)) {
    throw invalid(
      figure ? `${field}: “${text.trim()}” is not a price.` : `${field} has no price.`,
      "Enter dollars per million tokens, such as 3.50, or 0 if they are free.",
    );
  }
  return Number(figure.replace(",", "."));
}

/** Empty is 0. */
export function parseCount(text: string, field: string): number {
  if (!/^\d{0,6}$/.test(text.trim())) {
    throw invalid(`${field}: “${text.trim()}” is not a count.`, "Enter a whole number, or leave it empty.");
  }
  return Number(text);
}
