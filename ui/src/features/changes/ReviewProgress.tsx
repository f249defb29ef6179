import type { ReactNode } from "react";
import { Keys } from "../../kit/Keys";

type Props = { hasMarks: boolean; viewed: number; listed: number; total: number; onShowAll: () => void };

/** How many files have been viewed and how many are hidden, and the keys that lead through them. */
export function ReviewProgress({ hasMarks, viewed, listed, total, onShowAll }: Props): ReactNode {
  return (
    <>
      <span className="review-progress row grow figure">
        {hasMarks && (
          <>
            <progress aria-label="Files viewed" value={viewed} max={total} />
            <span role="status">
              {viewed.toLocaleString()} of {total.toLocaleString()} viewed
            </span>
          </>
        )}
        {listed < total && (
          <button type="button" className="link truncate" onClick={onShowAll}>
            Show {(total - listed).toLocaleString()} hidden
          </button>
        )}
      </span>
      <p className="review-keys faint">
        <span>
          <Keys of="next_file" /> <Keys of="previous_file" /> file
        </span>
        <span>
          <Keys of="previous_change" /> <Keys of="next_change" /> change
        </span>
        <span hidden={!hasMarks}>
          <Keys of="mark_viewed" /> viewed
        </span>
      </p>
    </>
  );
}
