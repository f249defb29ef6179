import type { ReactNode } from "react";
import type { BatchProgress } from "../../api/generated";
import "./batch.css";

const PARTS = [
  { part: "landed", words: "landed", tone: "success" },
  { part: "stuck", words: "held up", tone: "warning" },
  { part: "moving", words: "under way", tone: "accent" },
  { part: "dropped", words: "dropped", tone: "neutral" },
] as const;

export function ProgressBar({ of }: { of: BatchProgress }): ReactNode {
  const parts = PARTS.filter(({ part }) => of[part] > 0);
  const label = parts.map(({ part, words }) => `${of[part]} ${words}`).join(", ") || "No items";
  return (
    <span className="batch-bar" role="img" aria-label={label} title={label}>
      {parts.map(({ part, tone }) => (
        <span key={part} data-tone={tone} style={{ flexGrow: of[part] }} />
      ))}
    </span>
  );
}
