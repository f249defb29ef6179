import type { ReactNode } from "react";
import type { Spend, Time } from "../api/generated";
import { A_GUESS, AT_LEAST, ago, clock, dollars, duration, fullTime, MINUTE, SECOND } from "../lib/format";
import { useNow } from "../lib/useNow";

/** With `hideZero`, nothing is shown until something has been spent. */
export function Cost({ of, hideZero }: { of: Spend; hideZero?: boolean }): ReactNode {
  if (hideZero && of.cost_usd === 0) return null;
  const title = of.cost_guessed
    ? "A model has no price, so it counts as the dearest mainstream one. Add its price in Settings."
    : `An estimate${of.cost_at_least ? ". Some usage was not reported." : ""}`;
  return (
    <span className="figure" title={title}>
      {of.cost_at_least && !of.cost_guessed && <span className="qualifier">{AT_LEAST}</span>}
      {dollars(of.cost_usd)}
      {of.cost_guessed && <span className="qualifier">{A_GUESS}</span>}
    </span>
  );
}

function Moment({ time, format }: { time: Time; format: (time: Time, now: number) => string }): ReactNode {
  return (
    <time className="figure" dateTime={time} title={fullTime(time)}>
      {format(time, useNow(MINUTE / 2))}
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
  return <span className="figure">{duration(useNow(SECOND) - Date.parse(since) + plusMs)}</span>;
}

/** Seconds would only flicker in a long wait. */
export function Countdown({ to }: { to: Time }): ReactNode {
  const left = Date.parse(to) - useNow(SECOND);
  const shown = left > 5 * MINUTE ? Math.round(left / MINUTE) * MINUTE : left;
  return <span className="figure">{left < SECOND ? "now" : `in ${duration(shown)}`}</span>;
}
