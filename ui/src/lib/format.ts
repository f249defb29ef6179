import type { Spend, Time, Tokens } from "../api/generated";
import { inZone } from "./zone";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** A formatter takes WebKit up to 30 ms to make, so each is made on first use. */
function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => {
    made ??= make();
    return made;
  };
}

const CENTS = once(
  () => new Intl.NumberFormat(undefined, { minimumFractionDigits: 2, maximumFractionDigits: 2 }),
);
const COMPACT = once(
  () => new Intl.NumberFormat(undefined, { notation: "compact", maximumFractionDigits: 1 }),
);
const CLOCK = inZone({ timeStyle: "short" });
const DAY_AND_CLOCK = inZone({ month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
const DATE = inZone({ dateStyle: "medium" });
const UTC_DATE = once(() => new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" }));

/** Always two decimals. Less than a cent is `<$0.01`, so that real spend never reads as zero. */
export function dollars(usd: number): string {
  if (usd > 0 && usd < 0.01) return `<$${CENTS().format(0.01)}`;
  return `$${CENTS().format(Math.max(usd, 0))}`;
}

/** For an axis, whose values are round. */
export function roundDollars(usd: number): string {
  return `$${usd.toLocaleString(undefined, { minimumFractionDigits: usd % 1 ? 2 : 0, maximumFractionDigits: 6 })}`;
}

export const AT_LEAST = "at least ";
export const A_GUESS = " (a guess)";

/** The figure alone. A lower bound under a cent has four decimals, as "at least <$0.01" would bound it from both sides. */
export function amount({ cost_usd, cost_at_least, cost_guessed }: Spend): string {
  if (!cost_at_least || cost_guessed || cost_usd <= 0 || cost_usd >= 0.01) return dollars(cost_usd);
  return `$${(Math.floor(cost_usd * 1e4) / 1e4).toLocaleString(undefined, { minimumFractionDigits: 4 })}`;
}

export function spend(of: Spend): string {
  if (of.cost_guessed) return `${amount(of)}${A_GUESS}`;
  return `${of.cost_at_least ? AT_LEAST : ""}${amount(of)}`;
}

export function compact(number: number): string {
  return COMPACT().format(number);
}

/** In powers of ten, as `max_checkpoint_gb` is. */
export function bytes(size: number): string {
  const [unit, name] = size < 1e6 ? [1e3, "kB"] : size < 1e9 ? [1e6, "MB"] : [1e9, "GB"];
  return `${(size / unit).toLocaleString(undefined, { maximumFractionDigits: 1 })} ${name}`;
}

export function count(number: number, noun: string): string {
  return `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;
}

export function totalTokens(tokens: Tokens): number {
  return tokens.input + tokens.output + tokens.cache_read + tokens.cache_write;
}

export function tokenBreakdown(tokens: Tokens): string {
  return [
    `${tokens.input.toLocaleString()} input`,
    `${tokens.output.toLocaleString()} output`,
    `${tokens.cache_read.toLocaleString()} cache read`,
    `${tokens.cache_write.toLocaleString()} cache write`,
  ].join(" · ");
}

function units(ms: number): string[] {
  const pair = (unit: number, name: string, lesser: number, lesserName: string): string[] => {
    const rest = Math.floor((ms % unit) / lesser);
    return [`${Math.floor(ms / unit)} ${name}`, ...(rest ? [`${rest} ${lesserName}`] : [])];
  };
  if (ms < MINUTE) return [`${Math.floor(Math.max(ms, 0) / SECOND)} s`];
  if (ms < HOUR) return pair(MINUTE, "min", SECOND, "s");
  return ms < 2 * DAY ? pair(HOUR, "h", MINUTE, "min") : pair(DAY, "d", HOUR, "h");
}

export function duration(ms: number): string {
  return ms > 0 && ms < SECOND ? "<1 s" : units(ms).join(" ");
}

export function ago(time: Time, now: number): string {
  const ms = now - Date.parse(time);
  if (ms < MINUTE) return "just now";
  return ms < 14 * DAY ? `${units(ms)[0]} ago` : DATE(time);
}

/** The time of day, with the date unless it is today. */
export function clock(time: Time, now: number): string {
  return (DATE(time) === DATE(now) ? CLOCK : DAY_AND_CLOCK)(time);
}

export const weekdayClock: (time: Time) => string = inZone({
  weekday: "short",
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});

export const fullTime: (time: Time | number) => string = inZone({ dateStyle: "medium", timeStyle: "medium" });

/** A day such as `2026-03-01`, which is in no zone. */
export function calendarDate(day: string): string {
  return UTC_DATE().format(new Date(day));
}
