import type { CSSProperties, ReactNode } from "react";
import type { RunState, Span, SpanKind, Time } from "../../api/generated";
import { type Badge, Mark } from "../../kit/Mark";
import { count, DAY, duration, fullTime, MINUTE } from "../../lib/format";
import { inZone } from "../../lib/zone";
import { type Interval, layOut, place, ticks } from "./axis";
import "./timeline.css";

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

export type Lane = {
  key: string;
  badge: Badge;
  number: ReactNode;
  name: ReactNode;
  title: string;
  spans: Span[];
  state?: RunState;
  colour?: string;
  /** When its work landed on a batch's branch. */
  landings?: Time[];
  /** The earlier lane that it repeats, and the time between the two. */
  follows?: Interval & { lane: number };
  /** It stands after the track. */
  end: ReactNode;
  onOpen: () => void;
};

/** One that has not ended lasts until `now`. */
export function intervalOf({ from, to }: Pick<Span, "from" | "to">, now: number): Interval {
  return { from: Date.parse(from), to: to ? Date.parse(to) : Math.max(now, Date.parse(from)) };
}

type Props = { label: string; whole: Interval; now: number; lanes: Lane[] };

/** Draws lanes of work and waits on one time axis. */
export function LaneChart({ label, whole, now, lanes }: Props): ReactNode {
  const interval = (span: Span): Interval => intervalOf(span, now);
  const spans = lanes.flatMap((lane) => lane.spans);
  const axis = layOut(whole, spans.filter(({ kind }) => kind === "work").map(interval));
  const { times, step } = ticks(axis, TICK_GAP);
  const tick = whole.to - whole.from > DAY / 2 ? WITH_DAY : step < MINUTE ? TO_SECONDS : TO_MINUTES;
  const at = (time: number): CSSProperties => ({ left: percent(place(axis, time)) });
  const across = ({ from, to }: Interval): CSSProperties => ({
    ...at(from),
    width: percent(Math.max(place(axis, to) - place(axis, from), 0)),
  });
  const length = (some: Span[]): string =>
    duration(some.map(interval).reduce((sum, { from, to }) => sum + to - from, 0));
  const told = (span: Span): string => `${span.label} for ${length([span])}`;
  const lulls = axis.filter(({ shortened }) => shortened);

  return (
    <section className="card lanes" aria-label={label}>
      <div className="lanes-axis figure" aria-hidden>
        {times.map((time) => (
          <span key={time} style={at(time)}>
            {tick(time)}
          </span>
        ))}
      </div>
      <div className="lanes-body">
        <div className="lanes-grid">
          {times.map((time) => (
            <i key={time} style={at(time)} />
          ))}
          {lulls.map((part) => (
            <b key={part.from} style={across(part)} />
          ))}
          {lanes.map(({ key, follows }, index) => {
            const rows = { "--from": follows?.lane, "--to": index } as CSSProperties;
            return follows && <u key={key} style={{ ...across(follows), ...rows }} />;
          })}
        </div>
        <ol>
          {lanes.map((lane) => (
            <li key={lane.key}>
              <button type="button" className="lane" onClick={lane.onOpen}>
                <span className="lane-name" title={lane.title}>
                  <Mark badge={lane.badge} />
                  <span className="figure faint">{lane.number}</span>
                  <span className="truncate">{lane.name}</span>
                </span>
                <span
                  className="lane-track"
                  data-state={lane.state}
                  style={{ "--work": lane.colour } as CSSProperties}
                >
                  {lane.spans.map((span) => (
                    <span
                      key={span.from + span.cause + span.to}
                      className="span"
                      data-kind={span.kind}
                      data-cause={span.cause}
                      title={`${told(span)}, from ${fullTime(span.from)}`}
                      style={across(interval(span))}
                    />
                  ))}
                  {lane.landings?.map((time) => (
                    <span
                      key={time}
                      className="lane-landing"
                      title={`Landed at ${fullTime(time)}`}
                      style={at(Date.parse(time))}
                    />
                  ))}
                </span>
                <span className="unseen">{[lane.badge.label, ...lane.spans.map(told)].join(", ")}</span>
                {lane.end}
              </button>
            </li>
          ))}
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
        {lanes.some(({ state }) => state === "failed") && (
          <li className="marked" data-state="failed">
            <span className="span" data-kind="work" /> Failed
          </li>
        )}
        {lanes.some(({ landings }) => landings?.length) && (
          <li className="marked">
            <span className="lane-landing" /> Landed
          </li>
        )}
        {lulls.length > 0 && (
          <li className="marked lanes-lulls">
            <b /> {count(lulls.length, "long gap")} shortened
          </li>
        )}
      </ul>
    </section>
  );
}
