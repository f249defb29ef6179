import { Popover } from "@base-ui/react/popover";
import { type ReactNode, useState } from "react";
import type { Run } from "../../api/generated";
import { go } from "../../app/route";
import { Mark, MarkedLabel } from "../../kit/Mark";
import { isActive, isWorking, runBadge, TRIGGERS } from "../runs/badges";
import { RunTime } from "../runs/RunRow";

/** Names who is working, and lists the active runs when it is pointed at or reached with Tab. */
export function LivePill({ runs }: { runs: Run[] }): ReactNode {
  const [open, setOpen] = useState(false);
  const active = runs.filter(isActive);
  const first = active.find(isWorking) ?? active[0];
  if (!first) return null;
  const badge = runBadge(first);
  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Popover.Trigger
        className="live-pill"
        data-tone={badge.tone}
        openOnHover
        delay={150}
        onKeyUp={({ key }) => key === "Tab" && setOpen(true)}
      >
        <Mark badge={badge} />
        <span className="truncate">
          {first.agent} is {badge.label.toLowerCase()}
        </span>
        <RunTime run={first} />
        {active.length > 1 && <span>+{active.length - 1}</span>}
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Positioner className="popup-layer" align="end" sideOffset={6}>
          <Popover.Popup className="popup" aria-label="Active runs" initialFocus={false}>
            {active.map((run) => (
              <Popover.Close
                key={run.id}
                className="popup-item"
                onClick={() => go({ view: "task", task: run.task, run: run.id })}
              >
                <MarkedLabel badge={runBadge(run)} />
                <span className="muted truncate">
                  {run.agent} · {TRIGGERS[run.trigger]}
                </span>
                <span className="grow" />
                <span className="faint">
                  <RunTime run={run} />
                </span>
              </Popover.Close>
            ))}
          </Popover.Popup>
        </Popover.Positioner>
      </Popover.Portal>
    </Popover.Root>
  );
}
