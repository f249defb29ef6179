import { useEffect, useEffectEvent, useLayoutEffect, useState } from "react";
import type { TaskId } from "../../api/generated";
import { searchKey } from "../../lib/searchKey";
import { useStore } from "../../lib/store";
import { soughtPlace, type ThreadPlace } from "./place";

/** Takes over the place that was asked for, so that the next visit to the task starts at the end again. */
export function useThreadPlace(task: TaskId): ThreadPlace | undefined {
  const asked = useStore(soughtPlace);
  const [place, setPlace] = useState<ThreadPlace>();
  useEffect(() => {
    if (asked?.task !== task) return;
    setPlace(asked);
    soughtPlace.set(null);
  }, [asked, task]);
  return place;
}

type Found = { post: HTMLElement; words: string };

/** A search finds words that stand apart too. Then only the first is marked. */
function wordsIn(text: string, typed: string): string {
  const phrase = typed.replaceAll('"', " ").trim();
  return searchKey(text).includes(searchKey(phrase)) ? phrase : (phrase.split(/\s+/)[0] ?? "");
}

/** Scrolls to the place and focuses it, once `column` shows it. `onArrive` is called just before. */
export function useSoughtPost(
  column: Element | null,
  place: ThreadPlace | undefined,
  onArrive: () => void,
): Found | undefined {
  const [found, setFound] = useState<Found>();
  const arrive = useEffectEvent(onArrive);
  useLayoutEffect(() => {
    const post = place && column?.querySelector<HTMLElement>(`[data-post="${place.post ?? "instruction"}"]`);
    if (!post) return;
    arrive();
    post.scrollIntoView({ block: "start" });
    post.focus({ preventScroll: true });
    setFound({ post, words: wordsIn(post.textContent, place.words) });
  }, [column, place]);
  return found;
}
