import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { ProblemNote } from "../kit/ProblemNote";
import { createStore, useStore } from "../lib/store";

const NEWS_MS = 5000;

const toast = createStore<{ problem: unknown } | { news: string } | null>(null);

/** For work chosen from a menu, which is gone by the time a refusal comes. */
export function attempt(work: () => Promise<unknown>): void {
  toast.set(null);
  work().catch(announceProblem);
}

export function announceProblem(problem: unknown): void {
  toast.set({ problem });
}

/** For work that leaves nothing on screen to show that it was done. */
export function announce(news: string): void {
  const shown = { news };
  toast.set(shown);
  setTimeout(() => toast.get() === shown && toast.set(null), NEWS_MS);
}

export function announceSaved(path: string | null): void {
  if (path) announce(`Saved as ${path}`);
}

export function Toast(): ReactNode {
  const shown = useStore(toast);
  return (
    <div className="toast" role="status">
      {shown && "problem" in shown && (
        <ProblemNote problem={shown.problem} onDismiss={() => toast.set(null)} />
      )}
      {shown && "news" in shown && (
        <p className="row selectable">
          <Check data-tone="success" />
          {shown.news}
        </p>
      )}
    </div>
  );
}
