import { CircleCheck, CircleX, FlaskConical, LoaderCircle } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Runtime, Trial } from "../../api/generated";
import { command } from "../../api/host";
import { Button } from "../../kit/Button";
import { Ago, Cost } from "../../kit/figures";
import { type Badge, Mark, MarkedLabel } from "../../kit/Mark";
import { FormModal } from "../../kit/Modal";
import { Sentence } from "../../kit/Sentence";

const RUNNING: Badge = { label: "Trying it. This can take a minute.", icon: LoaderCircle, tone: "accent" };
const WORKED: Badge = { label: "Worked", icon: CircleCheck, tone: "success" };
const FAILED: Badge = { label: "Did not work", icon: CircleX, tone: "danger" };

/** Asks first, as a trial spends money. */
export function TryButton({ runtime, trial }: { runtime: Runtime; trial: Trial | undefined }): ReactNode {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button
        small
        icon={FlaskConical}
        aria-label={`Try ${runtime.title}`}
        held={trial?.state === "running"}
        onClick={() => setAsking(true)}
      >
        Try
      </Button>
      {asking && (
        <FormModal
          title={`Try ${runtime.title}?`}
          submit="Run the trial"
          onSubmit={() => command("TryRuntime", { runtime: runtime.name })}
          onClose={() => setAsking(false)}
        >
          <p>
            Drover gives it one tiny real task in a scratch folder, to see that it runs a command, waits at a
            gate, calls a Drover tool and resumes its session. This costs a few cents.
          </p>
        </FormModal>
      )}
    </>
  );
}

export function TrialResult({ trial }: { trial: Trial }): ReactNode {
  if (trial.state === "running") {
    return (
      <p role="status">
        <MarkedLabel badge={RUNNING} />
      </p>
    );
  }
  return (
    <div className="trial" role="status" data-state={trial.state}>
      <p>
        Its trial {trial.state} <Ago time={trial.started_at} />,{" "}
        {trial.sandbox ? "in the sandbox" : "without the sandbox"}. <Cost of={trial} hideZero />
      </p>
      <ul>
        {trial.findings.map(({ step, label, worked, cause }) => {
          const badge = worked ? WORKED : FAILED;
          return (
            <li key={step}>
              <Mark badge={badge} />
              <span>
                <span className="unseen">{badge.label}: </span>
                <span className="muted">{label}</span>
                {cause && `: ${cause}`}
              </span>
            </li>
          );
        })}
      </ul>
      {trial.problem && (
        <p className="muted">
          <Sentence text={`${trial.problem.message} ${trial.problem.advice}`} />
        </p>
      )}
    </div>
  );
}
