import { TZDate } from "@date-fns/tz";
import { invalid } from "../../api/problem";
import { DAY, HOUR, MINUTE } from "../../lib/format";
import { localZone } from "../../lib/zone";

export const WHEN_EXAMPLES = "22:30, 7am, in 45 min or 2027-01-31 09:00";

const SPAN = /^(?:in )?(\d{1,4}) ?(?:(m)(?:ins?|inutes?)?|(h)(?:rs?|ours?)?|d(?:ays?)?)$/;
const CLOCK = /^(?:(\d{4}-\d\d-\d\d)[ t]|(tomorrow) )?(?:at )?(\d\d?)(?:[:.](\d\d))? ?(am|pm)?$/;

/** `45 min` or `2h`, in milliseconds. */
export function parseSpan(text: string): number | null {
  const span = SPAN.exec(text.trim().toLowerCase().replace(/\s+/g, " "));
  return span && Number(span[1]) * (span[2] ? MINUTE : span[3] ? HOUR : DAY);
}

/** A span from now, or a local time. A time with no day is the next one to come. */
export function parseWhen(text: string, now: Date): Date | null {
  const words = text.trim().toLowerCase().replace(/\s+/g, " ");
  const span = parseSpan(words);
  if (span !== null) return new Date(now.getTime() + span);

  const [, day, tomorrow, hourText, minuteText, half] = CLOCK.exec(words) ?? [];
  // A bare "7" could be morning, evening or minutes.
  if (!hourText || (!minuteText && !half)) return null;
  const [hour, minute] = [Number(hourText), Number(minuteText ?? 0)];
  if (minute > 59 || hour > (half ? 12 : 23)) return null;
  const date = new TZDate(now, localZone());
  if (day) {
    const [year = 0, month = 0, dayOfMonth = 0] = day.split("-").map(Number);
    date.setFullYear(year, month - 1, dayOfMonth);
    if (date.getMonth() !== month - 1) return null;
  }
  const setClock = (): number =>
    date.setHours(half ? (hour % 12) + (half === "pm" ? 12 : 0) : hour, minute, 0, 0);
  if (setClock() <= now.getTime() || tomorrow) {
    if (day) return null;
    date.setDate(date.getDate() + 1);
    setClock();
  }
  return new Date(date.getTime());
}

export function startTime(text: string, now: Date): Date {
  const date = parseWhen(text, now);
  if (date) return date;
  throw invalid(
    text.trim() ? `“${text.trim()}” is not a time to come.` : "The start time is empty.",
    `Write it like ${WHEN_EXAMPLES}.`,
  );
}
