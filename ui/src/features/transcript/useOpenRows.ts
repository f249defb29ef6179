import { useState } from "react";
import type { Folding } from "./Disclosure";

/** Which rows are unfolded. It is kept above them, since a row that scrolls away is unmounted. */
export function useOpenRows(onToggle?: () => void): (seq: number) => Folding {
  const [open, setOpen] = useState<number[]>([]);
  return (seq) => ({
    open: open.includes(seq),
    onToggle: () => {
      onToggle?.();
      setOpen(open.includes(seq) ? open.filter((other) => other !== seq) : [...open, seq]);
    },
  });
}
