import type { ReactNode } from "react";
import type { TaskId } from "../../api/generated";
import { useRead } from "../../api/read";
import { Modal } from "../../kit/Modal";
import { ProblemNote } from "../../kit/ProblemNote";
import { Proposal } from "./Proposal";

/** Answers a plan away from its task's page. Closing it keeps what was typed. */
export function PlanDialog({ task, onClose }: { task: TaskId; onClose: () => void }): ReactNode {
  const { data, error } = useRead("GetTask", { task });
  if (!data && !error) return null;
  return (
    <Modal title={data ? `Plan for ${task}: ${data.title}` : `Plan for ${task}`} wide onClose={onClose}>
      {data?.proposal ? (
        <Proposal task={task} proposal={data.proposal} onAnswered={onClose} />
      ) : (
        <div className="modal-body">
          {error ? <ProblemNote problem={error} /> : <p>This plan has already been answered.</p>}
        </div>
      )}
    </Modal>
  );
}
