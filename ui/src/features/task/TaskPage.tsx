import { ChevronRight, PanelRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useAction } from "../../api/action";
import type { RunId, TaskId } from "../../api/generated";
import { asProblem } from "../../api/problem";
import { useRead } from "../../api/read";
import { backToList, go, listView } from "../../app/route";
import { IconButton } from "../../kit/Button";
import { PageBody, PageHeader } from "../../kit/Page";
import { ProblemNote } from "../../kit/ProblemNote";
import { useShortcuts } from "../../lib/shortcuts";
import { ChangesTab } from "../changes/ChangesTab";
import { CommentsBar } from "../changes/CommentsBar";
import { isWorking } from "../runs/looks";
import { RunLog } from "../runs/RunLog";
import { Composer } from "../thread/Composer";
import { Thread } from "../thread/Thread";
import { Transcript } from "../transcript/Transcript";
import { Banner } from "./Banner";
import { Controls } from "./Controls";
import { LivePill } from "./LivePill";
import { Properties } from "./Properties";
import "./task.css";

const RUN_LOG_FITS_PX = 1150;

type Props = { id: TaskId; openRun: RunId | undefined; changes: boolean };

export function TaskPage({ id, openRun, changes }: Props): ReactNode {
  const { data: task, error } = useRead("GetTask", { task: id });
  const { data: runs, error: runsError } = useRead("ListRuns", { task: id });
  const besideThread = useState(window.innerWidth >= RUN_LOG_FITS_PX);
  // A diff needs the width.
  const besideDiff = useState(false);
  const [logOpen, setLogOpen] = changes ? besideDiff : besideThread;
  const action = useAction();

  const transcript = runs?.find((run) => run.id === openRun);
  const latest = runs?.findLast(isWorking) ?? runs?.findLast((run) => run.started_at) ?? runs?.at(-1);
  const show = (run?: RunId): void => go({ view: "task", task: id, run });
  const showChanges = (): void => go({ view: "task", task: id, changes: true });
  useShortcuts({
    escape: () => (transcript || changes ? show() : backToList()),
    d: () => (changes ? show() : showChanges()),
    t: () => show(transcript ? undefined : latest?.id),
    l: () => setLogOpen(!logOpen),
  });

  const crumbs = (
    <>
      <button type="button" className="task-crumb" title="Back to the list (Esc)" onClick={backToList}>
        {listView() === "inbox" ? "Needs you" : "Tasks"}
      </button>
      <ChevronRight className="faint" />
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
      <div className="task">
        <div className="task-main">
          <div className="task-top">
            <div className="task-column">
              <Properties task={task} />
              <Banner task={task} action={action} />
              <ProblemNote problem={action.problem} onDismiss={action.dismiss} />
              <nav className="task-tabs" aria-label="Task">
                <button type="button" aria-current={!transcript && !changes} onClick={() => show()}>
                  Thread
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
