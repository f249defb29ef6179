import { type ReactNode, useState } from "react";
import { CommitMessage, useCommitMessage } from "../changes/CommitMessage";
import { LandingModal, SkipHooks } from "../changes/LandingModal";
import type { SettleProps } from "../changes/settle";
import { useLanding } from "../changes/useLanding";
import { Warnings } from "../warnings/Warnings";
import { land } from "./land";

/** An item's merge, which has no branch or style to choose. */
export function LandDialog({ task, changes, onDone, onClose }: SettleProps): ReactNode {
  // Only what was on screen when the dialog opened may land.
  const [reviewed] = useState(changes.comparison ?? undefined);
  const message = useCommitMessage(task.id, changes.message);
  const [skipsHooks, setSkipsHooks] = useState(false);
  const landing = useLanding(task.id);
  const mustReview = landing.problem?.code === "work_changed";
  const verb = task.warnings.some(({ strong }) => strong) ? "Accept and land" : "Land";
  const submit = (): void =>
    landing.run(() =>
      land({ task: task.id, message: message.value, reviewed, skip_hooks: skipsHooks }).then(onDone),
    );
  return (
    <LandingModal
      task={task}
      title={`Land ${task.id}`}
      landing={landing}
      submit={mustReview ? "See the changes" : verb}
      onSubmit={mustReview ? onClose : submit}
      aside={<SkipHooks on={skipsHooks} onChange={setSkipsHooks} />}
      onClose={onClose}
    >
      <p>Puts the work on the branch of {task.parent} as one commit, if the check passes there.</p>
      <Warnings of={task.warnings} />
      <CommitMessage {...message} />
    </LandingModal>
  );
}
