import type { ReactNode } from "react";
import type { TaskId } from "../../api/generated";
import { go, route } from "../../app/route";
import { announce, announceProblem, attempt } from "../../app/Toast";
import { Button } from "../../kit/Button";
import { useStore } from "../../lib/store";
import { land } from "./land";

type Props = { task: TaskId; variant: "primary" | "plain"; held?: boolean };

/** Continues an item that strong warnings hold. Whatever shows this also shows those warnings. */
export function AcceptButtons({ task, variant, held }: Props): ReactNode {
  const at = useStore(route);
  const isOnDiff = at.view === "task" && at.task === task && at.changes;
  // The buttons are gone by the time the check ends, so a toast tells the outcome.
  const accept = async (): Promise<void> => {
    const { landed, text } = await land({ task });
    if (landed) announce(text);
    else announceProblem({ code: "refused", message: text, advice: "Its page says what happens next." });
  };
  return (
    <>
      {!isOnDiff && (
        <Button variant="quiet" held={held} onClick={() => go({ view: "task", task, changes: true })}>
          Review changes
        </Button>
      )}
      <Button variant={variant} held={held} onClick={({ detail: clicks }) => clicks < 2 && attempt(accept)}>
        Accept and land
      </Button>
    </>
  );
}
