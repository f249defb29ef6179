import type { ReactNode } from "react";
import { Input } from "../../kit/fields";
import { Clock, Countdown } from "../../kit/figures";
import { useStartTime, WHEN_EXAMPLES } from "./when";

/** A typed time, read back as it was understood. WebKitGTK's own date field has no picker for the hour. */
export function StartTime({ text, onText }: { text: string; onText: (text: string) => void }): ReactNode {
  const time = useStartTime(text);
  return (
    <div className="new-task-when">
      <Input aria-label="Start time" placeholder="When?" value={text} onText={onText} />
      {time ? (
        <span className="muted">
          Starts at <Clock time={time} />, <Countdown to={time} />
        </span>
      ) : (
        <span className="faint">Like {WHEN_EXAMPLES}</span>
      )}
    </div>
  );
}
