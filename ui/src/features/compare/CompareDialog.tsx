import { type ReactNode, useEffect, useRef, useState } from "react";
import type { ReviewAction, TaskDetail, TaskId } from "../../api/generated";
import { go, reviewDialog } from "../../app/route";
import { Modal } from "../../kit/Modal";
import { Picker } from "../../kit/Picker";
import { ProblemNote } from "../../kit/ProblemNote";
import { BothDiffs } from "./BothDiffs";
import { Facts } from "./Facts";
import { useTry } from "./useTry";
import "./compare.css";

type Props = {
  task: TaskDetail;
  /** The try to start with. Left out, it is the newest. */
  other?: TaskId;
  onClose: () => void;
};

/** Compares a task with another try at the same work, and leads to merging either. */
export function CompareDialog({ task, other, onClose }: Props): ReactNode {
  const [chosen, choose] = useState(other);
  const { alternatives } = task;
  const second = (alternatives.find(({ id }) => id === chosen) ?? alternatives.at(-1))?.id;
  const page = useRef<HTMLDivElement>(null);
  // A merge opens over the diff, so that nothing lands unseen.
  const open = (id: TaskId, action?: ReviewAction): void => {
    onClose();
    go({ view: "task", task: id, changes: true });
    if (action) reviewDialog.set({ task: id, action });
  };
  return (
    <Modal
      title={`Compare tries: ${task.title}`}
      wide="full"
      initialFocus={() => page.current}
      onClose={onClose}
    >
      <div className="compare" ref={page} tabIndex={-1}>
        {second && alternatives.length > 1 && (
          <div className="compare-choice row muted">
            Compare {task.id} with
            <Picker
              label="Compare with"
              value={second}
              options={alternatives.map(({ id, assignee, model }) => ({
                value: id,
                label: `${id} · ${assignee ?? "No agent"}`,
                hint: model ?? undefined,
              }))}
              onChange={choose}
            />
          </div>
        )}
        {second ? (
          <Comparison key={second} first={task.id} second={second} onOpen={open} />
        ) : (
          <p className="compare-choice muted">{task.id} has no other try any more.</p>
        )}
      </div>
    </Modal>
  );
}

type ComparisonProps = {
  first: TaskId;
  second: TaskId;
  onOpen: (task: TaskId, action?: ReviewAction) => void;
};

function Comparison({ first, second, onOpen }: ComparisonProps): ReactNode {
  const [left, leftProblem] = useTry(first);
  const [right, rightProblem] = useTry(second);
  const hasDiffs = !!left?.changes && !!right?.changes;
  useEffect(() => {
    // The keys scroll the diffs at once, unless the user has already moved on.
    if (hasDiffs && document.activeElement?.matches(".compare"))
      document.activeElement.querySelector<HTMLElement>(".diffs")?.focus();
  }, [hasDiffs]);
  return (
    <>
      <ProblemNote problem={leftProblem ?? rightProblem} />
      {left && right && <Facts tries={[left, right]} onOpen={onOpen} />}
      {left && right && hasDiffs && <BothDiffs tries={[left, right]} />}
    </>
  );
}
