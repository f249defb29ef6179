import { type ReactNode, useState } from "react";
import type { Activity, HistoryEvent, Run, TaskDetail } from "../../api/generated";
import { useRead } from "../../api/read";
import { Button } from "../../kit/Button";
import { Clock } from "../../kit/figures";
import { Mark } from "../../kit/Mark";
import { useMarkdownRenderer } from "../../kit/Markdown";
import { ProblemNote } from "../../kit/ProblemNote";
import { Sentence } from "../../kit/Sentence";
import { type Find, FindBar, useSteps } from "../find/FindBar";
import { useCurrentMatch, useHighlights } from "../find/useHighlights";
import { PullRequestPanel } from "../github/PullRequestPanel";
import { TaskAsks } from "../inbox/TaskAsks";
import { Checklist } from "../loops/Progress";
import { isWorking } from "../runs/badges";
import { ACTIVITIES, OUTDATED } from "../tasks/badges";
import { Wakeups } from "../wakeups/Wakeups";
import { Brief } from "./Brief";
import { interleave, isRoutine, reportsOutdated } from "./items";
import { PostView, WorkingPost } from "./posts";
import { useSoughtPost, useThreadPlace } from "./useSoughtPost";
import { useStickToEnd } from "./useStickToEnd";
import "./thread.css";

const ITEMS_STEP = 60;
const ITEMS_BEFORE_HIT = 2;
const TEXT_BLOCKS = ".post-body .selectable, .thread-line.selectable";

type Props = { task: TaskDetail; runs: Run[]; find: Find | undefined };

export function Thread({ task, runs, find }: Props): ReactNode {
  const posts = useRead("GetThread", { task: task.id });
  const history = useRead("GetHistory", { task: task.id });
  const [everyEvent, setEveryEvent] = useState(false);
  const [wanted, setShown] = useState(ITEMS_STEP);
  const [column, setColumn] = useState<Element | null>(null);
  const hasParser = useMarkdownRenderer() !== null;
  const ready = hasParser && !posts.isPending && !history.isPending;
  const end = useStickToEnd();
  const place = useThreadPlace(task.id);
  // A thread that was read earlier may not have the post yet.
  const hasPlace = place?.post === undefined || !!posts.data?.some(({ id }) => id === place.post);
  const found = useSoughtPost(ready && hasPlace ? column : null, place, end.release);
  const marked = find ? { post: column, words: find.text } : found;
  const matches = useHighlights(marked?.post ?? null, TEXT_BLOCKS, marked?.words);
  const steps = useSteps(marked?.words, [...matches.keys()]);
  useCurrentMatch(matches[steps.index], steps.visit);

  const chat = task.kind === "chat";
  const ending = runs.length > 0 && !chat ? endingOf(task.activity) : null;
  const events = history.data ?? [];
  // The banner and the last line already tell the present activity.
  const present = events.findLast((event) => event.kind === "activity");
  const notable = events.filter((event) => !isRoutine(event) && event !== present);
  const items = interleave(posts.data ?? [], everyEvent ? events : notable);
  const soughtAt = items.findIndex((item) => "post" in item && item.post.id === place?.post);
  // What is not drawn cannot be found.
  const shown = find
    ? items.length
    : Math.max(wanted, soughtAt < 0 ? 0 : items.length - soughtAt + ITEMS_BEFORE_HIT);

  return (
    <>
      {find && <FindBar find={find} label="Find in the thread" total={matches.length} steps={steps} />}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
      <section className="thread" aria-label="Thread" tabIndex={0} ref={end.ref}>
        <div className="task-column" ref={setColumn} hidden={!ready}>
          {!chat && <Brief task={task} sought={!!place && place.post === undefined} />}
          <ProblemNote problem={posts.error ?? history.error} />
          {items.length > shown && (
            <div className="thread-line">
              <Button small onClick={() => setShown(shown + ITEMS_STEP)}>
                Show earlier
              </Button>
            </div>
          )}
          {items
            .slice(-shown)
            .map((item) =>
              "post" in item ? (
                <PostView
                  key={item.key}
                  post={item.post}
                  sought={item.post.id === place?.post}
                  outdated={reportsOutdated(item.post, task.evidence)}
                />
              ) : (
                <EventLine key={item.key} event={item.event} />
              ),
            )}
          {runs.filter(isWorking).map((run) => (
            <WorkingPost key={run.id} run={run} />
          ))}
          <Checklist plan={task.plan} />
          <PullRequestPanel task={task} />
          <TaskAsks task={task} />
          <Wakeups of={task.wakeups} />
          <div className="thread-line thread-last">
            {ending && (
              <>
                <Mark badge={task.evidence_outdated ? OUTDATED : ACTIVITIES[task.activity.state]} />
                <span className="muted">
                  {ending} at <Clock time={task.activity.since} />
                </span>
              </>
            )}
            {runs.length > 0 && !chat && events.length > notable.length && (
              <Button variant="quiet" small onClick={() => setEveryEvent(!everyEvent)}>
                {everyEvent ? "Hide routine events" : "Show routine events"}
              </Button>
            )}
          </div>
        </div>
      </section>
    </>
  );
}

function endingOf({ state, reason }: Activity): string | null {
  if (state === "completed" || state === "paused" || state === "error") return ACTIVITIES[state].label;
  if (reason === "stopped") return "Stopped";
  return reason === "closed" ? "Closed" : null;
}

function EventLine({ event }: { event: HistoryEvent }): ReactNode {
  return (
    <div className="thread-line selectable">
      {event.state && !isRoutine(event) && event.state !== "running" ? (
        <Mark badge={ACTIVITIES[event.state]} />
      ) : (
        <span className="thread-dot" />
      )}
      <p>
        <Sentence text={event.message} /> <Clock time={event.at} />
      </p>
    </div>
  );
}
