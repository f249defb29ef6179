import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useAction } from "../../api/action";
import { query } from "../../api/host";
import { Button } from "../../kit/Button";
import { ProblemNote } from "../../kit/ProblemNote";
import { GitHistory, Paths } from "./fileLabels";
import { type Outcome, restore } from "./outcome";

type Props = {
  checkpoint: string;
  /** The word that its outcome starts with. */
  said: string;
  onBack: () => void;
  onDone: (outcome: Outcome) => void;
};

/** The body of a dialog that lists what a restore would do, and then does it. */
export function RestorePreview({ checkpoint, said, onBack, onDone }: Props): ReactNode {
  // Nothing announces the user's own edits, so a preview is never reused.
  const { data, error } = useQuery({
    queryKey: ["PreviewRestore", { checkpoint }],
    queryFn: () => query("PreviewRestore", { checkpoint }),
    gcTime: 0,
  });
  const action = useAction();
  const same = data?.write.length === 0 && data.delete.length === 0;
  return (
    <div className="modal-form">
      <div className="modal-body">
        {!data && !error && <p>Comparing the files…</p>}
        {data && (
          <>
            <p>
              {same
                ? "No file would change."
                : "The files are checkpointed as they are now, so you can undo this."}
            </p>
            <Paths title="To be written" paths={data.write} />
            <Paths title="To be deleted" paths={data.delete} />
            <GitHistory refs={data.refs} repaired={data.repaired} />
            <Paths title="Left as they are" paths={data.left} />
          </>
        )}
      </div>
      <ProblemNote problem={action.problem ?? error} />
      <footer>
        <Button onClick={onBack}>Back</Button>
        <Button
          variant="primary"
          disabled={!data}
          aria-busy={action.pending}
          onClick={() => action.run(() => restore(checkpoint, said).then(onDone))}
        >
          Restore
        </Button>
      </footer>
    </div>
  );
}
