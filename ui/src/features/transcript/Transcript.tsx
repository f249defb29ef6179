import { ArrowDownUp, ScrollText } from "lucide-react";
import type { ReactNode } from "react";
import type { Run } from "../../api/generated";
import { Button } from "../../kit/Button";
import { CopyButton } from "../../kit/Copy";
import { Clock, Cost } from "../../kit/figures";
import { MarkedLabel } from "../../kit/Mark";
import { Empty } from "../../kit/Page";
import { ProblemNote } from "../../kit/ProblemNote";
import { savedText, useStore } from "../../lib/store";
import { isActive, runLook } from "../runs/looks";
import { plainTranscript } from "./plain";
import { Rows } from "./Rows";
import { useFeed } from "./useFeed";
import "./transcript.css";

const order = savedText("transcript-order");

export function Transcript({ run, number }: { run: Run; number: number }): ReactNode {
  const live = useFeed(run.id, 250);
  const newestFirst = useStore(order) === "newest";
  return (
    <section className="transcript" aria-label="Transcript">
      <header className="task-column">
        <span className="strong figure">Run {number}</span>
        <MarkedLabel look={runLook(run)} />
        <span className="grow truncate faint">
          {[run.agent, ...run.models.map(({ model }) => model)].join(" · ")} ·{" "}
          <Clock time={run.started_at ?? run.created_at} />
        </span>
        <Cost of={run} hideZero />
        <Button
          variant="quiet"
          small
          icon={ArrowDownUp}
          aria-pressed={newestFirst}
          onClick={() => order.set(newestFirst ? "" : "newest")}
        >
          Newest first
        </Button>
        <CopyButton label="Copy the transcript" text={() => plainTranscript(run.id)} />
      </header>
      <ProblemNote problem={live.problem} />
      {live.rows.length > 0 && (
        <Rows key={String(newestFirst)} run={run} live={live} newestFirst={newestFirst} />
      )}
      {live.loaded && live.rows.length === 0 && (
        <Empty
          icon={ScrollText}
          title={isActive(run) ? "Nothing yet" : "This run left no transcript"}
          next={
            isActive(run)
              ? "What the agent says and does appears here as it happens."
              : (run.error ?? "It ended before the agent started.")
          }
        />
      )}
    </section>
  );
}
