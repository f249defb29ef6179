import { type ReactNode, useLayoutEffect, useRef } from "react";
import { command } from "../../api/host";
import { Button } from "../../kit/Button";
import { count } from "../../lib/format";
import { Paths } from "./fileLabels";
import { LandingModal } from "./LandingModal";
import { type FailedMerge, type MergeHandlers, merge } from "./merge";
import type { SettleProps } from "./settle";
import { useLanding } from "./useLanding";

type Props = SettleProps & MergeHandlers & { failed: FailedMerge };

/** Shows the conflict or the failed check that kept a merge from landing, and the ways on. */
export function FailedMergeDialog({ task, failed, onDone, onFailed, onClose }: Props): ReactNode {
  const { request, branch, outcome } = failed;
  const agent = task.assignee ?? "the agent";
  const landing = useLanding(task.id);
  const handOver = async (): Promise<void> => {
    const conflicts = await command("HandOverConflict", { task: task.id, into: request.into });
    let text = "There is no conflict any more. Merge again.";
    if (conflicts.length > 0)
      text = `Asked ${agent} to settle the conflicts in ${count(conflicts.length, "file")}. Merge again when it has.`;
    else if (outcome.kind === "check_failed")
      text = `Asked ${agent} to make the check pass. Merge again when it has.`;
    onDone({ text });
  };
  const force = (): void =>
    landing.run(() => merge({ ...request, force: true }, branch, { onDone, onFailed }));
  const modal = { task, landing, onSubmit: () => landing.run(handOver), onClose };

  if (outcome.kind === "conflict") {
    return (
      <LandingModal {...modal} title={`${task.id} conflicts with ${branch}`} submit={`Hand it to ${agent}`}>
        <p>
          Nothing was changed. The agent can settle this in its worktree, for you to review and merge again.
        </p>
        <Paths title="In conflict" paths={outcome.paths} />
      </LandingModal>
    );
  }
  return (
    <LandingModal
      {...modal}
      wide
      title={`The check fails on ${task.id} together with ${branch}`}
      submit="Hand back to the agent"
      aside={<Button onClick={force}>Merge anyway</Button>}
    >
      <p>Nothing was merged. The agent can mend this in its worktree, for you to review and merge again.</p>
      <CheckOutput text={`$ ${outcome.command}\n${outcome.output}`} />
    </LandingModal>
  );
}

/** It opens at its end, where a check says what failed. */
function CheckOutput({ text }: { text: string }): ReactNode {
  const box = useRef<HTMLElement>(null);
  useLayoutEffect(() => box.current?.scrollTo(0, box.current.scrollHeight), []);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard
    <section className="check-output mono selectable" aria-label="The check’s output" ref={box} tabIndex={0}>
      {text}
    </section>
  );
}
