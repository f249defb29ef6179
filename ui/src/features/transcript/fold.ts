import { JOINED_CHARS_MAX, type Piece } from "./window";

export type PieceOf<K extends Piece["kind"]> = Extract<Piece, { kind: K }>;
export type Said = Extract<Piece, { text: string }>;

/** Any part can be missing: it has not happened yet, or lies outside the window. */
export type ToolUse = {
  call?: PieceOf<"tool_call">;
  permission?: PieceOf<"permission">;
  result?: PieceOf<"tool_result">;
};

/** One line or block on screen. `seq` is its first event's. */
export type Row = { seq: number; said: Said } | { seq: number; use: ToolUse };

const PARTS = { tool_call: "call", permission: "permission", tool_result: "result" } as const;

/** The index of the row that shows an event. Rows are oldest first. */
export function rowOf(rows: Row[], seq: number): number {
  const own = rows.findIndex(
    (row) => "use" in row && Object.values(row.use).some((part) => part.seq === seq),
  );
  return own >= 0 ? own : rows.findLastIndex((row) => row.seq <= seq);
}

/** Folds each tool's call, permission and result into one row, and mends messages split by stray output. */
export function fold(pieces: Piece[]): Row[] {
  const rows: Row[] = [];
  const uses = new Map<string, ToolUse>();
  let speaking: { seq: number; said: Said } | null = null;

  for (const piece of pieces) {
    if (!("text" in piece)) {
      const part = PARTS[piece.kind];
      let use = uses.get(piece.id);
      // Some CLIs use an id again, so a part that is already there starts a new row.
      if (!use || use[part]) {
        use = {};
        uses.set(piece.id, use);
        rows.push({ seq: piece.seq, use });
      }
      Object.assign(use, { [part]: piece });
      speaking = null;
    } else if (speaking && carriesOn(speaking.said, piece)) {
      speaking.said = { ...speaking.said, text: speaking.said.text + piece.text };
    } else {
      const row = { seq: piece.seq, said: piece };
      rows.push(row);
      if (piece.kind !== "stderr" && piece.kind !== "raw") speaking = row;
    }
  }
  return rows;
}

function carriesOn(before: Said, after: Said): boolean {
  const whole = !before.clipped && !after.clipped;
  const fits = before.text.length + after.text.length <= JOINED_CHARS_MAX;
  return "continues" in after && after.continues && before.kind === after.kind && whole && fits;
}
