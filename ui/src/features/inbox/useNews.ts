import { useEffect, useEffectEvent, useState } from "react";
import type { News } from "../../api/generated";
import { command } from "../../api/host";
import { useRead } from "../../api/read";
import { useSteady } from "../../lib/useSteady";
import { hasNews, joinNews } from "./news";

/** A window can be open all night, so only a hand on the mouse or the keyboard shows that someone is looking. */
const SIGNS_OF_LIFE = ["pointermove", "pointerdown", "keydown", "wheel"];

/** Reads what has happened since the user last looked, and tells the engine once they have seen it. */
export function useNews(): { news: News | undefined; isPending: boolean } {
  const { data: latest, isPending, refetch } = useRead("GetNews", {}, { brief: true });
  const [seen, setSeen] = useState<News[]>([]);
  const isSteady = useSteady(String(isPending));
  const isDue =
    isSteady &&
    !!latest &&
    !seen.some(({ since }) => since === latest.since) &&
    (seen.length === 0 || hasNews(latest));
  const markSeen = useEffectEvent(() => {
    if (!latest) return;
    setSeen([...seen, latest]);
    // If it fails, the same news comes again at the next visit.
    command("MarkSeen", {}).then(
      () => refetch(),
      () => {},
    );
  });
  useEffect(() => {
    if (!isDue) return;
    const listening = new AbortController();
    const onSign = (): void => {
      listening.abort();
      markSeen();
    };
    for (const sign of SIGNS_OF_LIFE) {
      window.addEventListener(sign, onSign, { capture: true, signal: listening.signal });
    }
    return () => listening.abort();
  }, [isDue]);
  return { news: latest && joinNews(seen, latest), isPending };
}
