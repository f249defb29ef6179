import type { ReactNode } from "react";
import type { TaskId } from "../../api/generated";
import { go, reviewDialog, route } from "../../app/route";
import { Button } from "../../kit/Button";
import { useStore } from "../../lib/store";

type Props = { task: TaskId; variant: "primary" | "plain"; held?: boolean };

/** Continues work that waits to be pushed. The dialog opens over its diff, and lists its warnings. */
export function PushButtons({ task, variant, held }: Props): ReactNode {
  const at = useStore(route);
  const isOnDiff = at.view === "task" && at.task === task && at.changes;
  const showChanges = (): void => go({ view: "task", task, changes: true });
  const push = (): void => {
    showChanges();
    reviewDialog.set({ task, action: "pr" });
  };
  return (
    <>
      {!isOnDiff && (
        <Button variant="quiet" held={held} onClick={showChanges}>
          Review changes
        </Button>
      )}
      <Button variant={variant} held={held} onClick={push}>
        Push…
      </Button>
    </>
  );
}
