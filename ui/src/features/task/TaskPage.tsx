import { ChartGantt, PanelRight, Search } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useAction } from "../../api/action";
import type { Task, TaskId } from "../../api/generated";
import { asProblem } from "../../api/problem";
import { useRead } from "../../api/read";
import { useCommands } from "../../app/commands";
import { go, listOf, reportCursor } from "../../app/route";
import { IconButton } from "../../kit/Button";
import { Crumb, PageBody, PageHeader } from "../../kit/Page";
import { ProblemNote } from "../../kit/ProblemNote";
import { hint, useShortcuts } from "../../lib/shortcuts";
import { useStore } from "../../lib/store";
import { useWide } from "../../lib/useWide";
import { ReportTab } from "../batch/ReportTab";
import { ReviewSteps } from "../batch/ReviewSteps";
import { ChangesTab } from "../changes/ChangesTab";
import { CommentsBar } from "../changes/CommentsBar";
import { diffFills } from "../changes/scope";
import { RunLog } from "../runs/RunLog";
import { Composer } from "../thread/Composer";
import { Thread } from "../thread/Thread";
import { TimelineDialog } from "../timeline/TimelineDialog";
import { TourGuide } from "../tour/TourGuide";
import { Transcript } from "../transcript/Transcript";
import { Warnings } from "../warnings/Warnings";
import { loud } from "../warnings/words";
import { Banner } from "./Banner";
import { Controls } from "./Controls";
import { LivePill } from "./LivePill";
import { Properties } from "./Properties";
import { Proposal } from "./Proposal";
import { TabBar } from "./TabBar";
import { Tries } from "./Tries";
import { type TabRequest, tabCommands, tabsOf } from "./tabs";
import { useHandEdits } from "./useHandEdits";
import "./task.css";

const RUN_LOG_FITS_PX = 1150;

const LISTS = { inbox: "Needs you", tasks: "Tasks", chats: "Chats", automations: "Automations" };

type Props = TabRequest & { id: TaskId };

export function TaskPage({ id, ...request }: Props): ReactNode {
  const { data: task, error } = useRead("GetTask", { task: id });
  const { data: runs, error: runsError } = useRead("ListRuns", { task: id });
  useHandEdits(id);
  const tabs = tabsOf(id, task, runs ?? [], request);
  const { current: tab, openRun } = tabs;
  const changes = tab === "changes";
  // These have neither a search nor a message box.
  const isOverview = tab === "report" || tab === "plan";
  const fills = useStore(diffFills);
  const besideThread = useState<boolean>();
  const fits = useWide(RUN_LOG_FITS_PX);
  // A diff needs the width, and a chat the quiet.
  const onRequest = useState(false);
  const chat = task?.kind === "chat";
  const isBatch = !!task?.batch;
  const [logOpen = fits, setLogOpen] = changes || chat || isBatch ? onRequest : besideThread;
  // A batch's items do its work. It has runs of its own only if it is sent a message.
  const hasLog = !isBatch || !!runs?.length;
  const action = useAction();
  const [timelineOpen, setTimelineOpen] = useState(false);
  const [sought, setSought] = useState<{ text: string; asked: number }>();
  const find = sought && {
    ...sought,
    onText: (text: string) => setSought({ ...sought, text }),
    onClose: () => setSought(undefined),
  };
  const showTimeline = (): void => setTimelineOpen(hasLog);
  const startFinding = (): void => {
    if (isOverview) tabs.showThread();
    setSought({ text: sought?.text ?? "", asked: (sought?.asked ?? 0) + 1 });
  };
  const list = listOf(task);
  const batch = task?.is_item ? task.parent : null;
  const goBack = (): void => {
    if (find) find.onClose();
    else if (batch && reportCursor.get()?.batch === batch && !openRun) go({ view: "task", task: batch });
    else if (tab !== tabs.first) tabs.showFirst();
    else go(list);
  };
  useShortcuts({
    back: goBack,
    find: startFinding,
    timeline: showTimeline,
    changes: changes ? tabs.showFirst : tabs.showChanges,
    transcript: openRun ? tabs.showThread : tabs.showTranscript,
    run_log: () => setLogOpen(!logOpen),
  });
  useCommands(id, [
    ...tabCommands(tabs),
    hasLog && {
      label: "Show the timeline",
      icon: ChartGantt,
      shortcut: "timeline",
      also: "cost runs",
      onSelect: showTimeline,
    },
    { label: "Find in this task", icon: Search, shortcut: "find", also: "search", onSelect: startFinding },
  ]);

  const crumbs = (
    <>
      <Crumb
        label={(list.view === "automations" && list.automation) || LISTS[list.view]}
        onClick={() => go(list)}
      />
      {batch && <Crumb label={batch} title="Its batch" onClick={() => go({ view: "task", task: batch })} />}
      <span className="selectable">{id}</span>
      {isBatch && <span className="tag">Batch</span>}
      {task?.practice && <span className="tag">Practice</span>}
      {task?.archived && <span className="tag">Archived</span>}
    </>
  );
  if (!task || !runs || (error && asProblem(error).code === "not_found")) {
    return (
      <>
        <PageHeader title={crumbs} />
        <PageBody>
          <ProblemNote problem={error ?? runsError} />
        </PageBody>
      </>
    );
  }

  return (
    <>
      <PageHeader title={crumbs}>
        {batch && <ReviewSteps task={task} batch={batch} />}
        <LivePill runs={runs} />
        <Controls task={task} runs={runs} action={action} />
        <IconButton
          icon={PanelRight}
          label="Run log"
          hidden={!hasLog}
          title={hint("Run log", "run_log")}
          aria-pressed={logOpen}
          onClick={() => setLogOpen(!logOpen)}
        />
      </PageHeader>
      {task.practice && <TourGuide task={task} runs={runs} onChanges={changes} />}
      <div className="task" data-kind={task.kind} data-changes={changes} data-diff-fills={fills}>
        <div className="task-main">
          <div className="task-top">
            <div className="task-column">
              <Properties task={task} />
              <Tries task={task} />
              {!(chat && speaksForItself(task)) && <Banner task={task} action={action} />}
              <Warnings of={loud(task.warnings)} task={id} />
              <ProblemNote problem={action.problem} onDismiss={action.dismiss} />
              <TabBar task={task} tabs={tabs} />
            </div>
          </div>
          {tab === "report" && <ReportTab task={task} />}
          {tab === "plan" && task.proposal && (
            <div className="task-plan task-column">
              <Proposal task={id} proposal={task.proposal} onAnswered={tabs.showFirst} />
            </div>
          )}
          {tab === "thread" && <Thread task={task} runs={runs} find={find} />}
          {tab === "transcript" && openRun && (
            <Transcript
              key={openRun.id}
              run={openRun}
              number={runs.indexOf(openRun) + 1}
              find={find}
              onFind={startFinding}
            />
          )}
          {changes && <ChangesTab task={task} runs={runs} find={find} />}
          {changes ? (
            <CommentsBar task={task} onSend={tabs.showThread} />
          ) : (
            !isOverview && <Composer task={task} onSend={tabs.showThread} />
          )}
        </div>
        {logOpen && hasLog && (
          <RunLog runs={runs} task={task} openRun={request.openRun} onTimeline={showTimeline} />
        )}
      </div>
      {timelineOpen && <TimelineDialog task={task} onClose={() => setTimelineOpen(false)} />}
    </>
  );
}

/** In a chat, the reply and the live output already say this much. */
function speaksForItself({
  activity: { state, reason, stale, stalled },
  warning,
  evidence_outdated,
}: Task): boolean {
  const everyday = state === "completed" || state === "running" || reason === "queued";
  return everyday && !stale && !stalled && !warning && !evidence_outdated;
}
