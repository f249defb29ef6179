import { type ReactNode, useState } from "react";
import { count } from "../lib/format";
import { Button } from "./Button";
import "./text.css";

const STEP_CHARS = 100_000;

/** Plain text of any length. Laying out megabytes at once would freeze the window, so it comes in steps. */
export function LongText({ text, scrolls }: { text: string; scrolls?: boolean }): ReactNode {
  const [shown, setShown] = useState(STEP_CHARS);
  return (
    <div className="long-text selectable" tabIndex={scrolls ? 0 : undefined}>
      {text.slice(0, shown)}
      {text.length > shown && (
        <div>
          <Button small onClick={() => setShown(shown * 2)}>
            Show more ({count(text.length - shown, "character")} left)
          </Button>
        </div>
      )}
    </div>
  );
}
