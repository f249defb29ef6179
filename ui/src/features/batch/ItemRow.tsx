import { Check, CircleX, GitCommitHorizontal, History, Trash2, X } from "lucide-react";
import { memo, type ReactNode, useEffect, useRef } from "react";
import { useAction } from "../../api/action";
import type { Evidence, ItemReport, Task } from "../../api/generated";
import { go, reportCursor } from "../../app/route";
import { IconButton } from "../../kit/Button";
import { Cost } from "../../kit/figures";
import { type Badge, Mark } from "../../kit/Mark";
import { ProblemNote } from "../../kit/ProblemNote";
import { Sentence } from "../../kit/Sentence";
import { count } from "../../lib/format";
import { hint } from "../../lib/shortcuts";
import { useSteady } from "../../lib/useSteady";
import { Counts } from "../changes/fileLabels";
import { shortCommit } from "../changes/outcome";
import { NextButton } from "../task/NextButton";
import { TaskMenu } from "../task/TaskMenu";
import { activityBadge } from "../tasks/badges";
import { Warnings } from "../warnings/Warnings";
import { isHeld, isQuiet, loud, WARNINGS } from "../warnings/words";

function hasLanded({ prospect }: Task): boolean {
  return prospect === "on_batch_branch" || prospect === "landed";
}

export function canDrop({ prospect }: Task): boolean {
  return prospect !== "dropped" && prospect !== "landed";
}

export function itemBadge(task: Task): Badge {
  if (hasLanded(task)) return { label: "Landed", icon: GitCommitHorizontal, tone: "success" };
  if (task.prospect === "dropped") return { label: "Dropped", icon: CircleX, tone: "neutral" };
  return activityBadge(task);
}

function select({ id, parent }: Task): void {
  if (parent) reportCursor.set({ batch: parent, item: id });
}

/** Opens an item from its batch's report, so that Esc leads back there. */
export function openItem(task: Task, changes: boolean): void {
  select(task);
  go({ view: "task", task: task.id, changes });
}

type Props = {
  item: ItemReport;
  position: number;
  needsYou: boolean;
  selected: boolean;
  onDrop: (task: Task) => void;
};

export const ItemRow = memo(function ItemRow({
  item,
  position,
  needsYou,
  selected,
  onDrop,
}: Props): ReactNode {
  const { task } = item;
  const badge = itemBadge(task);
  const isComplete = hasLanded(task) || isHeld(task);
  const title = useRef<HTMLButtonElement>(null);
  // Coming back from an item finds the keyboard on it again.
  const wasSelected = useRef(selected);
  useEffect(() => {
    if (wasSelected.current && document.activeElement === document.body) title.current?.focus();
  }, []);
  const note = isComplete ? item.summary : task.activity.message;
  const row = (
    <li
      className="item-row"
      aria-label={task.title}
      data-row={task.id}
      data-selected={selected}
      onFocus={() => select(task)}
    >
      <Mark badge={badge} />
      <header>
        <button
          type="button"
          className="item-title truncate"
          ref={title}
          data-row-focus
          onClick={() => openItem(task, isComplete)}
        >
          {task.title}
        </button>
        <span className="figure faint grow">{task.id}</span>
        <span className="unseen">{badge.label}</span>
        <Facts item={item} />
        <span className="item-drop">
          {canDrop(task) && (
            <IconButton
              icon={Trash2}
              small
              label={`Drop ${task.id}…`}
              title={hint("Drop…", "drop_item")}
              onClick={() => onDrop(task)}
            />
          )}
        </span>
      </header>
      <div className="item-body">
        <div className="grow">
          {note && (
            <p className="muted selectable">
              <Sentence text={note} />
            </p>
          )}
          {task.prospect !== "dropped" && <Warnings of={loud(task.warnings)} task={task.id} />}
        </div>
        {needsYou && <Continue task={task} position={position} />}
      </div>
    </li>
  );
  return <TaskMenu task={task} row={row} />;
});

function Continue({ task, position }: { task: Task; position: number }): ReactNode {
  const action = useAction();
  // When a row leaves, the next slides under the pointer, and must not take the rest of a double click.
  const held = !useSteady(String(position));
  return (
    <>
      <NextButton task={task} action={action} variant="plain" held={held} />
      <ProblemNote problem={action.problem} onDismiss={action.dismiss} />
    </>
  );
}

function Facts({ item: { task, commits, evidence, hand_backs } }: { item: ItemReport }): ReactNode {
  const total = (part: "files" | "added" | "removed"): number =>
    commits.reduce((sum, commit) => sum + commit[part], 0);
  return (
    <span className="item-facts">
      {task.prospect === "landed" && <span className="tag">Merged</span>}
      {hand_backs > 0 && (
        <span title="A conflict or a red check sent it back to its agent">
          Sent back {count(hand_backs, "time")}
        </span>
      )}
      {task.warnings.filter(isQuiet).map(({ code, message }) => (
        <span key={code} title={message}>
          {WARNINGS[code]}
        </span>
      ))}
      {evidence.map((one) => (
        <Verdict key={one.kind} of={one} />
      ))}
      {commits.length > 0 && (
        <span className="marked" title={commits.map(({ commit }) => shortCommit(commit)).join(", ")}>
          {count(total("files"), "file")} <Counts added={total("added")} removed={total("removed")} />
        </span>
      )}
      <Cost of={task} hideZero />
    </span>
  );
}

function Verdict({ of: { kind, by, passed, outdated } }: { of: Evidence }): ReactNode {
  const name = kind === "check" ? "Check" : "Audit";
  const label = `${name} ${passed ? "passed" : "failed"}${outdated ? " on earlier files" : ""}`;
  const fresh = passed ? <Check data-tone="success" /> : <X data-tone="danger" />;
  return (
    <span className="task-mark" role="img" aria-label={label} title={`${label}: ${by}`}>
      {outdated ? <History /> : fresh}
      {name}
    </span>
  );
}
