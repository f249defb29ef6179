import type { ReactNode } from "react";
import type { Task } from "../../api/generated";
import { command } from "../../api/host";
import { asProblem } from "../../api/problem";
import { useRead } from "../../api/read";
import { ProblemNote } from "../../kit/ProblemNote";
import { count } from "../../lib/format";
import { Dependants } from "../changes/Dependants";
import { LandingModal } from "../changes/LandingModal";
import type { Outcome } from "../changes/outcome";
import { useLanding } from "../changes/useLanding";

type Props = { task: Task; onDone: (outcome: Outcome) => void; onClose: () => void };

/** Discards an item, after naming what depends on it. */
export function DropDialog({ task, onDone, onClose }: Props): ReactNode {
  const detail = useRead("GetTask", { task: task.id }, { fresh: true });
  const batch = useRead("FindTask", { task: task.parent ?? task.id }).data;
  const hasLanded = task.prospect === "on_batch_branch";
  // Taking a commit out is work on the batch's branch, so its steps are in the batch's history.
  const worker = hasLanded && batch ? batch : task;
  const landing = useLanding(worker.id);

  const dependants = detail.data?.dependants ?? [];
  const goesToo = (later: Task): boolean =>
    hasLanded && later.parent === task.parent && later.prospect === "on_batch_branch";
  const going = dependants.filter(goesToo);
  const drop = async (): Promise<void> => {
    const { outcome, undo } = await command("DiscardTask", {
      task: task.id,
      with_dependants: going.length > 0,
    }).catch(async (problem) => {
      // One has landed since the list was read. The user confirms again once it is named.
      if (asProblem(problem).code !== "has_dependants") throw problem;
      await detail.refetch();
      throw { ...asProblem(problem), advice: "Drop them along with it, or cancel." };
    });
    const names = [task, ...going].map(({ id }) => id).join(", ");
    onDone(
      outcome.kind === "removed"
        ? { text: `Dropped ${names}.`, undo }
        : {
            text: "The worktree was kept, as removing it could lose files.",
            lists: { "Left as they are": outcome.unsaved },
          },
    );
  };
  const isReady = !!batch && !!detail.data && detail.isFetchedAfterMount;
  return (
    <LandingModal
      task={worker}
      title={`Drop ${task.id}: ${task.title}`}
      landing={landing}
      submit={going.length > 0 ? `Drop ${count(going.length + 1, "item")}` : "Drop"}
      danger
      held={!isReady}
      onSubmit={() => landing.run(drop)}
      onClose={onClose}
    >
      <p>
        {hasLanded
          ? "The batch’s branch is written again without it, and checked. If that fails, nothing changes."
          : "This cancels the item. If it has done any work, a checkpoint keeps that."}
      </p>
      <ProblemNote problem={detail.error} />
      <Dependants title="These depend on it, and are dropped too" tasks={going} />
      <Dependants
        title="These come after it, and will not go on by themselves"
        tasks={dependants.filter((later) => !goesToo(later))}
      />
    </LandingModal>
  );
}
