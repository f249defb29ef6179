import type { CSSProperties, ReactNode } from "react";
import type { Span, SpanKind, TimelineRun } from "../../api/generated";
import { Cost } from "../../kit/figures";
import { Mark } from "../../kit/Mark";
import { count, DAY, duration, fullTime, MINUTE, SECOND } from "../../lib/format";
import { useNow } from "../../lib/useNow";
import { inZone } from "../../lib/zone";
import { runBadge, TRIGGERS } from "../runs/badges";
import { RunTime } from "../runs/RunRow";
import { type Interval, layOut, place, ticks } from "./axis";

const KINDS: Record<SpanKind, string> = {
  queue: "Queued",
  wait: "Waiting",
  work: "Working",
  gate: "At a gate",
};

/** As a share of the axis, enough for a label in the narrowest window. */
const TICK_GAP = 0.15;
const TO_SECONDS = inZone({ timeStyle: "medium" });
const TO_MINUTES = inZone({ timeStyle: "short" });
const WITH_DAY = inZone({ weekday: "short", hour: "numeric", minute: "2-digit" });

const percent = (share: number): string => `${share * 100}%`;

type Props = { runs: TimelineRun[]; colourOf: (agent: string) => string; onOpen: (run: TimelineRun) => void };

/** A lane for each run, on one time axis. */
export function Lanes({ runs, colourOf, onOpen }: Props): ReactNode {
  const now = useNow(SECOND);
  const interval = ({ from, to }: Pick<Span, "from" | "to">): Interval => ({
    from: Date.parse(from),
    to: to ? Date.parse(to) : Math.max(now, Date.parse(from)),
  });
  const life = ({ created_at, finished_at, spans }: TimelineRun): Interval =>
    interval({
      from: created_at,
      to: spans.at(-1)?.to === undefined ? finished_at : (spans.at(-1)?.to ?? null),
    });
  const lives = runs.map(life);
  const whole = {
    from: Math.min(...lives.map(({ from }) => from)),
    to: Math.max(...lives.map(({ to }) => to)),
  };
  const spans = runs.flatMap((run) => run.spans);
  const axis = layOut(whole, spans.filter(({ kind }) => kind === "work").map(interval));
  const { times, step } = ticks(axis, TICK_GAP);
  const tick = whole.to - whole.from > DAY / 2 ? WITH_DAY : step < MINUTE ? TO_SECONDS : TO_MINUTES;
  const across = ({ from, to }: Interval): CSSProperties => ({
    left: percent(place(axis, from)),
    width: percent(Math.max(place(axis, to) - place(axis, from), 0)),
  });
  const length = (some: Span[]): string =>
    duration(some.map(interval).reduce((sum, { from, to }) => sum + to - from, 0));
  const told = (span: Span): string => `${span.label} for ${length([span])}`;
  const numbers = new Map(runs.map(({ id }, index) => [id, index]));

  return (
    <section className="card lanes" aria-label="Runs over time">
      <div className="lanes-axis figure" aria-hidden>
        {times.map((time) => (
          <span key={time} style={{ left: percent(place(axis, time)) }}>
            {tick(time)}
          </span>
        ))}
      </div>
      <div className="lanes-body">
        <div className="lanes-grid">
          {times.map((time) => (
            <i key={time} style={{ left: percent(place(axis, time)) }} />
          ))}
          {axis.map((part) => part.shortened && <b key={part.from} style={across(part)} />)}
          {runs.map(({ id, follows }, index) => {
            const earlier = numbers.get(follows ?? "") ?? -1;
            const [before, after] = [lives[earlier], lives[index]];
            const rows = { "--from": earlier, "--to": index } as CSSProperties;
            return (
              before &&
              after && <u key={id} style={{ ...across({ from: before.to, to: after.from }), ...rows }} />
            );
          })}
        </div>
        <ol>
          {runs.map((run, index) => {
            const earlier = numbers.get(run.follows ?? "");
            const why = TRIGGERS[run.trigger] + (earlier === undefined ? "" : ` of ${earlier + 1}`);
            const badge = runBadge(run);
            return (
              <li key={run.id}>
                <button type="button" className="lane" onClick={() => onOpen(run)}>
                  <span
                    className="lane-name"
                    title={[badge.label, run.failure_title].filter(Boolean).join(": ")}
                  >
                    <Mark badge={badge} />
                    <span className="figure faint">{index + 1}</span>
                    <span className="truncate">
                      {run.agent} <span className="faint">{why}</span>
                    </span>
                  </span>
                  <span
                    className="lane-track"
                    data-state={run.state}
                    style={{ "--work": colourOf(run.agent) } as CSSProperties}
                  >
                    {run.spans.map((span) => (
                      <span
                        key={span.from + span.cause}
                        className="span"
                        data-kind={span.kind}
                        data-cause={span.cause}
                        title={`${told(span)}, from ${fullTime(span.from)}`}
                        style={across(interval(span))}
                      />
                    ))}
                  </span>
                  <span className="unseen">{[badge.label, ...run.spans.map(told)].join(", ")}</span>
                  {run.state === "deferred" ? <RunTime run={run} /> : <Cost of={run} hideZero />}
                </button>
              </li>
            );
          })}
        </ol>
      </div>
      <ul className="lanes-legend">
        {(Object.keys(KINDS) as SpanKind[]).map((kind) => {
          const some = spans.filter((span) => span.kind === kind);
          return (
            <li key={kind} className="marked">
              <span className="span" data-kind={kind} />
              {KINDS[kind]}{" "}
              {some.length > 0 && kind !== "work" && <span className="figure">{length(some)}</span>}
            </li>
          );
        })}
        {runs.some(({ state }) => state === "failed") && (
          <li className="marked" data-state="failed">
            <span className="span" data-kind="work" /> Failed
          </li>
        )}
        <Lulls count={axis.filter(({ shortened }) => shortened).length} />
      </ul>
    </section>
  );
}

function Lulls({ count: lulls }: { count: number }): ReactNode {
  return (
    lulls > 0 && (
      <li className="marked lanes-lulls">
        <b /> {count(lulls, "long gap")} shortened
      </li>
    )
  );
}
