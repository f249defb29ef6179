import type { ReactNode } from "react";
import { useAction } from "../../api/action";
import type { ReviewAction } from "../../api/generated";
import { doneDialog, go, reviewDialog, type UnmergedWork } from "../../app/route";
import { Button } from "../../kit/Button";
import { Modal } from "../../kit/Modal";
import { ProblemNote } from "../../kit/ProblemNote";
import { count } from "../../lib/format";
import { editStatus } from "./actions";

/** Asks what becomes of the unmerged work of a task that the user is marking done. */
export function DoneDialog({ task, changes: { files, folder, actions } }: UnmergedWork): ReactNode {
  const action = useAction();
  const close = (): void => doneDialog.set(null);
  // These open over the diff, so that nothing lands unseen.
  const review = (next: ReviewAction) => (): void => {
    close();
    go({ view: "task", task, changes: true });
    reviewDialog.set({ task, action: next });
  };
  return (
    <Modal title={`${task} has work that is not merged`} onClose={close}>
      <div className="modal-form">
        <div className="modal-body">
          <p>
            Its changes to {count(files.length, "file")} are not in {folder?.base ?? "its base"} yet.
          </p>
          <p>
            If you keep the branch, the task is marked done and the work stays on{" "}
            <span className="mono selectable">{folder?.branch}</span>, for you to merge later.
          </p>
        </div>
        <ProblemNote problem={action.problem} />
        <footer>
          <Button onClick={close}>Cancel</Button>
          {actions.includes("discard") && <Button onClick={review("discard")}>Discard…</Button>}
          <Button
            aria-busy={action.pending}
            onClick={() => action.run(() => editStatus(task, "done").then(close))}
          >
            Keep the branch
          </Button>
          <Button variant="primary" onClick={review("merge")}>
            Merge…
          </Button>
        </footer>
      </div>
    </Modal>
  );
}
