import type { Evidence, HistoryEvent, Post, Reason } from "../../api/generated";

export type Item = { key: string; at: number } & ({ post: Post } | { event: HistoryEvent });

/** The steps that every run takes. The run log and the agent's answer already tell them. */
const ROUTINE: (Reason | null)[] = [
  "not_started",
  "queued",
  "starting",
  "working",
  "stopping",
  "checking",
  "auditing",
  "finished",
  "verified",
];

export function isRoutine(event: HistoryEvent): boolean {
  return (
    event.kind === "status" ||
    event.kind === "progress" ||
    (event.kind === "activity" && ROUTINE.includes(event.reason))
  );
}

/** Drover posts a check's or an audit's result at the instant that it records it. */
export function reportsOutdated({ author, run, at }: Post, evidence: Evidence[]): boolean {
  return author === "drover" && evidence.some((one) => one.outdated && one.run === run && one.at === at);
}

/** Posts and events in order of time. At the same instant the post comes first: it caused the event. */
export function interleave(posts: Post[], events: HistoryEvent[]): Item[] {
  return [
    ...posts.map((post) => ({ key: `post-${post.id}`, at: Date.parse(post.at), post })),
    ...events.map((event) => ({ key: `event-${event.id}`, at: Date.parse(event.at), event })),
  ].sort((a, b) => a.at - b.at);
}
