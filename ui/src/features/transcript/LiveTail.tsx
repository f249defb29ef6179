import type { ReactNode } from "react";
import type { RunId } from "../../api/generated";
import { ProblemNote } from "../../kit/ProblemNote";
import { Entry } from "./Entry";
import { useFeed } from "./useFeed";
import { useOpenRows } from "./useOpenRows";

const ROWS = 6;
const LEFT_OUT = ["prompt", "stderr", "raw"];

/** The last few things that a working run did. */
export function LiveTail({ run }: { run: RunId }): ReactNode {
  const { rows, loaded, problem } = useFeed(run, 100);
  const { folding } = useOpenRows();
  const tail = rows.filter((row) => "use" in row || !LEFT_OUT.includes(row.said.kind)).slice(-ROWS);
  return (
    <>
      <ProblemNote problem={problem} />
      {loaded && tail.length === 0 && <p className="entry-note">Waiting for the agent to say something…</p>}
      {tail.map((row) => (
        <Entry key={row.seq} run={run} row={row} live {...folding(row.seq)} />
      ))}
    </>
  );
}
