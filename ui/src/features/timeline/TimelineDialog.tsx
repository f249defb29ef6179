import { ChartGantt } from "lucide-react";
import { type ReactNode, useRef } from "react";
import type { Run, Task, Timeline } from "../../api/generated";
import { useRead } from "../../api/read";
import { go } from "../../app/route";
import { Modal } from "../../kit/Modal";
import { Empty } from "../../kit/Page";
import { ProblemNote } from "../../kit/ProblemNote";
import { Figures } from "../usage/Figures";
import { colours } from "../usage/series";
import { UsageTable } from "../usage/UsageTable";
import { CostChart } from "./CostChart";
import { Lanes } from "./Lanes";
import "./timeline.css";

export function TimelineDialog({ task, onClose }: { task: Task; onClose: () => void }): ReactNode {
  const { data: timeline, error } = useRead("GetTimeline", { task: task.id });
  const body = useRef<HTMLDivElement>(null);
  const open = (run: Run): void => {
    onClose();
    go({ view: "task", task: task.id, run: run.id });
  };
  if (!timeline && !error) return null;
  return (
    <Modal
      title={`Timeline of ${task.id}: ${task.title}`}
      wide="full"
      onClose={onClose}
      initialFocus={() => body.current}
    >
      <div className="modal-body timeline" ref={body} tabIndex={-1}>
        <ProblemNote problem={error} />
        {timeline?.runs.length === 0 && (
          <Empty
            icon={ChartGantt}
            title="No runs yet"
            next="Start the task, and see here where its time and money go."
          />
        )}
        {timeline && timeline.runs.length > 0 && <Story timeline={timeline} onOpen={open} />}
      </div>
    </Modal>
  );
}

function Story({ timeline, onOpen }: { timeline: Timeline; onOpen: (run: Run) => void }): ReactNode {
  const { runs, total, by_agent, by_model, failed, cancelled } = timeline;
  const colourOf = colours(by_agent);
  return (
    <>
      <Figures total={total} note={`${failed} failed, ${cancelled} cancelled`} />
      <Lanes runs={runs} colourOf={colourOf} onOpen={onOpen} />
      {!!total.cost_usd && <CostChart runs={runs} colourOf={colourOf} onOpen={onOpen} />}
      <div className="timeline-tables">
        {by_agent.length > 0 && <UsageTable brief by="agent" rows={by_agent} colourOf={colourOf} />}
        {by_model.length > 0 && <UsageTable brief by="model" rows={by_model} />}
      </div>
    </>
  );
}
