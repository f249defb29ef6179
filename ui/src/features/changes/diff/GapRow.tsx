import { ArrowDownFromLine, ArrowUpFromLine, type LucideIcon, UnfoldVertical } from "lucide-react";
import type { ReactNode } from "react";
import { count } from "../../../lib/format";
import { reveal } from "../../gates/reveal";
import { STEP_LINES } from "./gaps";

type Props = {
  id: string;
  /** Infinite after the last hunk, until the file has been read. */
  hidden: number;
  /** Where its first hidden line is in the new file. */
  position: number;
  /** The `@@` line of the hunk below it, if there is one. */
  header: string | undefined;
  hasHunkAbove: boolean;
  /** Left out if the lines cannot be had. */
  onReveal: ((edge: "top" | "bottom", lines: number) => void) | undefined;
};

/** Stands for the unchanged lines that are left out, and offers to show them. */
export function GapRow({ id, hidden, position, header, hasHunkAbove, onReveal }: Props): ReactNode {
  const button = (Icon: LucideIcon, label: string, edge: "top" | "bottom", lines: number): ReactNode =>
    onReveal && (
      <button
        type="button"
        aria-label={label}
        title={label}
        data-stop
        data-row-focus
        data-position={position}
        onClick={() => onReveal(edge, lines)}
      >
        <Icon />
      </button>
    );
  const isLong = hidden > STEP_LINES;
  const amount = Number.isFinite(hidden) ? count(hidden, "unchanged line") : "The rest of the file";
  // Git names the function that a hunk is in after its numbers.
  const within = header?.replace(/^@@.*?@@/, "").trim();
  return (
    <div className="diff-gap" data-row={id}>
      <span className="diff-gap-buttons">
        {isLong &&
          hasHunkAbove &&
          button(ArrowDownFromLine, `Show ${STEP_LINES} lines below`, "top", STEP_LINES)}
        {isLong && header && button(ArrowUpFromLine, `Show ${STEP_LINES} lines above`, "bottom", STEP_LINES)}
        {button(UnfoldVertical, `Show ${amount.toLowerCase()}`, "top", Number.POSITIVE_INFINITY)}
      </span>
      <span className="figure">{amount}</span>
      {within && <span className="mono truncate">{reveal(within)}</span>}
    </div>
  );
}
