import { PanelRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useAction } from "../../api/action";
import type { RunId, Task, TaskId } from "../../api/generated";
import { asProblem } from "../../api/problem";
import { useRead } from "../../api/read";
import { go, listOf } from "../../app/route";
import { IconButton } from "../../kit/Button";
import { Crumb, PageBody, PageHeader } from "../../kit/Page";
import { ProblemNote } from "../../kit/ProblemNote";
import { useShortcuts } from "../../lib/shortcuts";
import { ChangesTab } from "../changes/ChangesTab";
import { CommentsBar } from "../changes/CommentsBar";
import { isWorking } from "../runs/looks";
import { RunLog } from "../runs/RunLog";
import { Composer } from "../thread/Composer";
import { Thread } from "../thread/Thread";
import { Transcript } from "../transcript/Transcript";
import { WakeLater } from "../wakeups/WakeLater";
import { Banner } from "./Banner";
import { Controls } from "./Controls";
import { LivePill } from "./LivePill";
import { Properties } from "./Properties";
import "./task.css";

const RUN_LOG_FITS_PX = 1150;

const LISTS = { inbox: "Needs you", tasks: "Tasks", chats: "Chats", automations: "Automations" };

type Props = { id: TaskId; openRun: RunId | undefined; changes: boolean };

export function TaskPage({ id, openRun, changes }: Props): ReactNode {
  const { data: task, error } = useRead("GetTask", { task: id });
  const { data: runs, error: runsError } = useRead("ListRuns", { task: id });
  const besideThread = useState(window.innerWidth >= RUN_LOG_FITS_PX);
  // A diff needs the width, and a chat the quiet.
  const onRequest = useState(false);
  const chat = task?.kind === "chat";
  const [logOpen, setLogOpen] = changes || chat ? onRequest : besideThread;
  const action = useAction();

  const transcript = runs?.find((run) => run.id === openRun);
  const latest = runs?.findLast(isWorking) ?? runs?.findLast((run) => run.started_at) ?? runs?.at(-1);
  const show = (run?: RunId): void => go({ view: "task", task: id, run });
  const showChanges = (): void => go({ view: "task", task: id, changes: true });
  const list = listOf(task);
  useShortcuts({
    escape: () => (transcript || changes ? show() : go(list)),
    d: () => (changes ? show() : showChanges()),
    t: () => show(transcript ? undefined : latest?.id),
    l: () => setLogOpen(!logOpen),
  });

  const crumbs = (
    <>
      <Crumb
        label={(list.view === "automations" && list.automation) || LISTS[list.view]}
        onClick={() => go(list)}
      />
      <span className="selectable">{id}</span>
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
        <LivePill runs={runs} />
        <Controls task={task} runs={runs} action={action} />
        <IconButton
          icon={PanelRight}
          label="Run log"
          title="Run log (L)"
          aria-pressed={logOpen}
          onClick={() => setLogOpen(!logOpen)}
        />
      </PageHeader>
      <div className="task" data-kind={task.kind}>
        <div className="task-main">
          <div className="task-top">
            <div className="task-column">
              <Properties task={task} />
              {!(chat && speaksForItself(task)) && <Banner task={task} action={action} />}
              <ProblemNote problem={action.problem} onDismiss={action.dismiss} />
              <nav className="task-tabs" aria-label="Task">
                <button type="button" aria-current={!transcript && !changes} onClick={() => show()}>
                  {chat ? "Chat" : "Thread"}
                </button>
                {latest && (
                  <button
                    type="button"
                    title="Transcript (T)"
                    aria-current={!!transcript}
                    onClick={() => show(latest.id)}
                  >
                    Transcript
                  </button>
                )}
                {latest && (
                  <button type="button" title="Changes (D)" aria-current={changes} onClick={showChanges}>
                    Changes
                  </button>
                )}
                <WakeLater task={task} />
              </nav>
            </div>
          </div>
          {changes ? (
            <ChangesTab task={task} runs={runs} />
          ) : transcript ? (
            <Transcript key={transcript.id} run={transcript} number={runs.indexOf(transcript) + 1} />
          ) : (
            <Thread task={task} runs={runs} />
          )}
          {changes ? (
            <CommentsBar task={task} onSend={() => show()} />
          ) : (
            <Composer task={task} onSend={() => show()} />
          )}
        </div>
        {logOpen && <RunLog runs={runs} task={task} openRun={openRun} />}
      </div>
    </>
  );
}

/** In a chat, the reply and the live output already say this much. */
function speaksForItself({ activity: { state, reason, stale, stalled }, warning }: Task): boolean {
  const everyday = state === "completed" || state === "running" || reason === "queued";
  return everyday && !stale && !stalled && !warning;
}
