import type { ReactNode } from "react";
import type { Spend, Time } from "../api/generated";
import { A_GUESS, AT_LEAST, ago, amount, clock, duration, fullTime, MINUTE, SECOND } from "../lib/format";
import { useClock } from "../lib/useNow";

/** With `hideZero`, nothing is shown until something has been spent. */
export function Cost({ of, hideZero }: { of: Spend; hideZero?: boolean }): ReactNode {
  if (hideZero && of.cost_usd === 0) return null;
  const title = of.cost_guessed
    ? "A model has no price, so it counts as the dearest mainstream one. Add its price in Settings."
    : `An estimate${of.cost_at_least ? ". Some usage was not reported." : ""}`;
  return (
    <span className="figure" title={title}>
      {of.cost_at_least && !of.cost_guessed && <span className="qualifier">{AT_LEAST}</span>}
      {amount(of)}
      {of.cost_guessed && <span className="qualifier">{A_GUESS}</span>}
    </span>
  );
}

function Moment({ time, format }: { time: Time; format: (time: Time, now: number) => string }): ReactNode {
  // The tooltip is made on demand, since the first date takes WebKit 20 ms to format.
  return (
    <time
      className="figure"
      dateTime={time}
      onPointerEnter={({ currentTarget }) => currentTarget.setAttribute("title", fullTime(time))}
    >
      {useClock(MINUTE / 2, (now) => format(time, now))}
    </time>
  );
}

export function Ago({ time }: { time: Time }): ReactNode {
  return <Moment time={time} format={ago} />;
}

export function Clock({ time }: { time: Time }): ReactNode {
  return <Moment time={time} format={clock} />;
}

export function Elapsed({ since, plusMs = 0 }: { since: Time; plusMs?: number }): ReactNode {
  const text = useClock(SECOND, (now) => duration(now - Date.parse(since) + plusMs));
  return <span className="figure">{text}</span>;
}

/** Seconds would only flicker in a long wait. */
function countdown(leftMs: number): string {
  if (leftMs < SECOND) return "now";
  return `in ${duration(leftMs > 5 * MINUTE ? Math.round(leftMs / MINUTE) * MINUTE : leftMs)}`;
}

export function Countdown({ to }: { to: Time }): ReactNode {
  const end = Date.parse(to);
  const isNear = end >= Date.now() + SECOND && end < Date.now() + 7 * MINUTE;
  const text = useClock(isNear ? SECOND : MINUTE / 2, (now) => countdown(end - now));
  return <span className="figure">{text}</span>;
}
