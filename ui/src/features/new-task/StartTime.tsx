import type { ReactNode } from "react";
import { Input } from "../../kit/fields";
import { Clock, Countdown } from "../../kit/figures";
import { parseWhen, WHEN_EXAMPLES } from "./when";

/** A typed time, read back as it was understood. WebKitGTK's own date field has no picker for the hour. */
export function StartTime({ text, onText }: { text: string; onText: (text: string) => void }): ReactNode {
  const time = parseWhen(text, new Date())?.toISOString();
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
