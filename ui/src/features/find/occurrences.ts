import { fold, searchKey } from "../../lib/searchKey";

/** A place in one of several pieces of text. */
export type Position = [piece: number, offset: number];

const FOUND_MAX = 2000;

/** Where `typed` is in the pieces, read as one text. */
export function occurrences(pieces: string[], typed: string): [from: Position, to: Position][] {
  const wanted = searchKey(typed);
  if (!wanted || !fold(pieces.join("")).includes(wanted)) return [];
  // Folding changes lengths, so each folded character remembers where it came from.
  const folded: string[] = [];
  const sources: [piece: number, offset: number, length: number][] = [];
  pieces.forEach((text, piece) => {
    let offset = 0;
    for (const character of text) {
      const key = character > " " && character <= "~" ? character.toLowerCase() : fold(character);
      for (const unit of key === " " && folded.at(-1) === " " ? [] : key.split("")) {
        folded.push(unit);
        sources.push([piece, offset, character.length]);
      }
      offset += character.length;
    }
  });
  const whole = folded.join("");
  const found: [Position, Position][] = [];
  for (
    let at = whole.indexOf(wanted);
    at >= 0 && found.length < FOUND_MAX;
    at = whole.indexOf(wanted, at + wanted.length)
  ) {
    const [first, last] = [sources[at], sources[at + wanted.length - 1]];
    if (first && last)
      found.push([
        [first[0], first[1]],
        [last[0], last[1] + last[2]],
      ]);
  }
  return found;
}
