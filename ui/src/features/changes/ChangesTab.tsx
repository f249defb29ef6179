import { CheckCheck, FileDiff, History } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import type { Changes, ReviewAction, Run, TaskDetail } from "../../api/generated";
import { reloadChanges } from "../../api/handEdits";
import { useCommands } from "../../app/commands";
import { lazyView } from "../../app/lazy";
import { reviewDialog, soughtWarning } from "../../app/route";
import { Button, IconButton } from "../../kit/Button";
import { Ago } from "../../kit/figures";
import { Keys } from "../../kit/Keys";
import { Empty } from "../../kit/Page";
import { ProblemNote } from "../../kit/ProblemNote";
import { hint, useShortcuts } from "../../lib/shortcuts";
import { useStore } from "../../lib/store";
import { type Find, FindBar, useSteps } from "../find/FindBar";
import { isActive } from "../runs/badges";
import { isHeld } from "../warnings/words";
import { ChangesSummary } from "./ChangesSummary";
import { Checkpoints } from "./Checkpoints";
import { isWritten, useDrafts } from "./drafts";
import { FinishReview } from "./FinishReview";
import type { FailedMerge } from "./merge";
import { NextTask } from "./NextTask";
import { LeftOutNote, Note, OutcomeNote } from "./notes";
import { offersFor } from "./offers";
import type { Outcome } from "./outcome";
import { ScopePicker } from "./ScopePicker";
import { SettleDialog } from "./SettleDialog";
import { SINCE_REVIEW, setScope, WHOLE } from "./scope";
import { useChanges } from "./useChanges";
import { useFilesWith } from "./useFilesWith";
import { useShownChanges } from "./useShownChanges";
import "./changes.css";

// It brings the grammars and the word diff, which no other tab needs.
const Review = lazyView(() => import("./Review").then((module) => module.Review));

type Props = { task: TaskDetail; runs: Run[]; find: Find | undefined };

export function ChangesTab({ task, runs, find }: Props): ReactNode {
  const [dialog, setDialog] = useState<ReviewAction | "checkpoints" | FailedMerge>();
  const busy = runs.some(isActive) || task.taken_over;
  const whole = useChanges(task.id, !busy && !dialog);
  const { scope, changes, isLoading, problem, reviewed } = useShownChanges(task.id, whole);
  const isSince = scope === SINCE_REVIEW;
  const isRun = !isSince && scope !== WHOLE;
  const lastReview = whole?.last_review ?? null;
  const toggleSince = (): void => setScope(task.id, isSince ? WHOLE : SINCE_REVIEW);
  const [outcome, setOutcome] = useState<Outcome>();
  const commenting = useDrafts(task.id).some(isWritten);

  // Each acts on the whole task, so that is what shows behind it.
  const open = (action: ReviewAction): void => {
    setScope(task.id, WHOLE);
    setDialog(action);
  };
  const asked = useStore(reviewDialog);
  useEffect(() => {
    if (asked?.task !== task.id) return;
    reviewDialog.set(null);
    open(asked.action);
  });

  // A warning's line is one of the whole work's diff, so one that names its line is shown there.
  const warnings = useMemo(() => {
    if (isRun) return [];
    return isSince ? task.warnings.map((one) => ({ ...one, line: null })) : task.warnings;
  }, [task.warnings, isRun, isSince]);
  const warning = useStore(soughtWarning);
  const isElsewhere = !!warning && !warnings.includes(warning);
  useEffect(() => {
    if (isElsewhere) setScope(task.id, WHOLE);
  }, [isElsewhere, task.id]);

  const onClose = (): void => setDialog(undefined);
  const onDone = (done: Outcome): void => {
    setOutcome(done);
    onClose();
    void reloadChanges(task.id);
  };
  const settle = whole && { task, changes: whole, onDone, onClose };
  const offers = offersFor(task, whole, busy, open);
  // The banner has the way on, or the work is to be merged on GitHub.
  const endsElsewhere = isHeld(task) || task.pull_request_status?.state === "open";
  const mainOffer = offers.findLast(({ shortcut, disabled }) => shortcut && !disabled);
  useShortcuts({ merge_work: mainOffer?.onSelect, since_review: !!lastReview && toggleSince });
  useCommands(task.id, [
    ...offers.filter(({ disabled }) => !disabled).reverse(),
    { label: "Checkpoints…", icon: History, also: "restore undo", onSelect: () => setDialog("checkpoints") },
    !!lastReview && {
      label: isSince ? "Show all of the changes" : "Show what is new since my last review",
      icon: FileDiff,
      shortcut: "since_review",
      onSelect: toggleSince,
    },
  ]);

  const found = useFilesWith(changes, find?.text ?? "");
  const steps = useSteps(find?.text, (find && found?.map(({ path }) => path)) ?? []);
  const sought = found?.[steps.index];
  return (
    <section className="changes" aria-label="Changes">
      <header>
        <ScopePicker task={task} runs={runs} scope={scope} wasReviewed={!!lastReview} />
        <div className="changes-summary row grow">
          {changes && <ChangesSummary changes={changes} landed={task.is_item} />}
        </div>
        <IconButton
          icon={History}
          label="Checkpoints"
          // It comes with the buttons after it, which would otherwise move it from under the pointer.
          hidden={runs.length === 0 || (!whole && !problem)}
          onClick={() => setDialog("checkpoints")}
        />
        {offers.map(({ label, icon, main, disabled, shortcut, onSelect }) => (
          <span
            key={label}
            title={
              busy ? "Wait until the work in its folder ends, or stop it" : shortcut && hint(label, shortcut)
            }
          >
            <Button
              icon={main ? icon : undefined}
              variant={main && !commenting && !endsElsewhere ? "primary" : "plain"}
              disabled={disabled}
              onClick={onSelect}
            >
              {label}
            </Button>
          </span>
        ))}
        {!task.is_item && <NextTask task={task.id} />}
      </header>
      {find && (
        <FindBar
          find={find}
          label="Find in the changes"
          total={found?.length}
          suffix={found?.length === 1 ? " file" : " files"}
          steps={steps}
        />
      )}
      {outcome && <OutcomeNote outcome={outcome} onDone={onDone} onDismiss={() => setOutcome(undefined)} />}
      {changes?.partial && (
        <Note text="Some work is missing here: its checkpoints were pruned or never taken." />
      )}
      {changes?.folder?.note && <Note text={changes.folder.note} />}
      {changes && <LeftOutNote paths={changes.left_out} />}
      {lastReview?.changed && scope === WHOLE && !!whole?.files.length && (
        <Note
          text={
            <>
              The work has changed since your review <Ago time={lastReview.at} />.
            </>
          }
        >
          <Button small onClick={toggleSince}>
            Show only what is new <Keys of="since_review" aria-hidden />
          </Button>
        </Note>
      )}
      <ProblemNote problem={problem} />
      {changes?.comparison && changes.files.length > 0 && !isLoading && (
        <Review
          key={scope}
          task={task.id}
          files={changes.files}
          comparison={changes.comparison}
          warnings={warnings}
          hasMarks={!isRun}
          sought={
            find?.text.trim() && sought
              ? { text: find.text, path: sought.path, visit: steps.visit }
              : undefined
          }
        >
          {!!whole?.actions.length && <FinishReview task={task.id} last={lastReview} reviewed={reviewed} />}
        </Review>
      )}
      {changes?.files.length === 0 &&
        !isLoading &&
        (isSince ? (
          <Empty icon={CheckCheck} title="Nothing new" next="No file has changed since your last review.">
            <Button onClick={toggleSince}>Show all of the changes</Button>
          </Empty>
        ) : (
          <Empty icon={FileDiff} title="No changes" next={whyEmpty(changes, isRun)} />
        ))}
      {dialog === "checkpoints" && (
        <Checkpoints task={task.id} runs={runs} onDone={onDone} onClose={onClose} />
      )}
      {settle && dialog && dialog !== "checkpoints" && (
        <SettleDialog {...settle} dialog={dialog} onFailed={setDialog} />
      )}
    </section>
  );
}

function whyEmpty({ folder }: Changes, oneRun: boolean): string {
  if (oneRun) return "This run changed no file. Choose another, or the whole task.";
  if (folder?.discarded) return "The work was discarded. Restore a checkpoint to bring it back.";
  return "What the agent does to the files shows here, for you to comment on, keep or undo.";
}
