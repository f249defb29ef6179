import { useState } from "react";
import type { Folding } from "./Disclosure";

type OpenRows = { folding: (seq: number) => Folding; unfold: (seq: number) => void };

/** Which rows are unfolded. It is kept above them, since a row that scrolls away is unmounted. */
export function useOpenRows(onToggle?: () => void): OpenRows {
  const [open, setOpen] = useState<number[]>([]);
  const unfold = (seq: number): void =>
    setOpen((before) => (before.includes(seq) ? before : [...before, seq]));
  return {
    unfold,
    folding: (seq) => ({
      open: open.includes(seq),
      onToggle: () => {
        onToggle?.();
        if (open.includes(seq)) setOpen(open.filter((other) => other !== seq));
        else unfold(seq);
      },
    }),
  };
}
