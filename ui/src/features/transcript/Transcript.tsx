import { ArrowDownUp, Download, ScrollText, Search } from "lucide-react";
import type { ReactNode } from "react";
import type { Run } from "../../api/generated";
import { exportTranscript, transcriptText } from "../../api/host";
import { useCommands } from "../../app/commands";
import { announceSaved, attempt } from "../../app/Toast";
import { Button, IconButton } from "../../kit/Button";
import { CopyButton } from "../../kit/Copy";
import { Clock, Cost } from "../../kit/figures";
import { MarkedLabel } from "../../kit/Mark";
import { Empty } from "../../kit/Page";
import { ProblemNote } from "../../kit/ProblemNote";
import { hint } from "../../lib/shortcuts";
import { savedText, useStore } from "../../lib/store";
import { type Find, FindBar, useSteps } from "../find/FindBar";
import { isActive, runBadge } from "../runs/badges";
import { useTranscriptPlace } from "./place";
import { Rows } from "./Rows";
import { useFeed } from "./useFeed";
import { useMatches } from "./useMatches";
import "./transcript.css";

const order = savedText("transcript-order");

type Props = { run: Run; number: number; find: Find | undefined; onFind: () => void };

export function Transcript({ run, number, find, onFind }: Props): ReactNode {
  const live = useFeed(run.id, 250);
  const newestFirst = useStore(order) === "newest";
  const { matches, problem } = useMatches(run.id, find?.text ?? "");
  const events = (newestFirst ? matches?.events.toReversed() : matches?.events) ?? [];
  const steps = useSteps(find?.text, events);
  const seq = events[steps.index];
  const place = useTranscriptPlace(run.id, !!find?.text);
  const hit = place && { ...place, text: place.words, events: [place.seq], isHit: true };
  const name = `${run.task}-run-${number}.txt`;
  const save = (): void => attempt(() => exportTranscript(run.id, name).then(announceSaved));
  useCommands(run.task, [{ label: "Export the transcript…", icon: Download, onSelect: save }]);
  return (
    <section className="transcript" aria-label="Transcript">
      <header className="task-column">
        <span className="strong figure">Run {number}</span>
        <MarkedLabel badge={runBadge(run)} />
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
        <span className="transcript-tools">
          <IconButton
            icon={Search}
            small
            label="Search the transcript"
            title={hint("Search", "find")}
            onClick={onFind}
          />
          <CopyButton label="Copy the transcript" text={() => transcriptText(run.id)} />
          <IconButton icon={Download} small label="Export the transcript" onClick={save} />
        </span>
      </header>
      {find && (
        <FindBar
          find={find}
          label="Find in the whole run"
          total={matches?.events.length}
          suffix={matches?.more ? "+ events" : events.length === 1 ? " event" : " events"}
          steps={steps}
        />
      )}
      <ProblemNote problem={live.problem ?? problem} />
      {live.rows.length > 0 && (
        <Rows
          key={String(newestFirst)}
          run={run}
          live={live}
          newestFirst={newestFirst}
          sought={hit ?? (find && seq ? { text: find.text, seq, events, visit: steps.visit } : undefined)}
        />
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
