import { Circle, CircleCheck, CircleMinus, CircleX, LoaderCircle } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { useRead } from "../../api/read";
import { go } from "../../app/route";
import { Button } from "../../kit/Button";
import { Field } from "../../kit/fields";
import { type Badge, Mark } from "../../kit/Mark";
import { Modal } from "../../kit/Modal";
import { Picker } from "../../kit/Picker";
import { Sentence } from "../../kit/Sentence";
import { count } from "../../lib/format";
import { useAgents } from "../tasks/pickers";
import { Warnings } from "../warnings/Warnings";
import { loud } from "../warnings/words";
import { type BulkKind, type BulkRequest, KINDS } from "./kinds";
import type { Step } from "./steps";
import { tally, useBulkRun } from "./useBulkRun";

const MEANINGS: Record<BulkKind, string> = {
  stop: "Their work ends now. You can start each of them again.",
  archive: "They leave the list and the board. You can restore them from Archived.",
  restore: "They come back to the list and the board.",
  assign: "A task that is waiting for an agent starts once it has one.",
  merge: "Each is checked, merged and marked done in turn. One that fails changes nothing.",
};

const STATES: Record<Step["state"], Badge> = {
  ready: { label: "Ready", icon: Circle, tone: "neutral" },
  working: { label: "Working", icon: LoaderCircle, tone: "accent" },
  done: { label: "Done", icon: CircleCheck, tone: "success" },
  skipped: { label: "Skipped", icon: CircleMinus, tone: "neutral" },
  refused: { label: "Refused", icon: CircleX, tone: "danger" },
};

const ACCOUNT_ORDER: Step["state"][] = ["refused", "skipped", "done"];

/** Lists what will happen to each task, does it, and then says what became of each. */
export function BulkDialog({ onClose, ...request }: BulkRequest & { onClose: () => void }): ReactNode {
  const { kind, tasks } = request;
  const { steps, phase, start, skipRest } = useBulkRun(request, onClose);
  const [agent, setAgent] = useState<string>();
  const confirm = useRef<HTMLButtonElement>(null);
  const { verb, done } = KINDS[kind];
  const ready = steps?.filter(({ state }) => state === "ready").length;
  // Among many, what needs the user must not be below the fold.
  const listed =
    phase === "over"
      ? steps?.toSorted((a, b) => ACCOUNT_ORDER.indexOf(a.state) - ACCOUNT_ORDER.indexOf(b.state))
      : steps;
  const canStart = !!ready && (kind !== "assign" || agent !== undefined);
  return (
    <Modal
      title={steps && phase === "over" ? tally(kind, steps) : `${verb} ${count(tasks.length, "task")}`}
      wide
      initialFocus={kind === "assign" ? undefined : () => confirm.current}
      onClose={onClose}
    >
      <div className="modal-form">
        <div className="modal-body bulk">
          <p role="status">
            {phase === "over" && steps?.some(({ state }) => state !== "done")
              ? "Tasks that were refused or skipped are unchanged."
              : MEANINGS[kind]}
          </p>
          {kind === "assign" && phase === "asking" && <AssignTo value={agent} onChange={setAgent} />}
          <ul className="bulk-steps" aria-label="Selected tasks" aria-busy={!steps}>
            {!steps && <li className="faint">Reading the tasks…</li>}
            {listed?.map((step) => (
              <StepRow key={step.id} step={step} done={done} />
            ))}
          </ul>
        </div>
        <footer>
          {phase === "asking" && <Button onClick={onClose}>Cancel</Button>}
          {phase === "working" && <Button onClick={skipRest}>Skip the rest</Button>}
          <Button
            ref={confirm}
            variant={phase === "asking" && ready !== 0 ? "primary" : "plain"}
            held={phase === "working" || (phase === "asking" && !canStart)}
            data-unready={phase === "asking" && !canStart}
            aria-busy={phase === "working"}
            onClick={phase === "over" ? onClose : () => start(agent || null)}
          >
            {phase === "over"
              ? "Done"
              : phase === "asking" && ready
                ? `${verb} ${count(ready, "task")}`
                : verb}
          </Button>
        </footer>
      </div>
    </Modal>
  );
}

function AssignTo({ value, onChange }: { value?: string; onChange: (name: string) => void }): ReactNode {
  const teams = useRead("ListTeams", {}).data ?? [];
  const options = [
    ...useAgents().map(({ name, model }) => ({ value: name, label: name, hint: model ?? "" })),
    ...teams.map(({ name }) => ({ value: name, label: name, hint: "Team" })),
    { value: "", label: "Unassigned" },
  ];
  return (
    <Field label="Assign to">
      {(id) => (
        <Picker
          id={id}
          label="Assign to"
          value={value ?? "Choose an agent or a team"}
          options={options}
          onChange={onChange}
        />
      )}
    </Field>
  );
}

function StepRow({
  step: { id, task, changes, state, note, output },
  done,
}: {
  step: Step;
  done: string;
}): ReactNode {
  const badge = STATES[state];
  return (
    <li aria-label={id} data-state={state}>
      <Mark badge={badge} />
      <div className="grow">
        <div className="row">
          <button
            type="button"
            className="link figure"
            title="Open the task"
            onClick={() => go({ view: "task", task: id, changes: !!changes })}
          >
            {id}
          </button>
          <span className="grow truncate">{task?.title}</span>
          {state !== "ready" && <span data-tone={badge.tone}>{state === "done" ? done : badge.label}</span>}
        </div>
        {note && (
          <p className="bulk-note selectable">
            <Sentence text={note} />
          </p>
        )}
        {output && (
          // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
          <pre className="bulk-output selectable" tabIndex={0}>
            {output}
          </pre>
        )}
        {changes && task && state === "ready" && <Warnings of={loud(task.warnings)} />}
      </div>
    </li>
  );
}
