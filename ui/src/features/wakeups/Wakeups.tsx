import { AlarmClock, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Wakeup } from "../../api/generated";
import { command } from "../../api/host";
import { attempt } from "../../app/Toast";
import { IconButton } from "../../kit/Button";
import { Clock, Countdown } from "../../kit/figures";
import { Sentence } from "../../kit/Sentence";
import { count } from "../../lib/format";
import "./wakeups.css";

/** What will start the task later. It ends the thread, as it is what comes next. */
export function Wakeups({ of: wakeups }: { of: Wakeup[] }): ReactNode {
  if (wakeups.length === 0) return null;
  return (
    <ul className="card wakeups" aria-label="Wake-ups">
      {wakeups.map(({ id, words, note, agent, times_left, last_try, next_at, expires_at }) => (
        <li key={id} className="card-row">
          <AlarmClock className="faint" />
          <div className="grow selectable">
            <p>
              Wakes <Sentence text={words} />
            </p>
            {note && <p className="muted long-text">{note}</p>}
            {last_try && <p className="muted">{last_try}</p>}
            <p className="wakeup-facts">
              Set by {agent ?? "you"}
              {times_left > 1 && ` · ${count(times_left, "time")} left`}
              {next_at ? (
                <>
                  {" "}
                  · next at <Clock time={next_at} />, <Countdown to={next_at} />
                </>
              ) : (
                <>
                  {" "}
                  · expires <Clock time={expires_at} />
                </>
              )}
            </p>
          </div>
          <IconButton
            icon={X}
            small
            label={`Remove the wake-up ${words}`}
            onClick={() => attempt(() => command("RemoveWakeup", { wakeup: id }))}
          />
        </li>
      ))}
    </ul>
  );
}
