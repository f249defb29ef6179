import { AlarmClockOff, BellOff, FolderLock, MessageCircleMore, ZapOff } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../../api/action";
import type { InboxItem } from "../../api/generated";
import { go, type Route } from "../../app/route";
import { Ago, Cost } from "../../kit/figures";
import { type Badge, Mark } from "../../kit/Mark";
import { ProblemNote } from "../../kit/ProblemNote";
import { Sentence } from "../../kit/Sentence";
import { useSteady } from "../../lib/useSteady";
import { CheckAgain } from "../task/CheckAgain";
import { NextButton } from "../task/NextButton";
import { TaskMenu } from "../task/TaskMenu";
import { ACTIVITIES, activityBadge } from "../tasks/badges";
import { Marks } from "../tasks/Marks";
import { Warnings } from "../warnings/Warnings";
import { isHeld, loud } from "../warnings/words";
import { AutomationAsk, GateAsk, NoticeAsk, NotifyAsk, TrustAsk } from "./asks";
import "./inbox.css";

export function inboxBadge({ kind, task }: InboxItem): Badge {
  if (kind === "gate") return ACTIVITIES.gated;
  if (kind === "question") return ACTIVITIES.awaiting_user;
  if (kind === "notice") return { label: "Question", icon: MessageCircleMore, tone: "accent" };
  if (kind === "wakeup_expired") return { label: "Wake-up expired", icon: AlarmClockOff, tone: "warning" };
  if (kind === "automation") return { label: "Not firing", icon: ZapOff, tone: "danger" };
  if (kind === "notify_command") return { label: "Failed", icon: BellOff, tone: "danger" };
  return task ? activityBadge(task) : { label: "Not trusted", icon: FolderLock, tone: "warning" };
}

function placeOf({ kind, task, automation, project }: InboxItem): Route {
  if (kind === "notify_command") return { view: "settings", section: "This app" };
  if (task) return { view: "task", task: task.id };
  return automation
    ? { view: "automations", automation: automation.name }
    : { view: "tasks", project: project?.name };
}

type Props = { item: InboxItem; position: number; selected: boolean; onFocus: () => void };

export function InboxRow({ item, position, selected, onFocus }: Props): ReactNode {
  const { task, gate, notice, project, automation } = item;
  const action = useAction();
  // When a row leaves, the next slides under the pointer, and must not take the rest of a double click.
  const held = !useSteady(String(position));
  const badge = inboxBadge(item);
  const isNotify = item.kind === "notify_command";
  const title = isNotify ? "Notify command" : (task?.title ?? automation?.name ?? project?.name);
  // There can be many, and those that went well all say the same, so their facts take the place of the message.
  const review = item.kind === "review" && !task?.activity.advice && !task?.batch;
  const warned = item.kind === "landing" && !!task && isHeld(task);
  const next = task && <NextButton task={task} action={action} variant="plain" held={held} />;
  const facts = (
    <span className="inbox-facts">
      <span className="unseen">{badge.label}</span>
      {task && <span className="figure">{task.id}</span>}
      {task && <Marks task={task} />}
      {automation && <span>Automation</span>}
      {task?.project && <span className="truncate">{task.project}</span>}
    </span>
  );
  const row = (
    <li
      className="inbox-row"
      aria-label={title}
      data-kind={item.kind}
      data-row={item.key}
      data-brief={review}
      data-selected={selected}
      onFocus={onFocus}
    >
      <Mark badge={badge} />
      <header>
        <div className="inbox-name">
          <button type="button" className="inbox-title" data-row-focus onClick={() => go(placeOf(item))}>
            {title}
          </button>
          {!review && facts}
        </div>
        <span className="inbox-figures">
          {task && <Cost of={task} hideZero />}
          <Ago time={item.since} />
        </span>
      </header>
      {review && (
        <div className="inbox-line">
          {facts}
          {next}
        </div>
      )}
      {gate && <GateAsk gate={gate} action={action} held={held} />}
      {notice && <NoticeAsk notice={notice} action={action} held={held} />}
      {project && <TrustAsk project={project} message={item.message} action={action} held={held} />}
      {automation && (
        <AutomationAsk automation={automation} message={item.message} action={action} held={held} />
      )}
      {isNotify && (
        <NotifyAsk message={item.message} onOpen={() => go(placeOf(item))} action={action} held={held} />
      )}
      {task && warned && <Warnings of={loud(task.warnings)} task={task.id} />}
      {task && !gate && !notice && !review && (
        <div className="inbox-line">
          <p className="selectable">
            {!warned && <Sentence text={item.message} />}
            <span className="inbox-advice">
              <Sentence text={task.activity.advice} />
            </span>
          </p>
          <CheckAgain task={task} action={action} held={held} />
          {next}
        </div>
      )}
      <ProblemNote problem={action.problem} onDismiss={action.dismiss} />
    </li>
  );
  return task ? <TaskMenu task={task} gate={gate?.id} row={row} /> : row;
}
