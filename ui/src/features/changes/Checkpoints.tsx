import { History } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Checkpoint, Run, TaskId } from "../../api/generated";
import { useRead } from "../../api/read";
import { Button } from "../../kit/Button";
import { Clock } from "../../kit/figures";
import { Modal } from "../../kit/Modal";
import { Empty } from "../../kit/Page";
import { ProblemNote } from "../../kit/ProblemNote";
import { count } from "../../lib/format";
import type { Outcome } from "./outcome";
import { RestorePreview } from "./RestorePreview";

type Props = { task: TaskId; runs: Run[]; onDone: (outcome: Outcome) => void; onClose: () => void };

function nameOf({ moment, run }: Checkpoint, runs: Run[]): string {
  const number = runs.findIndex(({ id }) => id === run) + 1;
  return {
    before: run ? `Before run ${number}` : "Before you took over",
    after: run ? `After run ${number}` : "After you took over",
    restore: "Before a restore",
    removal: "Before the folder was removed",
  }[moment];
}

export function Checkpoints({ task, runs, onDone, onClose }: Props): ReactNode {
  const { data, error } = useRead("ListCheckpoints", { task });
  const [chosen, choose] = useState<Checkpoint>();
  if (chosen) {
    return (
      <Modal key="preview" title={`Restore to ${nameOf(chosen, runs).toLowerCase()}`} onClose={onClose}>
        <RestorePreview
          checkpoint={chosen.id}
          said="Restored"
          onBack={() => choose(undefined)}
          onDone={onDone}
        />
      </Modal>
    );
  }
  return (
    <Modal title="Checkpoints" onClose={onClose}>
      <div className="modal-body">
        <ProblemNote problem={error} />
        {data?.length === 0 && (
          <Empty
            icon={History}
            title="No checkpoints"
            next="While Checkpoints is on in Settings, one is taken before and after every run."
          />
        )}
        {!!data?.length && (
          <>
            <p>Put the files back as they were. You see what would change first.</p>
            <ul className="card">
              {data.toReversed().map((checkpoint) => {
                const { id, at, files_changed, skipped } = checkpoint;
                return (
                  <li key={id} className="card-row" aria-label={nameOf(checkpoint, runs)}>
                    <div className="grow">
                      <p className="checkpoint-name">{nameOf(checkpoint, runs)}</p>
                      <p className="field-hint" title={skipped.map(({ path }) => path).join("\n")}>
                        <Clock time={at} />
                        {files_changed !== null && ` · ${count(files_changed, "file")} changed`}
                        {skipped.length > 0 && " · leaves out large or unreadable files"}
                      </p>
                    </div>
                    <Button small onClick={() => choose(checkpoint)}>
                      Restore…
                    </Button>
                  </li>
                );
              })}
            </ul>
          </>
        )}
      </div>
    </Modal>
  );
}
