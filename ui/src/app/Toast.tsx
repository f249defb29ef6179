import type { ReactNode } from "react";
import { ProblemNote } from "../kit/ProblemNote";
import { createStore, useStore } from "../lib/store";

const refusal = createStore<unknown>(null);

/** For work chosen from a menu, which is gone by the time a refusal comes. */
export function attempt(work: () => Promise<unknown>): void {
  refusal.set(null);
  work().catch(refusal.set);
}

export function Toast(): ReactNode {
  const problem = useStore(refusal);
  if (!problem) return null;
  return (
    <div className="toast">
      <ProblemNote problem={problem} onDismiss={() => refusal.set(null)} />
    </div>
  );
}
