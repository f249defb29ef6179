import { FolderLock, MessageCircleMore } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../../api/action";
import type { InboxItem } from "../../api/generated";
import { go } from "../../app/route";
import { Ago, Cost } from "../../kit/figures";
import { type Look, Mark } from "../../kit/Mark";
import { ProblemNote } from "../../kit/ProblemNote";
import { Sentence } from "../../kit/Sentence";
import { useSteady } from "../../lib/useSteady";
import { NextButton } from "../task/NextButton";
import { TaskMenu } from "../task/TaskMenu";
import { ACTIVITIES, activityLook } from "../tasks/looks";
import { GateAsk, NoticeAsk, TrustAsk } from "./asks";
import "./inbox.css";

export function inboxLook({ kind, task }: InboxItem): Look {
  if (kind === "gate") return ACTIVITIES.gated;
  if (kind === "question") return ACTIVITIES.awaiting_user;
  if (kind === "notice") return { label: "Question", icon: MessageCircleMore, tone: "accent" };
  return task ? activityLook(task.activity) : { label: "Not trusted", icon: FolderLock, tone: "warning" };
}

type Props = { item: InboxItem; position: number; selected: boolean; onFocus: () => void };

export function InboxRow({ item, position, selected, onFocus }: Props): ReactNode {
  const { task, gate, notice, project } = item;
  const action = useAction();
  // When a row leaves, the next slides under the pointer, and must not take the rest of a double click.
  const held = !useSteady(String(position));
  const look = inboxLook(item);
  const title = task?.title ?? project?.name;
  // There can be many, and they all say the same, so each takes one line.
  const review = item.kind === "review";
  const next = task && <NextButton task={task} action={action} variant="plain" held={held} />;
  const row = (
    <li
      className="inbox-row"
      aria-label={title}
      data-kind={item.kind}
      data-selected={selected}
      onFocus={onFocus}
    >
      <Mark look={look} />
      <header>
        <button
          type="button"
          className="inbox-title truncate"
          onClick={() =>
            go(task ? { view: "task", task: task.id } : { view: "tasks", project: project?.name })
          }
        >
          {title}
        </button>
        <span className="inbox-facts">
          <span className="unseen">{look.label}</span>
          {task && <span className="figure">{task.id}</span>}
          {task?.project && <span className="truncate">{task.project}</span>}
        </span>
        <span className="inbox-facts">
          {task && <Cost of={task} hideZero />}
          <Ago time={item.since} />
        </span>
        {review && next}
      </header>
      {gate && <GateAsk gate={gate} action={action} held={held} />}
      {notice && <NoticeAsk notice={notice} action={action} held={held} />}
      {project && <TrustAsk project={project} message={item.message} action={action} held={held} />}
      {task && !gate && !notice && !review && (
        <div className="inbox-line">
          <p className="selectable">
            <Sentence text={item.message} />
            <span className="inbox-advice">
              <Sentence text={task.activity.advice} />
            </span>
          </p>
          {next}
        </div>
      )}
      <ProblemNote problem={action.problem} onDismiss={action.dismiss} />
    </li>
  );
  return task ? <TaskMenu task={task} gate={gate?.id} row={row} /> : row;
}
