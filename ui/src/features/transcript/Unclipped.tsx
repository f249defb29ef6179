import { type Context, createContext, type ReactNode, use, useState } from "react";
import type { Event, RunId } from "../../api/generated";
import { useRead } from "../../api/read";
import { Button } from "../../kit/Button";
import { ProblemNote } from "../../kit/ProblemNote";

/** The `seq` of the match that a search is on. It may be in the part that was left out. */
export const SoughtEvent: Context<number | undefined> = createContext<number | undefined>(undefined);

type Props<E extends Event> = { run: RunId; event: E; children: (event: E) => ReactNode };

/** Shows an event as it was paged in and, if that was shortened, offers the whole of it. */
export function Unclipped<E extends Event>({ run, event, children }: Props<E>): ReactNode {
  const [asked, setAsked] = useState(false);
  const off = !event.clipped || !(asked || use(SoughtEvent) === event.seq);
  const { data, error } = useRead(
    "GetTranscript",
    { run, after: event.seq - 1, limit: 1 },
    { off, brief: true },
  );
  const whole = data?.[0] as E | undefined;
  return (
    <>
      {children(whole ?? event)}
      {event.clipped && !whole && (
        <div className="entry-more">
          <Button small onClick={() => setAsked(true)}>
            Show all
          </Button>
        </div>
      )}
      <ProblemNote problem={error} />
    </>
  );
}
