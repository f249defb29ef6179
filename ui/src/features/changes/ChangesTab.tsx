import {
  FileDiff,
  GitBranch,
  GitCommitHorizontal,
  GitMerge,
  GitPullRequest,
  History,
  type LucideIcon,
  Trash2,
} from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import type { Changes, ReviewAction, Run, TaskDetail, Warning } from "../../api/generated";
import { reloadChanges } from "../../api/handEdits";
import { useRead } from "../../api/read";
import { useCommands } from "../../app/commands";
import { reviewDialog } from "../../app/route";
import { Button } from "../../kit/Button";
import { Empty } from "../../kit/Page";
import { Picker } from "../../kit/Picker";
import { ProblemNote } from "../../kit/ProblemNote";
import { count } from "../../lib/format";
import { useStore } from "../../lib/store";
import { type Find, FindBar, useSteps } from "../find/FindBar";
import { isActive } from "../runs/badges";
import { isHeld } from "../warnings/words";
import { Checkpoints } from "./Checkpoints";
import { Diffs } from "./Diffs";
import { isWritten, useDrafts } from "./drafts";
import { Counts } from "./fileLabels";
import type { FailedMerge } from "./merge";
import { LeftOutNote, Note, OutcomeNote } from "./notes";
import { type Outcome, shortCommit } from "./outcome";
import { SettleDialog } from "./SettleDialog";
import { useChanges } from "./useChanges";
import { useFilesWith } from "./useFilesWith";
import "./changes.css";

const OFFERS: Record<ReviewAction, { label: string; icon: LucideIcon; main?: boolean }> = {
  discard: { label: "Discard…", icon: Trash2 },
  pr: { label: "Pull request…", icon: GitPullRequest },
  commit: { label: "Commit…", icon: GitCommitHorizontal, main: true },
  merge: { label: "Merge…", icon: GitMerge, main: true },
};

const ITEM_LABELS: Partial<Record<ReviewAction, string>> = { discard: "Drop…", merge: "Land…" };
const NO_WARNINGS: Warning[] = [];

type Props = { task: TaskDetail; runs: Run[]; find: Find | undefined };

export function ChangesTab({ task, runs, find }: Props): ReactNode {
  const [run, setRun] = useState("");
  const [dialog, setDialog] = useState<ReviewAction | "checkpoints" | FailedMerge>();
  const busy = runs.some(isActive) || task.taken_over;
  const whole = useChanges(task.id, !busy && !dialog);
  const shown = useRead("GetChanges", { task: task.id, run: run || undefined }, { keep: true });
  const [outcome, setOutcome] = useState<Outcome>();
  const commenting = useDrafts(task.id).some(isWritten);

  // Each acts on the whole task, so that is what shows behind it.
  const open = (action: ReviewAction): void => {
    setRun("");
    setDialog(action);
  };
  const asked = useStore(reviewDialog);
  useEffect(() => {
    if (asked?.task !== task.id) return;
    reviewDialog.set(null);
    open(asked.action);
  });

  const onClose = (): void => setDialog(undefined);
  const onDone = (done: Outcome): void => {
    setOutcome(done);
    onClose();
    void reloadChanges(task.id);
  };
  const settle = whole && { task, changes: whole, onDone, onClose };
  const offers = (Object.keys(OFFERS) as ReviewAction[])
    .filter((action) => whole?.actions.includes(action))
    .map((action) => ({
      ...OFFERS[action],
      label: (task.is_item && ITEM_LABELS[action]) || OFFERS[action].label,
      disabled: busy || (action === "commit" && whole?.files.length === 0),
      onSelect: () => open(action),
    }));
  useCommands(task.id, [
    ...offers.filter(({ disabled }) => !disabled).reverse(),
    { label: "Checkpoints…", icon: History, also: "restore undo", onSelect: () => setDialog("checkpoints") },
  ]);

  const changes = shown.data;
  const found = useFilesWith(changes, find?.text ?? "");
  const steps = useSteps(find?.text, (find && found?.map(({ path }) => path)) ?? []);
  const sought = found?.[steps.index];
  return (
    <section className="changes" aria-label="Changes">
      <header>
        <Picker
          label="Changes of"
          value={run}
          onChange={setRun}
          options={[
            { value: "", label: task.batch ? "Whole batch" : "Whole task" },
            ...runs
              .map(({ id, files_changed }, index) => ({
                value: id,
                label: `Run ${index + 1}`,
                hint: files_changed === null ? undefined : count(files_changed, "file"),
              }))
              .filter((_, index) => runs[index]?.started_at)
              .reverse(),
          ]}
        />
        <div className="changes-summary row grow">
          {changes && <Summary changes={changes} landed={task.is_item} />}
        </div>
        <Button
          variant="quiet"
          icon={History}
          hidden={runs.length === 0}
          onClick={() => setDialog("checkpoints")}
        >
          Checkpoints
        </Button>
        {offers.map(({ label, icon, main, disabled, onSelect }) => (
          <span key={label} title={busy ? "Wait until the work in its folder ends, or stop it" : undefined}>
            <Button
              icon={main ? icon : undefined}
              variant={main && !commenting && !isHeld(task) ? "primary" : "plain"}
              disabled={disabled}
              onClick={onSelect}
            >
              {label}
            </Button>
          </span>
        ))}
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
      <ProblemNote problem={shown.error} />
      {changes?.comparison && changes.files.length > 0 ? (
        <Diffs
          key={run}
          task={task.id}
          files={changes.files}
          comparison={changes.comparison}
          // Their lines are those of the whole work.
          warnings={run ? NO_WARNINGS : task.warnings}
          sought={
            find?.text.trim() && sought
              ? { text: find.text, path: sought.path, visit: steps.visit }
              : undefined
          }
        />
      ) : (
        changes && <Empty icon={FileDiff} title="No changes" next={whyEmpty(changes, run !== "")} />
      )}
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

/** With `landed`, a merge was one onto a batch's branch. */
function Summary({ changes: { files, folder }, landed }: { changes: Changes; landed: boolean }): ReactNode {
  const total = (side: "added" | "removed"): number => files.reduce((sum, file) => sum + file[side], 0);
  return (
    <>
      {files.length > 0 && <span className="figure muted">{count(files.length, "file")}</span>}
      <Counts added={total("added")} removed={total("removed")} />
      {folder?.merged && (
        <span className="tag">
          {landed ? "Landed" : "Merged"} as {shortCommit(folder.merged)}
        </span>
      )}
      {folder?.committed && <span className="tag">Committed as {shortCommit(folder.committed)}</span>}
      {folder?.discarded && <span className="tag">Discarded</span>}
      {folder?.branch && !folder.merged && !folder.discarded && (
        <span className="changes-branch marked faint" title={`${folder.branch}, in ${folder.path}`}>
          <GitBranch />
          <span className="truncate selectable">{folder.branch}</span>
        </span>
      )}
    </>
  );
}
