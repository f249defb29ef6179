import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";

export type Folding = { open: boolean; onToggle: () => void };

/** One line that opens to show more. */
export function Disclosure({
  open,
  onToggle,
  line,
  children,
}: Folding & { line: ReactNode; children: ReactNode }): ReactNode {
  return (
    <>
      <button type="button" className="fold-line" aria-expanded={open} onClick={onToggle}>
        {line}
        <ChevronRight className="fold-arrow" />
      </button>
      {open && <div className="fold-body">{children}</div>}
    </>
  );
}
