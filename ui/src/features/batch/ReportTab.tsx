import { GitCommitHorizontal, GitMerge, GitPullRequest } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import type { ItemReport, ReviewAction, Task, TaskDetail } from "../../api/generated";
import { reloadChanges } from "../../api/handEdits";
import { useRead } from "../../api/read";
import { useCommands } from "../../app/commands";
import { reportCursor, reviewDialog } from "../../app/route";
import { Button } from "../../kit/Button";
import { Keys } from "../../kit/Keys";
import { Section } from "../../kit/Page";
import { ProblemNote } from "../../kit/ProblemNote";
import { hint, useShortcuts } from "../../lib/shortcuts";
import { useStore } from "../../lib/store";
import type { FailedMerge } from "../changes/merge";
import { OutcomeNote } from "../changes/notes";
import type { Outcome } from "../changes/outcome";
import { SettleDialog } from "../changes/SettleDialog";
import { DropDialog } from "./DropDialog";
import { canDrop, ItemRow, openItem } from "./ItemRow";
import { NightTimeline } from "./NightTimeline";
import { inOrder } from "./order";
import { RedBase } from "./RedBase";
import { Totals } from "./Totals";
import "./batch.css";

/** A batch's morning report, from which its items are reviewed, dropped and merged. */
export function ReportTab({ task }: { task: TaskDetail }): ReactNode {
  const { data, error, refetch } = useRead("GetReport", { task: task.id });
  const report = data?.batch;
  const changes = useRead("GetChanges", { task: task.id }, { fresh: true });
  const [dialog, setDialog] = useState<ReviewAction | FailedMerge>();
  const [dropping, setDropping] = useState<Task>();
  const [outcome, setOutcome] = useState<Outcome>();

  const onClose = (): void => {
    setDialog(undefined);
    setDropping(undefined);
  };
  const onDone = (done: Outcome): void => {
    setOutcome(done);
    onClose();
    void refetch();
    void reloadChanges(task.id);
  };
  // The diff is read less often than the report, and a merge is of the diff.
  const open = (action: ReviewAction): void => void reloadChanges(task.id).then(() => setDialog(action));
  const asked = useStore(reviewDialog);
  useEffect(() => {
    if (asked?.task !== task.id) return;
    reviewDialog.set(null);
    open(asked.action);
  });
  const offers = (action: ReviewAction): boolean =>
    !!task.batch?.unmerged && !!changes.data?.actions.includes(action);

  const items = report ? inOrder(report) : [];
  const cursor = useStore(reportCursor);
  const index = items.findIndex((item) => item.task.id === cursor?.item);
  const selected = items[index]?.task;
  const page = useRef<HTMLDivElement>(null);
  const move = (by: number) => (): void =>
    page.current?.querySelectorAll<HTMLElement>(".item-title")[Math.max(index + by, 0)]?.focus();
  const first = report?.landed[0]?.task;
  const review = (): void => first && openItem(first, true);
  useShortcuts({
    next_row: move(1),
    previous_row: move(-1),
    next_item: review,
    drop_item: () => selected && canDrop(selected) && setDropping(selected),
    merge_work: () => offers("merge") && open("merge"),
  });
  useCommands(task.id, [
    offers("merge") && {
      label: "Merge…",
      icon: GitMerge,
      shortcut: "merge_work",
      onSelect: () => open("merge"),
    },
    offers("pr") && { label: "Pull request…", icon: GitPullRequest, onSelect: () => open("pr") },
    !!first && {
      label: "Review commit by commit",
      icon: GitCommitHorizontal,
      shortcut: "next_item",
      onSelect: review,
    },
  ]);

  const list = (title: string, some: ItemReport[], actions?: ReactNode): ReactNode =>
    some.length > 0 && (
      <Section title={title} actions={actions}>
        <ul className="card report-items">
          {some.map((item, position) => (
            <ItemRow
              key={item.task.id}
              item={item}
              position={position}
              needsYou={some === report?.needs_you}
              selected={item.task === selected}
              onDrop={setDropping}
            />
          ))}
        </ul>
      </Section>
    );
  return (
    <section className="report" aria-label="Report">
      {outcome && <OutcomeNote outcome={outcome} onDone={onDone} onDismiss={() => setOutcome(undefined)} />}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard */}
      <div className="page-scroll" ref={page} tabIndex={0}>
        <div className="task-column">
          <ProblemNote problem={error ?? changes.error} />
          {task.activity.reason === "red_base" && <RedBase batch={task.id} />}
          <Totals task={task} changes={changes.data} />
          {report && (
            <>
              {list("Needs you", report.needs_you)}
              {list("Landed", report.landed, <span className="field-hint">Riskiest first</span>)}
              {list("Not landed", report.not_landed)}
              <NightTimeline report={report} />
            </>
          )}
        </div>
      </div>
      <footer>
        <div className="task-column row">
          <p className="report-keys grow truncate faint">
            <Keys of="next_row" /> <Keys of="previous_row" /> move <kbd>Enter</kbd> open{" "}
            <Keys of="drop_item" /> drop <Keys of="merge_work" /> merge
          </p>
          {first && (
            <Button icon={GitCommitHorizontal} title={hint("Commit by commit", "next_item")} onClick={review}>
              Review commits
            </Button>
          )}
          {offers("pr") && <Button onClick={() => open("pr")}>Pull request…</Button>}
          {offers("merge") && (
            <Button variant="primary" icon={GitMerge} onClick={() => open("merge")}>
              Merge…
            </Button>
          )}
        </div>
      </footer>
      {dropping && <DropDialog task={dropping} onDone={onDone} onClose={onClose} />}
      {dialog && changes.data && (
        <SettleDialog
          dialog={dialog}
          task={task}
          changes={changes.data}
          onDone={onDone}
          onFailed={setDialog}
          onClose={onClose}
        />
      )}
    </section>
  );
}
