import { CheckCheck } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../../api/action";
import type { Comparison, LastReview, TaskId } from "../../api/generated";
import { reloadChanges } from "../../api/handEdits";
import { command } from "../../api/host";
import { useCommands } from "../../app/commands";
import { announce, announceProblem } from "../../app/Toast";
import { Button } from "../../kit/Button";
import { Ago } from "../../kit/figures";
import { hint, useShortcuts } from "../../lib/shortcuts";
import { focusComposer } from "../thread/message";
import { isWritten, useDrafts } from "./drafts";

type Props = { task: TaskId; last: LastReview | null; reviewed: Comparison | undefined };

/** Records the work on screen as reviewed. Unsent comments end a review by being sent, so it then leads to them. */
export function FinishReview({ task, last, reviewed }: Props): ReactNode {
  const hasComments = useDrafts(task).some(isWritten);
  const action = useAction();
  const isOpen = hasComments || (!!reviewed && (!last || last.changed));
  const record = async (comparison: Comparison): Promise<void> => {
    await command("MarkReviewed", { task, comparison });
    await reloadChanges(task);
    announce(`Reviewed. If ${task} changes, you can see only what is new.`);
  };
  const finish = (): void => {
    if (hasComments) focusComposer();
    else if (reviewed) action.run(() => record(reviewed).catch(announceProblem));
  };
  useShortcuts({ finish_review: isOpen && finish });
  useCommands(task, [
    isOpen && { label: "Finish the review", icon: CheckCheck, shortcut: "finish_review", onSelect: finish },
  ]);
  if (isOpen) {
    const effect = hasComments ? "Add a note and send your comments" : "Record this work as reviewed";
    return (
      <Button title={hint(effect, "finish_review")} aria-busy={action.pending} onClick={finish}>
        Finish review{hasComments && "…"}
      </Button>
    );
  }
  return (
    last && (
      <span className="review-done marked faint">
        <CheckCheck />
        <span>
          Reviewed <Ago time={last.at} />
        </span>
      </span>
    )
  );
}
