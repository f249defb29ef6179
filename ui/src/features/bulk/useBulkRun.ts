import { useEffect, useRef, useState } from "react";
import type { Problem } from "../../api/generated";
import { announce, announceProblem } from "../../app/Toast";
import { count } from "../../lib/format";
import { deselect } from "../tasks/selection";
import { type BulkKind, type BulkRequest, KINDS } from "./kinds";
import { carryOut, prepare, type Step } from "./steps";

type Phase = "asking" | "working" | "over";

type BulkRun = {
  /** Undefined while the tasks are being read. */
  steps: Step[] | undefined;
  phase: Phase;
  start: (agent: string | null) => void;
  /** Lets the present task finish, and leaves the rest as they are. */
  skipRest: () => void;
};

export function tally(kind: BulkKind, steps: Step[]): string {
  const done = steps.filter(({ state }) => state === "done").length;
  const share = done < steps.length ? `${done} of ` : "";
  return `${KINDS[kind].done} ${share}${count(steps.length, "task")}`;
}

function account(kind: BulkKind, steps: Step[]): Problem {
  const lines = steps.filter(({ note }) => note).map(({ id, note }) => `${id}: ${note}`);
  return { code: "refused", message: [`${tally(kind, steps)}.`, ...lines].join("\n"), advice: "" };
}

/**
 * Takes the tasks one at a time. If there is nothing to tell about any of them it calls `onDone`. The work goes on
 * after its dialog has closed, and the account is then given in a toast.
 */
export function useBulkRun({ kind, tasks }: BulkRequest, onDone: () => void): BulkRun {
  const [steps, setSteps] = useState<Step[]>();
  const [phase, setPhase] = useState<Phase>("asking");
  const isOpen = useRef(false);
  const isStarted = useRef(false);
  const isCalledOff = useRef(false);
  useEffect(() => {
    isOpen.current = true;
    void Promise.all(tasks.map((task) => prepare(kind, task))).then(setSteps);
    return () => {
      isOpen.current = false;
    };
  }, [kind, tasks]);

  const run = async (planned: Step[], agent: string | null): Promise<void> => {
    let now = planned;
    for (const [index, step] of planned.entries()) {
      if (step.state !== "ready") continue;
      setSteps(now.with(index, { ...step, state: "working" }));
      const outcome: Step = isCalledOff.current
        ? { ...step, state: "skipped", note: "You skipped it." }
        : await carryOut(kind, step, agent);
      now = now.with(index, outcome);
      if (outcome.state === "done") deselect([step.id]);
    }
    setSteps(now);
    setPhase("over");
    if (now.every(({ state, note }) => state === "done" && !note)) {
      announce(`${tally(kind, now)}.`);
      if (isOpen.current) onDone();
    } else if (!isOpen.current) announceProblem(account(kind, now));
  };
  return {
    steps,
    phase,
    start: (agent) => {
      if (!steps || isStarted.current) return;
      isStarted.current = true;
      setPhase("working");
      void run(steps, agent);
    },
    skipRest: () => {
      isCalledOff.current = true;
    },
  };
}
