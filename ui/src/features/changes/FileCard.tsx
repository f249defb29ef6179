import { ChevronDown, ChevronRight, Code, MessageSquarePlus } from "lucide-react";
import { memo, type ReactNode } from "react";
import type { ChangedFile } from "../../api/generated";
import { IconButton } from "../../kit/Button";
import { hint } from "../../lib/shortcuts";
import { openFile } from "../task/open";
import { Comment } from "./diff/Comment";
import { FileBody } from "./diff/FileBody";
import type { Revealed } from "./diff/gaps";
import { useView } from "./diff/view";
import { startDraft, useDrafts } from "./drafts";
import { Counts, FileName, StatusIcon } from "./fileLabels";

const MODES: Record<string, string> = { "100644": "plain file", "100755": "executable", "120000": "link" };

export type FileHandlers = {
  onFold: (file: ChangedFile, folded: boolean) => void;
  onReveal: (file: ChangedFile, revealed: Revealed) => void;
  /** Left out where files cannot be marked. */
  onViewed: ((file: ChangedFile) => void) | undefined;
};

type Props = FileHandlers & { file: ChangedFile; folded: boolean; revealed: Revealed; current: boolean };

export const FileCard = memo(function FileCard(props: Props): ReactNode {
  const { file, folded, revealed, current, onFold, onReveal, onViewed } = props;
  const { task } = useView();
  const { path, old_mode, new_mode } = file;
  const draft = useDrafts(task).find((it) => it.path === path && it.line === undefined);
  const comment = (): void => startDraft(task, { path });
  return (
    <section
      className="diff"
      aria-label={path}
      tabIndex={-1}
      data-current={current}
      data-row-focus
      data-stop
      onKeyDown={(event) => {
        const isEnter = event.key === "Enter" && !event.ctrlKey && !event.metaKey;
        if (!isEnter || event.target !== event.currentTarget) return;
        event.preventDefault();
        comment();
      }}
    >
      <header>
        <IconButton
          icon={folded ? ChevronRight : ChevronDown}
          small
          label={folded ? "Unfold" : "Fold"}
          title={hint(folded ? "Unfold" : "Fold", "fold_file")}
          onClick={() => onFold(file, !folded)}
        />
        <StatusIcon status={file.status} />
        <FileName {...file} />
        {new_mode && new_mode !== (old_mode ?? "100644") && (
          <span className="tag">
            {old_mode && "now "}
            {MODES[new_mode] ?? new_mode}
          </span>
        )}
        {file.generated && (
          <span className="tag" title="A lock file, or one that a tool writes">
            Generated
          </span>
        )}
        <span className="grow" />
        <Counts {...file} />
        {file.status !== "deleted" && (
          <IconButton
            icon={Code}
            small
            label="Open the file in the editor"
            onClick={() => openFile(task, path)}
          />
        )}
        <IconButton icon={MessageSquarePlus} small label="Comment on the file" onClick={comment} />
        {onViewed && (
          <label className="diff-viewed" title={hint("Viewed", "mark_viewed")}>
            <input type="checkbox" checked={file.viewed} onChange={() => onViewed(file)} />
            Viewed
          </label>
        )}
      </header>
      {draft && <Comment task={task} draft={draft} />}
      {!folded && <FileBody file={file} revealed={revealed} onReveal={(more) => onReveal(file, more)} />}
    </section>
  );
});
