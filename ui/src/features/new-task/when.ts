import { useEffect, useState } from "react";
import { parseStartTime } from "../../api/host";
import { chosenZone } from "../../lib/zone";

export const WHEN_EXAMPLES = "22:30, 7am, in 45 min or 2027-01-31 09:00";

/** Asks the host what time the text means. It rejects with a problem that says how to write one. */
export function startTime(text: string): Promise<string> {
  return parseStartTime(text, chosenZone.get());
}

/** What the text means so far, to show while it is typed. */
export function useStartTime(text: string): string | undefined {
  const [time, setTime] = useState<string>();
  useEffect(() => {
    let isCurrent = true;
    void startTime(text)
      .catch(() => undefined)
      .then((parsed) => isCurrent && setTime(parsed));
    return () => {
      isCurrent = false;
    };
  }, [text]);
  return time;
}
