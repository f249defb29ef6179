import { CircleAlert, X } from "lucide-react";
import type { ReactNode } from "react";
import { asProblem } from "../api/problem";
import { IconButton } from "./Button";
import { Sentence } from "./Sentence";
import "./problem.css";

/** A cause and what to do about it. Shows nothing while there is no problem. */
export function ProblemNote({ problem, onDismiss }: { problem: unknown; onDismiss?: () => void }): ReactNode {
  if (!problem) return null;
  const { message, advice } = asProblem(problem);
  // Any further lines are a program's output, such as a hook's.
  const [cause = "", ...output] = message.split("\n");
  return (
    <div className="problem selectable" role="alert">
      <CircleAlert data-tone="danger" />
      <p>
        <Sentence text={cause} /> {output.length > 0 && <samp className="mono">{output.join("\n")} </samp>}
        <span className="muted">
          <Sentence text={advice} />
        </span>
      </p>
      {onDismiss && <IconButton icon={X} label="Dismiss" small onClick={onDismiss} />}
    </div>
  );
}
