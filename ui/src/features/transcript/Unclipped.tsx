import { type ReactNode, useState } from "react";
import { useAction } from "../../api/action";
import type { Event, RunId } from "../../api/generated";
import { query } from "../../api/host";
import { Button } from "../../kit/Button";
import { ProblemNote } from "../../kit/ProblemNote";

type Props<E extends Event> = { run: RunId; event: E; children: (event: E) => ReactNode };

/** Shows an event as it was paged in and, if that was shortened, offers the whole of it. */
export function Unclipped<E extends Event>({ run, event, children }: Props<E>): ReactNode {
  const [whole, setWhole] = useState<E>();
  const action = useAction();
  const load = async (): Promise<void> => {
    const [found] = await query("GetTranscript", { run, after: event.seq - 1, limit: 1 });
    setWhole(found as E | undefined);
  };
  return (
    <>
      {children(whole ?? event)}
      {event.clipped && !whole && (
        <div className="entry-more">
          <Button small onClick={() => action.run(load)}>
            Show all
          </Button>
        </div>
      )}
      <ProblemNote problem={action.problem} />
    </>
  );
}
