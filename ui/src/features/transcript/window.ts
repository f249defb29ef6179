// The part of a transcript that is held in memory: a bounded, gapless stretch of its events.

import type { Event } from "../../api/generated";

/** One event, or the fragments `seq` to `last` of a streamed message joined into one. */
export type Piece = Event & { last: number };

export const PIECES_MAX = 1000;
/** A message that streams on past this becomes several pieces, so that pieces bound memory. */
export const JOINED_CHARS_MAX = 16_000;

function joined(before: Piece, after: Piece): Piece | null {
  if (after.kind !== "text" && after.kind !== "thinking") return null;
  if (before.kind !== after.kind || !after.continues || before.clipped || after.clipped) return null;
  if (before.text.length + after.text.length > JOINED_CHARS_MAX) return null;
  return { ...before, text: before.text + after.text, last: after.last };
}

function concat(head: Piece[], tail: Piece[]): Piece[] {
  const pieces = [...head];
  for (const piece of tail) {
    const before = pieces.at(-1);
    const both = before && joined(before, piece);
    if (both) pieces[pieces.length - 1] = both;
    else pieces.push(piece);
  }
  return pieces;
}

const toPieces = (events: Event[]): Piece[] => events.map((event) => ({ ...event, last: event.seq }));

export function firstSeq(pieces: Piece[]): number {
  return pieces[0]?.seq ?? 1;
}

export function lastSeq(pieces: Piece[]): number {
  return pieces.at(-1)?.last ?? 0;
}

/** Adds a later page. One that leaves a gap replaces what was held. */
export function withNewer(pieces: Piece[], page: Event[]): Piece[] {
  const fresh = page.filter((event) => event.seq > lastSeq(pieces));
  if (!fresh[0]) return pieces;
  return concat(fresh[0].seq === lastSeq(pieces) + 1 ? pieces : [], toPieces(fresh)).slice(-PIECES_MAX);
}

export function withOlder(pieces: Piece[], page: Event[]): Piece[] {
  return concat(concat([], toPieces(page)), pieces).slice(0, PIECES_MAX);
}
