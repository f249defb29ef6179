import { Dot, LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../../api/action";
import type { Task, TaskId } from "../../api/generated";
import { command } from "../../api/host";
import { useRead } from "../../api/read";
import { Button } from "../../kit/Button";
import { Toggle } from "../../kit/fields";
import { Mark } from "../../kit/Mark";
import { Modal } from "../../kit/Modal";
import { ProblemNote } from "../../kit/ProblemNote";
import { submitByKey } from "./CommitMessage";
import type { Landing } from "./useLanding";

type Props = {
  /** The task whose history has the steps. */
  task: Task;
  title: string;
  wide?: boolean;
  landing: Landing;
  submit: string;
  danger?: boolean;
  /** It cannot be submitted yet. */
  held?: boolean;
  onSubmit: () => void;
  /** It stands at the start of the footer. */
  aside?: ReactNode;
  onClose: () => void;
  children: ReactNode;
};

/** A form that shows the steps of its work, and offers to stop it. */
export function LandingModal({
  task,
  landing,
  submit,
  danger,
  held,
  onSubmit,
  aside,
  children,
  ...modal
}: Props): ReactNode {
  const stopping = useAction();
  const { after, pending, problem } = landing;
  return (
    <Modal {...modal} sticky>
      <form
        className="modal-form landing"
        onKeyDown={submitByKey}
        onSubmit={(event) => {
          event.preventDefault();
          if (!held) onSubmit();
        }}
      >
        <div className="modal-body">{children}</div>
        {after !== undefined && <Steps task={task.id} after={after} />}
        <ProblemNote problem={problem ?? stopping.problem} />
        <footer>
          <span className="row grow">{!pending && aside}</span>
          {pending ? (
            <Button
              key="stop"
              disabled={after === undefined}
              aria-busy={stopping.pending}
              onClick={() => stopping.run(() => command("StopTask", { task: task.id }))}
            >
              {task.batch?.moving ? "Stop the batch" : "Stop"}
            </Button>
          ) : (
            <Button onClick={modal.onClose}>Cancel</Button>
          )}
          <Button type="submit" variant={danger ? "danger" : "primary"} held={held} aria-busy={pending}>
            {submit}
          </Button>
        </footer>
      </form>
    </Modal>
  );
}

function Steps({ task, after }: { task: TaskId; after: number }): ReactNode {
  const events = useRead("GetHistory", { task, after }, { brief: true }).data ?? [];
  const steps = [{ id: after, message: "Started." }, ...events.filter(({ kind }) => kind === "progress")];
  return (
    <ol className="landing-steps" aria-label="Steps" aria-live="polite">
      {steps.map((step) => (
        <li key={step.id} className="row">
          {step === steps.at(-1) ? (
            <Mark badge={{ label: "Running", icon: LoaderCircle, tone: "accent" }} />
          ) : (
            <Dot />
          )}
          {step.message}
        </li>
      ))}
    </ol>
  );
}

export function SkipHooks(props: { on: boolean; onChange: (on: boolean) => void }): ReactNode {
  return (
    <span className="row muted">
      <Toggle label="Skip my hooks" {...props} />
      Skip my hooks
    </span>
  );
}
